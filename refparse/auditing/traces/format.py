"""Writes and reads traces: the JSON lines of docs/audit-traces.md."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from refparse.auditing.targets.protocol import lines_of, spelled
from refparse.corpus.sentences import Analysis
from refparse.corpus.text_files import text_output
from refparse.inference.pipeline import Pipeline
from refparse.inference.tracing import Trace
from refparse.models.systems import is_reranked
from refparse.plain.zhou import State
from refparse.runtime.errors import InputError
from refparse.transitions.arc_eager import MOVE_NAMES, NO_LABEL

VERSION = 1
Line = dict[str, Any]


def state_fields(state: State) -> Line:
    return {"stack": list(state.stack), "front": state.front, "heads": list(state.heads[1:])}


def action_names(pipeline: Pipeline) -> list[tuple[str, str | None]]:
    """The move and label of each action."""
    actions, labels = pipeline.model.vocabulary.actions, pipeline.model.vocabulary.labels
    pairs = zip(actions.move, actions.label)
    return [(MOVE_NAMES[move], None if label == NO_LABEL else labels[label]) for move, label in pairs]


@contextmanager
def trace_writer(pipeline: Pipeline, path: str) -> Iterator[Callable[[Analysis], None]]:
    """A function that writes the trace of each parse that it is given."""
    header: Line = {"trace": VERSION, "system": pipeline.system}
    if is_reranked(pipeline.system):
        header |= pipeline.mixing._asdict()
    names = action_names(pipeline)
    with text_output(path) as file:
        file.write(_text(header))
        yield lambda parse: file.writelines(map(_text, _lines(parse.trace, names)))


def _lines(trace: Trace, names: list[tuple[str, str | None]]) -> Iterator[Line]:
    sentence: Line = {"words": list(trace.read.words), "tags": list(trace.read.tags)}
    if trace.read.feats:
        sentence["feats"] = list(trace.read.feats)
    if trace.scores is not None:
        sentence["scores"] = trace.scores.tolist()
    yield sentence
    for number, step in enumerate(trace.steps):
        line = {"step": number, **state_fields(step.state)}
        line["log_probabilities"] = step.log_probabilities.tolist()
        if step.rewards is not None:
            line["rewards"] = dict(zip(MOVE_NAMES, step.rewards.of_moves[0].tolist()))
        line["move"], line["label"] = names[step.action]
        yield line


def _text(line: Line) -> str:
    return json.dumps(spelled(line), separators=(",", ":")) + "\n"


def read_lines(path: str) -> Iterator[tuple[str, Line]]:
    """Each line's place and fields."""
    for place, text in lines_of(path):
        try:
            line = json.loads(text)
        except (ValueError, RecursionError):
            line = None
        if not isinstance(line, dict):
            raise InputError(f"{place}: not a JSON object; a trace has one on each line")
        yield place, line
