"""Writes and reads traces: the JSON lines of docs/audit-traces.md."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, Any

from refparse.auditing.targets.protocol import lines_of, spelled
from refparse.corpus.sentences import Analysis
from refparse.corpus.text_files import text_output
from refparse.inference.pipeline import Pipeline, in_batches
from refparse.models.systems import is_reranked
from refparse.plain.zhou import State
from refparse.runtime.errors import InputError
from refparse.search.reranking import Decision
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


@dataclass(frozen=True)
class _Tracing(Pipeline):
    file: IO[str] = field(kw_only=True)

    def parse(self, sentences: Sequence[Analysis]) -> list[Analysis]:
        traced = in_batches(self._traced_batch, sentences)
        self.file.writelines(_text(line) for _, trace in traced for line in trace)
        return [parse for parse, _ in traced]

    def _traced_batch(self, sentences: list[Analysis]) -> list[tuple[Analysis, list[Line]]]:
        batch, names = self.scored(sentences), action_names(self)
        traces: list[list[Line]] = [[{"words": list(s.words), "tags": list(s.tags)}] for s in batch.sentences]
        if self.parser.network.learns_tags:  # it read what was given, and not what it predicted
            for trace, given in zip(traces, sentences):
                trace[0] |= {"tags": list(given.tags), "feats": list(given.feats)}
        for trace, each in zip(traces, batch.scores):
            trace[0]["scores"] = each.arcs.tolist()

        def observe(decision: Decision) -> None:
            for index, row in enumerate(decision.rows):
                step = {"step": len(traces[row]) - 1, **state_fields(decision.states.state(row))}
                step["log_probabilities"] = decision.log_probabilities[index].tolist()
                if decision.rewards is not None:
                    step["rewards"] = dict(zip(MOVE_NAMES, decision.rewards.of_moves[index].tolist()))
                step["move"], step["label"] = names[decision.actions[index]]
                traces[row].append(step)

        return list(zip(self.finished(batch, self.searching(observer=observe).decode(batch)), traces))


@contextmanager
def tracing(pipeline: Pipeline, path: str) -> Iterator[Pipeline]:
    """The same pipeline, which also writes a trace of all that it parses in this process."""
    header = {"trace": VERSION, "system": pipeline.system}
    with text_output(path) as file:
        file.write(_text(header | (pipeline.search.mixing._asdict() if is_reranked(pipeline.system) else {})))
        yield _Tracing(**vars(pipeline), file=file)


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
