"""Chooses β, and the reading of Eq. 12, on dev (section 4.2)."""

from dataclasses import replace
from typing import NamedTuple

from refparse.corpus.sentences import Analysis
from refparse.inference.batches import batches
from refparse.inference.building import build, with_mixing
from refparse.inference.lowering import lowered
from refparse.inference.pipeline import Pipeline
from refparse.inference.request import Request
from refparse.metrics.attachment import AttachmentScores, Prediction, attachment_scores
from refparse.metrics.punctuation import PunctuationRule
from refparse.models.systems import READINGS, SCORER, SYSTEMS, TAGGER, DevChoice
from refparse.runtime.errors import log
from refparse.runtime.workers import Workers
from refparse.search.mixing import GREEDY, Mixing
from refparse.training.progress import Progress
from refparse.training.run_state import RunState
from refparse.training.task import Task
from refparse.training.treebank import Treebank

BETAS = (0.2, 0.35, 0.5, 0.6, 0.7, 0.8, 0.9)
# At β = 1 and β = 0 the readings agree. A tie goes to the earlier candidate.
CANDIDATES = [*(Mixing(reading, beta) for reading in READINGS for beta in BETAS), GREEDY, Mixing("log", 0.0)]


class Trial(NamedTuple):
    """One candidate's scores on dev. A checkpoint stores it as a list."""

    reading: str
    beta: float
    uas: float
    las: float

    @property
    def choice(self) -> DevChoice:
        return DevChoice(self.reading, self.beta)


def choose_mixing(task: Task, state: RunState) -> None:
    """Sets the model's β and reading, for the system that the task names."""
    system = task.name
    ranked = sorted(_trials(task, state), key=lambda trial: -trial.uas)
    # The paper chooses by UAS. But where the scorer has labels, β weighs those too, which only LAS sees.
    if "las" in task.model.networks[SCORER].network.measures:
        ranked.sort(key=lambda trial: -trial.las)  # the sort is stable, so UAS settles a tie
    log.info("%s: %s reading, β %g: dev UAS %.2f LAS %.2f", system, *ranked[0])

    def best_beta(reading: str) -> float:
        return next(trial.beta for trial in ranked if trial.reading == reading or trial.beta in (0, 1))

    for_beams = [trial for trial in ranked if Mixing(*trial.choice).is_logarithmic]
    task.model.mixings[system] = ranked[0].choice
    task.model.beam_mixings[system] = for_beams[0].choice
    task.model.betas[system] = {reading: best_beta(reading) for reading in READINGS}


def _trials(task: Task, state: RunState) -> list[Trial]:
    """The checkpoint keeps them until one of the system's networks changes."""
    system = task.name
    networks = task.model.networks
    epochs = [networks[name].dev["epoch"] for name in (TAGGER, *SYSTEMS[system]) if name in networks]
    searches = state.record.mixings
    if system not in searches or searches[system]["epochs"] != epochs:
        log.info("%s: choosing β on dev", system)
        undecided = replace(task.model, mixings={system: DevChoice(*GREEDY)})
        pipeline = build(undecided, Request(system=system))
        scores = scores_by_mixing(pipeline, task.dev, task.punctuation, task.jobs)
        trials = [Trial(*mixing, its.uas, its.las) for mixing, its in scores.items()]
        searches[system] = {"epochs": epochs, "dev": trials}
        state.save()
    return [Trial(*row) for row in searches[system]["dev"]]


def scores_by_mixing(
    pipeline: Pipeline, dev: Treebank, rule: PunctuationRule, jobs: int, mixings: list[Mixing] = CANDIDATES
) -> dict[Mixing, AttachmentScores]:
    """Each batch is scored once, and then decoded under every mixing."""
    given = dev.unparsed(keeps_tags=not pipeline.parser.network.learns_tags)
    groups = batches(given)
    work = [[given[index] for index in group] for group in groups]
    trees: dict[Mixing, list[Prediction]] = {mixing: [] for mixing in mixings}
    progress = Progress(f"{pipeline.system}: choosing β", 1, dev.word_count)
    with Workers(min(jobs, len(groups)), (pipeline, mixings)) as workers:
        for batch, found in zip(work, workers.map(_parse_with_each, work)):
            for mixing, its_trees in zip(mixings, found):
                trees[mixing] += its_trees
            progress.advance(1, sum(len(each.words) for each in batch))
    gold = [dev.sentences[index] for group in groups for index in group]
    return {mixing: attachment_scores(gold, trees[mixing], rule) for mixing in mixings}


def _parse_with_each(context: tuple[Pipeline, list[Mixing]], given: list[Analysis]) -> list[list[Prediction]]:
    pipeline, mixings = context
    batch = pipeline.scored(given)
    trees = []  # [mixing][sentence]
    for mixing in mixings:
        decoder = with_mixing(pipeline, mixing).decoder
        parses = [lowered(parse, batch.vocabulary) for parse in decoder(batch)]
        trees.append([(each.heads, each.labels) for each in parses])
    return trees
