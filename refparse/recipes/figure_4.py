"""Zhou et al.'s Figure 4: dev UAS against β, from the search that training made."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from refparse.corpus.text_files import text_output
from refparse.recipes.claims import RERANKED
from refparse.recipes.experiment import Experiment
from refparse.training.beta_search import Trial
from refparse.training.run_state import RunState

MARKERS = "sv^D"  # one for each reading


class DevCurve(NamedTuple):
    betas: np.ndarray  # from 0 to 1
    uas: np.ndarray  # at each

    @property
    def best_inner_beta(self) -> float:
        """Of those between 0 and 1, since at either end the readings agree."""
        return float(self.betas[1:-1][self.uas[1:-1].argmax()])


def dev_curve(seeds: Sequence[Experiment], system: str, reading: str) -> DevCurve:
    """The mean of the seeds."""
    by_seed = []
    for experiment in seeds:
        record = RunState(experiment.model, resume=True, overwrite=False).resumed
        assert record
        trials = [Trial(*row) for row in record.mixings[system]["dev"]]
        on_curve = [trial for trial in trials if trial.reading == reading or trial.beta in (0, 1)]
        on_curve.sort(key=lambda trial: trial.beta)
        by_seed.append([trial.uas for trial in on_curve])
    return DevCurve(np.array([trial.beta for trial in on_curve]), np.mean(by_seed, axis=0))


def draw_figure_4(curves: dict[str, dict[str, DevCurve]], treebank: str, path: Path) -> None:
    """`curves` go by system, and then by reading. This needs Matplotlib."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    panels = figure.subplots(1, len(RERANKED), sharey=True)
    for panel, (system, greedy) in zip(panels, RERANKED.items()):
        points = []
        for (reading, curve), marker in zip(curves[system].items(), MARKERS):
            panel.plot(curve.betas, curve.uas, marker=marker, markersize=3.5, linewidth=1.2, label=reading)
            points += list(zip(curve.uas, curve.betas))
        best_uas, best_beta = max(points)
        panel.plot(best_beta, best_uas, "ko", fillstyle="none", markersize=11, label="best")
        panel.set(title=f"{system} on {treebank}", xlabel=f"β (0 is the scorer, and 1 is {greedy})")
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("dev UAS")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    # With a fixed salt and no date, the same figures give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "refparse"}), text_output(path) as file:
        figure.savefig(file, format="svg", metadata={"Date": None})
