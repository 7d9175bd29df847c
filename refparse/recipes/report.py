"""What is measured on one treebank, in Markdown beside Zhou et al.'s Tables 3 and 4, and Figure 4."""

import time
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from refparse.corpus.sentences import Analysis
from refparse.inference.building import build
from refparse.inference.one_network import annotated
from refparse.inference.request import PRINTED, Request
from refparse.metrics.attachment import LENGTH_BINS
from refparse.metrics.punctuation import PunctuationRule
from refparse.models.model import load_model
from refparse.models.systems import READINGS, SCORER, TAGGER
from refparse.recipes.claims import RERANKED, ZHOU, Lead, MeasuredLead, verdicts
from refparse.recipes.experiment import Experiment
from refparse.recipes.figure_4 import dev_curve, draw_figure_4
from refparse.recipes.markdown import markdown_table
from refparse.recipes.scoring import scores_on_test
from refparse.recipes.splits import Corpus
from refparse.runtime.errors import log
from refparse.training.treebank import Treebank

# Table 3's systems, each with its milliseconds a sentence in the paper.
PAPERS_TIMES = {"scorer": 11, "base": 4, "ch": 12, "base-global": 222, "ch-global": 235}


def requests_of_rows(experiment: Experiment) -> dict[str, Request]:
    """One for each system, and for `ch-global` one for each reading and each form of Theorem 1's sets."""
    rows = {system: Request(system=system) for system in PAPERS_TIMES}
    for reading in READINGS:
        beta = dev_curve([experiment], "ch-global", reading).best_inner_beta
        for engine in ("cubic", *PRINTED):
            request = Request(system="ch-global", reading=reading, beta=beta, engine=engine)
            rows[_variant(reading, engine)] = request
    return rows


def _variant(reading: str, engine: str) -> str:
    return f"ch-global, {reading}, {engine}"


