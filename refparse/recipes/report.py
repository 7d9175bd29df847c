"""What is measured on one treebank, in Markdown beside Zhou et al.'s Tables 3 and 4, and Figure 4."""

import time
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np

from refparse.corpus.text_files import text_output
from refparse.inference.building import build
from refparse.inference.one_network import annotated
from refparse.inference.request import PRINTED, Request
from refparse.metrics.attachment import LENGTH_BINS
from refparse.metrics.punctuation import PunctuationRule
from refparse.models.model import load_model, read_versioned
from refparse.models.systems import READINGS, TAGGER
from refparse.recipes.claims import RERANKED, ZHOU, Lead, judged, markdown_table, verdicts
from refparse.recipes.splits import Corpus
from refparse.recipes.steps import Experiment, scores_on_test
from refparse.runtime.errors import log
from refparse.training.treebank import Treebank

# Each system's milliseconds a sentence in the paper.
TABLE_3 = {"scorer": 11, "base": 4, "ch": 12, "base-global": 222, "ch-global": 235}


def dev_curve(seeds: Sequence[Experiment], system: str, reading: str) -> np.ndarray:
    """[β or UAS, point], with β from 0 to 1: the mean of the seeds."""
    grids = (read_versioned(e.model / "checkpoint" / "run.json")["mixings"][system]["dev"] for e in seeds)
    return np.mean([sorted(p[1:3] for p in grid if p[0] == reading or p[1] in (0, 1)) for grid in grids], 0).T


def flags_of_rows(experiment: Experiment) -> dict[str, list[str]]:
    """The flags of `parse` for each system, and for `ch-global` with each reading and form of the sets."""
    rows = {system: [f"--system={system}"] for system in TABLE_3}
    for reading, engine in product(READINGS, ("cubic", *PRINTED)):
        betas, uas = dev_curve([experiment], "ch-global", reading)[:, 1:-1]  # at 0 and 1 the readings agree
        flags = [f"--reading={reading}", f"--beta={betas[uas.argmax()]}", f"--engine={engine}"]
        rows[f"ch-global, {reading}, {engine}"] = rows["ch-global"] + flags
    return rows


