"""Chooses β, and the reading of Eq. 12, by UAS on dev (section 4.2)."""

from dataclasses import replace

from refparse.corpus.sentences import Analysis
from refparse.inference.batches import batches
from refparse.inference.building import build, with_mixing
from refparse.inference.pipeline import Pipeline
from refparse.inference.request import Request
from refparse.metrics.attachment import AttachmentScores, Prediction, attachment_scores
from refparse.metrics.punctuation import PunctuationRule
from refparse.models.systems import READINGS, SYSTEMS, TAGGER, DevChoice
from refparse.runtime.errors import log
from refparse.runtime.workers import Workers
from refparse.search.mixing import GREEDY, Mixing
from refparse.training.checkpoint import RunState
from refparse.training.progress import Progress
from refparse.training.task import Task
from refparse.training.treebank import Treebank

BETAS = (0.2, 0.35, 0.5, 0.6, 0.7, 0.8, 0.9)
# At β = 1 and β = 0 the readings agree. A tie goes to the earlier candidate.
CANDIDATES = [*(Mixing(reading, beta) for reading in READINGS for beta in BETAS), GREEDY, Mixing("log", 0.0)]


def choose_mixing(task: Task, state: RunState) -> None:
    """For the system that the task names. The search is kept until one of its networks changes."""
    system, model, searches = task.name, task.model, state.record.mixings
    used = [model.networks[name] for name in (TAGGER, *SYSTEMS[system]) if name in model.networks]
    epochs = [each.dev["epoch"] for each in used]
    if system not in searches or searches[system]["epochs"] != epochs:
        log.info("%s: choosing β on dev", system)
        undecided = replace(model, mixings={system: DevChoice(*GREEDY)})
        pipeline = build(undecided, Request(system=system))
        scores = scores_by_mixing(pipeline, task.dev, task.punctuation, task.jobs)
        searches[system] = {"epochs": epochs, "dev": [[*mixing, *s[:2]] for mixing, s in scores.items()]}
        state.save()
    ranked = sorted(searches[system]["dev"], key=lambda row: -row[2])
    log.info("%s: %s reading, β %g: dev UAS %.2f LAS %.2f", system, *ranked[0])
    mixings = [Mixing(reading, beta) for reading, beta, *_ in ranked]
    betas = {r: next(m.beta for m in mixings if m.reading == r or m.beta in (0, 1)) for r in READINGS}
    model.mixings[system], model.betas[system] = DevChoice(*mixings[0]), betas
    model.beam_mixings[system] = next(DevChoice(*mixing) for mixing in mixings if mixing.is_logarithmic)


def scores_by_mixing(
    pipeline: Pipeline, dev: Treebank, rule: PunctuationRule, jobs: int, mixings: list[Mixing] = CANDIDATES
) -> dict[Mixing, AttachmentScores]:
    given = dev.unparsed(keeps_tags=not pipeline.parser.network.learns_tags)
    groups = batches(given)
    with Workers(min(jobs, len(groups)), (pipeline, mixings)) as workers:
        progress, results = Progress(f"{pipeline.system}: choosing β", 1, len(dev.every("words")), 0), []
        work = ([given[index] for index in group] for group in groups)
        for group, trees in zip(groups, workers.map(_parse_with_each, work)):
            results.append(trees)
            progress.advance(1, sum(len(given[i].words) for i in group))
    gold = [dev.sentences[index] for group in groups for index in group]
    return {
        mixing: attachment_scores(gold, [tree for batch in results for tree in batch[number]], rule)
        for number, mixing in enumerate(mixings)
    }


def _parse_with_each(context: tuple[Pipeline, list[Mixing]], given: list[Analysis]) -> list[list[Prediction]]:
    pipeline, mixings = context
    batch = pipeline.scored(given)
    decoded = (with_mixing(pipeline, mixing).decoder(batch) for mixing in mixings)
    return [[(each.heads, each.labels) for each in pipeline.finished(batch, parses)] for parses in decoded]