class TreebankReport:
    def __init__(self, name: str, seeds: list[Experiment], paper: Corpus, rule: PunctuationRule) -> None:
        """`paper` is the corpus whose published figures stand beside these."""
        self.name = name
        self.seeds = seeds
        self.paper = paper
        self.rule = rule
        self.models = [load_model(each.model) for each in seeds]
        self.test = Treebank.read(seeds[0].split("test"), self.models[0].tag_column)
        self.ours = scores_on_test(seeds, requests_of_rows(seeds[0]), rule)
        self.published = paper.scores_in_paper

    def lines(self, notes: Sequence[str], folder: Path) -> Iterator[str]:
        """Figure 4 is saved in the folder."""
        yield from self._introduction(notes)
        sections = {
            "The paper's claims": verdicts(ZHOU, self.ours, self.published),
            "Table 3: accuracy and speed": self._table_3(),
            "Table 4: F1 by arc length": self._table_4(),
            "Figure 4: dev UAS against β": self._figure_4(folder / f"figure-4-{self.name}.svg"),
            "Eq. 12's readings, and the printed sets": self._readings(),
        }
        for heading, lines in sections.items():
            yield f"### {heading}\n"
            yield from lines

    def _introduction(self, notes: Sequence[str]) -> Iterator[str]:
        settings = self.seeds[0].settings
        left_out = sum(sum(self.rule.left_out(sentence)) for sentence in self.test.sentences)
        counts = f"{self.test.word_count - left_out:,} words scored, {left_out:,} left out"
        yield f"## {self.name}\n"
        yield f"Scores are on test, and the mean of the seeds ({len(self.seeds)})."
        yield f"The punctuation rule {self.rule.description} ({counts})."
        yield f"The paper's figures are for {self.paper.name.upper()}."
        yield from notes
        if not settings.embeddings:
            yield "The paper used pretrained vectors, and this run had none."
        yield f"Epochs for each network: {settings.epochs or 'as in the preset'}.\n"

    def _mean(self, system: str, measure: str) -> float:
        return self.ours[system, measure].by_seed.mean()

    def _table_3(self) -> Iterator[str]:
        sentences = self._tagged_test_set()
        rows = []
        for system, papers_time in PAPERS_TIMES.items():
            measures = [measure for measure in ("uas", "las") if (system, measure) in self.published]
            ours = _listed(self._mean(system, measure) for measure in measures)
            papers = _listed(self.published[system, measure] for measure in measures)
            our_time = self._milliseconds_a_sentence(system, sentences)
            by_seed = _listed(self.ours[system, "uas"].by_seed)
            rows.append([f"`{system}`", ours, papers, f"{our_time:.1f}", str(papers_time), by_seed])
        heading = ["system", "UAS / LAS", "the paper's", "ms a sentence", "the paper's", "UAS by seed"]
        yield from markdown_table(heading, rows)
        yield "Reranking uses the reading of Eq. 12 that is best on dev; only `raw` is the one printed."
        yield "Times are of batches on one core, with O(n³) rewards. The paper's are on its own machine.\n"

    def _tagged_test_set(self) -> list[Analysis]:
        """Tagged beforehand, so that the times are the parsers' alone."""
        model = self.models[0]
        if model.tags == "predicted":
            return annotated(model, model.networks[TAGGER], self.test.unparsed())
        return self.test.unparsed()

    def _milliseconds_a_sentence(self, system: str, sentences: Sequence[Analysis]) -> float:
        pipeline = build(self.models[0], Request(system=system))
        started = time.process_time()
        pipeline.parse(sentences)
        return 1000 * (time.process_time() - started) / len(sentences)

    def _table_4(self) -> Iterator[str]:
        rows = []
        for system in PAPERS_TIMES:
            if system != SCORER:  # which the paper's table leaves out
                pairs = (
                    [self._mean(system, length), self.published[system, length]] for length in LENGTH_BINS
                )
                rows.append([f"`{system}`", *map(_listed, pairs)])
        return markdown_table(["here / the paper's", *LENGTH_BINS], rows)

    def _figure_4(self, path: Path) -> Iterator[str]:
        curves = {}
        for system in RERANKED:
            curves[system] = {reading: dev_curve(self.seeds, system, reading) for reading in READINGS}
        if find_spec("matplotlib"):
            draw_figure_4(curves, self.name, path)
            yield f"![Dev UAS against β on {self.name}, for each reading of Eq. 12]({path.name})\n"
        else:
            log.warning("warning: Figure 4 is not drawn without Matplotlib; install refparse's plot extra")

        rows = []
        for system, by_reading in curves.items():
            peaks = {reading: curve.uas.max() for reading, curve in by_reading.items()}
            best_reading = max(peaks, key=lambda reading: peaks[reading])
            curve = by_reading[best_reading]
            mixings = [model.mixings[system] for model in self.models]
            chosen = ", ".join(f"`{mixing.reading}` {mixing.beta:g}" for mixing in mixings)
            rows.append([f"`{system}`, `{best_reading}`", *(f"{uas:.2f}" for uas in curve.uas), chosen])
        yield from markdown_table(
            ["the best reading", *(f"{beta:g}" for beta in curve.betas), "chosen"], rows
        )

    def _readings(self) -> Iterator[str]:
        rows = []
        for reading in READINGS:
            corrected = _variant(reading, "cubic")
            leads = [Lead(corrected, "ch")]
            leads += [Lead(_variant(reading, engine), corrected) for engine in PRINTED]
            rows.append([f"`{reading}`", *(str(MeasuredLead.of(lead.of(self.ours))) for lead in leads)])
        heading = ["UAS", "`ch-global` − `ch`", *(f"change with `{engine}`" for engine in PRINTED)]
        yield from markdown_table(heading, rows)
        yield "Each reading has its own β from dev. Under the printed sets, only legal moves are taken.\n"


def _listed(scores: Iterable[float]) -> str:
    return " / ".join(f"{score:.2f}" for score in scores)
