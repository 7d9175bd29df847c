"""Writes and reads traces: the JSON lines of docs/audit-traces.md."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from refparse.auditing.targets.protocol import lines_of, spelled
from refparse.auditing.traces.layers import Layers, PlainNetworks
from refparse.corpus.sentences import Analysis
from refparse.corpus.text_files import text_output
from refparse.inference.pipeline import Pipeline
from refparse.inference.tracing import Trace
from refparse.models.systems import is_reranked
from refparse.plain.zhou import State
from refparse.runtime.errors import InputError
from refparse.transitions.arc_eager import MOVE_NAMES, NO_LABEL

VERSION = 1
LAYER_DECIMALS = 7  # about all that float32 holds; more would only double the file
Fields = dict[str, Any]
ActionName = tuple[str, str | None]  # a move, and its label


def state_fields(state: State) -> Fields:
    return {"stack": list(state.stack), "front": state.front, "heads": list(state.heads[1:])}


def action_names(pipeline: Pipeline) -> list[ActionName]:
    """Each action's name, in the model's order."""
    vocabulary = pipeline.model.vocabulary
    return [
        (MOVE_NAMES[move], None if label == NO_LABEL else vocabulary.labels[label])
        for move, label in zip(vocabulary.actions.move, vocabulary.actions.label)
    ]


@contextmanager
def trace_writer(pipeline: Pipeline, path: str, with_layers: bool) -> Iterator[Callable[[Analysis], None]]:
    """A function that writes the trace of each parse that it is given."""
    header: Fields = {"trace": VERSION, "system": pipeline.system}
    if is_reranked(pipeline.system):
        header |= pipeline.mixing._asdict()
    names = action_names(pipeline)
    networks = PlainNetworks(pipeline) if with_layers else None
    with text_output(path) as file:

        def write(parse: Analysis) -> None:
            file.write(_text(_sentence_line(parse.trace, networks)))
            file.writelines(map(_text, _step_lines(parse.trace, names, networks)))

        file.write(_text(header))
        yield write


def _sentence_line(trace: Trace, networks: PlainNetworks | None) -> Fields:
    read = trace.read
    line: Fields = {"words": list(read.words), "tags": list(read.tags)}
    if read.feats:
        line["feats"] = list(read.feats)
    if trace.scores is not None:
        line["scores"] = trace.scores
    if networks:
        line["layers"] = _rounded(networks.of_sentence(read.words, read.tags))
    return line


def _step_lines(trace: Trace, names: list[ActionName], networks: PlainNetworks | None) -> Iterator[Fields]:
    parser = networks.parser(trace.read.words, trace.read.tags) if networks and trace.steps else None
    for number, step in enumerate(trace.steps):
        line = {"step": number, **state_fields(step.state), "log_probabilities": step.log_probabilities}
        if step.rewards is not None:
            line["rewards"] = dict(zip(MOVE_NAMES, step.rewards.of_moves[0].tolist()))
        line["move"], line["label"] = names[step.action]
        if parser:
            line["layers"] = _rounded(parser.step(step.action))
        yield line


def _rounded(layers: Layers) -> Layers:
    return {name: values.round(LAYER_DECIMALS) for name, values in layers.items()}


def _text(line: Fields) -> str:
    return json.dumps(spelled(line), separators=(",", ":")) + "\n"


class TraceLine(NamedTuple):
    place: str  # such as "port.jsonl:7"
    fields: Fields

    def required(self, key: str) -> Any:
        if key not in self.fields:
            raise InputError(f'{self.place}: "{key}" is missing')
        return self.fields[key]


def read_lines(path: str) -> Iterator[TraceLine]:
    for place, text in lines_of(path):
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise InputError(f"{place}: not a JSON object; a trace has one on each line")
        yield TraceLine(place, fields)