class Report:
    def __init__(self, name: str, seeds: list[Experiment], paper: Corpus, rule: PunctuationRule) -> None:
        self.name, self.seeds, self.paper, self.rule = name, seeds, paper, rule
        self.models = [load_model(each.model) for each in seeds]
        self.test = Treebank.read(seeds[0].test, self.models[0].tag_column)
        self.ours = scores_on_test(seeds, flags_of_rows(seeds[0]), rule)
        self.papers = {(s, measure): x for s, row in paper.published.items() for measure, x in row.items()}

    def lines(self, notes: Sequence[str], folder: Path) -> Iterator[str]:
        left_out = [is_out for sentence in self.test.sentences for is_out in self.rule.left_out(sentence)]
        counts = f"{left_out.count(False):,} words scored, {sum(left_out):,} left out"
        options = self.seeds[0].options
        yield f"## {self.name}\n\nScores are on test, and the mean of the seeds ({len(self.seeds)})."
        yield f"The punctuation rule {self.rule.description} ({counts})."
        yield from [f"The paper's figures are for {self.paper.name.upper()}.", *notes]
        yield from ["The paper used pretrained vectors, and this run had none."] * (not options.embeddings)
        yield f"Epochs for each network: {options.epochs or 'as in the preset'}.\n"
        for heading, lines in {
            "The paper's claims": verdicts(ZHOU, self.ours, self.papers),
            "Table 3: accuracy and speed": self._table_3(),
            "Table 4: F1 by arc length": self._table_4(),
            "Figure 4: dev UAS against β": self._figure_4(folder / f"figure-4-{self.name}.svg"),
            "Eq. 12's readings, and the printed sets": self._readings(),
        }.items():
            yield from [f"### {heading}", "", *lines]

    def _table_3(self) -> Iterator[str]:
        model, rows = self.models[0], []
        given = self.test.unparsed()
        if model.tags == "predicted":
            given = annotated(model, model.networks[TAGGER], given)
        for system, published in TABLE_3.items():
            started = time.process_time()
            build(model, Request(system=system)).parse(given)
            times = f"{1000 * (time.process_time() - started) / len(given):.1f}", str(published)
            keys = [key for key in product([system], ("uas", "las")) if key in self.papers]
            scores = _listed(self.ours[k].by_seed.mean() for k in keys), _listed(self.papers[k] for k in keys)
            rows.append([f"`{system}`", *scores, *times, _listed(self.ours[system, "uas"].by_seed)])
        heading = ["system", "UAS / LAS", "the paper's", "ms a sentence", "the paper's", "UAS by seed"]
        yield from markdown_table(heading, rows)
        yield "Reranking uses the reading of Eq. 12 that is best on dev; only `raw` is the one printed."
        yield "Times are of batches on one core, with O(n³) rewards. The paper's are on its own machine.\n"

    def _table_4(self) -> Iterator[str]:
        rows = [
            [f"`{s}`", *(_listed([self.ours[s, n].by_seed.mean(), self.papers[s, n]]) for n in LENGTH_BINS)]
            for s in list(TABLE_3)[1:]
        ]
        return markdown_table(["here / the paper's", *LENGTH_BINS], rows)

    def _figure_4(self, path: Path) -> Iterator[str]:
        curves, rows = {s: {r: dev_curve(self.seeds, s, r) for r in READINGS} for s in RERANKED}, []
        if find_spec("matplotlib"):
            _draw(curves, self.name, path)
            yield f"![Dev UAS against β on {self.name}, for each reading of Eq. 12]({path.name})\n"
        else:
            log.warning("warning: Figure 4 is not drawn without Matplotlib; install refparse's plot extra")
        for system, by_reading in curves.items():
            reading, (betas, scores) = max(by_reading.items(), key=lambda item: item[1][1].max())
            chosen = ", ".join("`{}` {:g}".format(*model.mixings[system]) for model in self.models)
            rows.append([f"`{system}`, `{reading}`", *(f"{uas:.2f}" for uas in scores), chosen])
        yield from markdown_table(["the best reading", *(f"{beta:g}" for beta in betas), "chosen"], rows)

    def _readings(self) -> Iterator[str]:
        rows = []
        for reading in READINGS:
            corrected, *printed = (f"ch-global, {reading}, {engine}" for engine in ("cubic", *PRINTED))
            pairs = [(corrected, "ch"), *product(printed, [corrected])]
            leads = [Lead(*pair).of(self.ours) for pair in pairs]
            rows.append([f"`{reading}`", *(judged(each.by_seed, *each.interval)[0] for each in leads)])
        heading = ["UAS", "`ch-global` − `ch`", *(f"change with `{engine}`" for engine in PRINTED)]
        yield from markdown_table(heading, rows)
        yield "Each reading has its own β from dev. Under the printed sets, only legal moves are taken.\n"


def _listed(scores: Iterable[float]) -> str:
    return " / ".join(f"{score:.2f}" for score in scores)


def _draw(curves: dict[str, dict[str, np.ndarray]], name: str, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    panels = figure.subplots(1, len(RERANKED), sharey=True)
    for panel, (system, greedy) in zip(panels, RERANKED.items()):
        for (reading, curve), marker in zip(curves[system].items(), "sv^D"):
            panel.plot(*curve, marker=marker, markersize=3.5, linewidth=1.2, label=reading)
        uas, beta = max(point for betas, scores in curves[system].values() for point in zip(scores, betas))
        panel.plot(beta, uas, "ko", fillstyle="none", markersize=11, label="best")
        panel.set(title=f"{system} on {name}", xlabel=f"β (0 is the scorer, and 1 is {greedy})")
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("dev UAS")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    # With a fixed salt and no date, the same figures give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "refparse"}), text_output(path) as file:
        figure.savefig(file, format="svg", metadata={"Date": None})
