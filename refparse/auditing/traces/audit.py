"""`refparse audit trace`: replays each sentence of a trace, and gathers what differs."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from refparse.auditing.running.progress import AuditProgress
from refparse.auditing.targets.protocol import brief
from refparse.auditing.traces.format import VERSION, TraceLine, read_lines
from refparse.auditing.traces.layers import PlainNetworks
from refparse.auditing.traces.replay import SentenceReplay
from refparse.auditing.traces.report import ComparedSentence, TraceReport
from refparse.auditing.traces.tolerances import TraceTolerances
from refparse.corpus.text_files import name_of
from refparse.inference.building import build
from refparse.inference.pipeline import Pipeline
from refparse.inference.request import Request
from refparse.models.model import load_model
from refparse.models.systems import READINGS, SCORER, SYSTEMS, is_reranked, is_svm
from refparse.runtime.errors import InputError


def audit_trace(path: str, model: Path, precision: str, tolerance: float | None = None) -> TraceReport:
    """`tolerance` is an absolute error, in place of the one that the precision gives."""
    name = name_of(path)
    lines = read_lines(path)
    pipeline = _pipeline(next(lines, TraceLine(name, {})), model)
    plain_networks = cache(lambda: PlainNetworks(pipeline))
    tolerances = TraceTolerances(precision, tolerance)
    progress = AuditProgress()

    sentences = []
    for number, (sentence_line, *step_lines) in enumerate(_by_sentence(lines), 1):
        progress.show(f"sentence {number}")
        replay = SentenceReplay(pipeline, plain_networks, tolerances, sentence_line)
        replay.compare_sentence()
        for line in step_lines:
            replay.compare_step(line)
        replay.compare_end()
        words = replay.sentence.words
        sentences.append(
            ComparedSentence(number, words, len(replay.taken), replay.compared, replay.differences)
        )

    if not any(sentence.steps for sentence in sentences) and pipeline.system != SCORER:
        # A port of the scorer alone has no steps at all, so none of its parses has stopped short.
        for sentence in sentences:
            sentence.differences.pop("length", None)
    if not sentences:
        raise InputError(f"{name}: the trace has no sentence")
    if not any(sentence.compared for sentence in sentences):
        wanted = '"layers", "scores", or steps with a state, "log_probabilities", "rewards" or a "move"'
        raise InputError(f"{name}: the trace has nothing to compare for {pipeline.system}; give it {wanted}")
    return TraceReport(name, sentences)


def _by_sentence(lines: Iterable[TraceLine]) -> Iterator[list[TraceLine]]:
    """Each sentence's own line, with the lines of its steps."""
    group: list[TraceLine] = []
    for line in lines:
        if "words" in line.fields and group:
            yield group
            group = []
        if "words" not in line.fields and not group:
            raise InputError(f'{line.place}: a line with "words" must come before the steps')
        group.append(line)
    if group:
        yield group


def _pipeline(header: TraceLine, model: Path) -> Pipeline:
    """The pipeline that the header describes."""
    place, fields = header
    if "trace" not in fields:
        raise InputError(f'{place}: a trace must start with a line such as {{"trace": 1, "system": "ch"}}')
    if fields["trace"] != VERSION:
        raise InputError(f"{place}: the trace has version {brief(fields['trace'])}, not {VERSION}")
    system = header.required("system")
    traced_systems = [name for name in SYSTEMS if not is_svm(name)]
    if system not in traced_systems:
        raise InputError(f'{place}: "system" is {brief(system)}, not one of {", ".join(traced_systems)}')
    if not is_reranked(system):
        return build(load_model(model), Request(system=system))
    # Where these two are left out, they are the model's own.
    reading = fields.get("reading")
    beta = fields.get("beta")
    is_beta = beta is None or (type(beta) in (int, float) and 0 <= beta <= 1)
    if reading not in (None, *READINGS) or not is_beta:
        raise InputError(f'{place}: "reading" must be one of {", ".join(READINGS)}, and "beta" from 0 to 1')
    return build(load_model(model), Request(system=system, reading=reading, beta=beta))
