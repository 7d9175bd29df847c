"""`refparse audit trace`: the first step and quantity in which a trace differs from refparse.

The replay takes the trace's actions, so that a near-tie decided the other way does not part the two.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from refparse.auditing.report import printable
from refparse.auditing.targets.protocol import brief, numbers, spelled
from refparse.auditing.traces.format import VERSION, Line, action_names, read_lines, state_fields
from refparse.auditing.truth.rounding import distance, ignored_cells
from refparse.corpus.sentences import Analysis
from refparse.corpus.text_files import name_of
from refparse.inference.building import build, with_mixing
from refparse.inference.pipeline import Pipeline
from refparse.inference.request import Request
from refparse.models.model import load_model
from refparse.models.systems import READINGS, SCORER, SYSTEMS, is_reranked, is_svm
from refparse.runtime.errors import InputError, check_length, log
from refparse.search.mixing import Mixing
from refparse.search.reranking import Parses, candidates, label_preferences
from refparse.search.rewards import Rewards
from refparse.transitions.arc_eager import MOVE_NAMES

# Relative to 1 + the largest value compared. refparse's own networks are only as exact as float32.
TOLERANCES = {"bfloat16": 0.15, "float16": 2e-2, "float32": 5e-5, "float64": 5e-5}
_ONLY_ROW = np.array([0])


class Difference(NamedTuple):
    quantity: str
    item: str  # which of its values
    found: Any
    expected: Any


def field(line: Line, name: str, place: str) -> Any:
    if name not in line:
        raise InputError(f'{place}: "{name}" is missing')
    return line[name]


class Replay:
    def __init__(self, pipeline: Pipeline, sentence: Line, place: str, precision: str) -> None:
        words, tags = field(sentence, "words", place), field(sentence, "tags", place)
        columns = words, tags, sentence.get("feats", [])
        are_strings = all(isinstance(x, list) and all(isinstance(s, str) for s in x) for x in columns)
        if not are_strings or not words or any(len(x) not in (0, len(words)) for x in columns):
            raise InputError(f'{place}: "words" and "tags" must be lists of one string for each word')
        check_length(len(words), place)
        self.pipeline, self.tolerance, self.words = pipeline, TOLERANCES[precision], words
        self.names, self.steps = action_names(pipeline), 0
        batch = pipeline.scored([Analysis(words, tags, feats=columns[2])])
        self.scores = batch.scores
        network: Any = pipeline.parser.network
        self.parses = None  # the scorer alone takes no steps
        if pipeline.system != SCORER:
            parser = network.live(pipeline.parser.weights, batch.inputs, batch.vocabulary.actions)
            self.parses = Parses(parser, self.scores, pipeline.mixing, "cubic")

    @property
    def finished(self) -> bool:
        return self.parses is None or not self.parses.policy.states.unfinished.size

    def compare_scores(self, sentence: Line, place: str) -> Difference | None:
        """A system with steps may leave its scores out, since its rewards show them."""
        if not self.scores or ("scores" not in sentence and self.parses):
            return None
        is_arc = ~ignored_cells(len(self.scores[0].arcs))
        found = _numbers(field(sentence, "scores", place), is_arc.shape, "scores", place)
        names = [f"the arc {head} -> {word}" for head, word in np.argwhere(is_arc)]
        return self._compare("scores", names, found[is_arc], self.scores[0].arcs[is_arc])

    def step(self, line: Line, place: str) -> Difference | None:
        """Compares the next step, and takes it if all agrees."""
        if (parses := self.parses) is None or self.finished:
            return Difference("length", "the parse", "another step", "its end")
        for name, expected in {"step": self.steps, **state_fields(parses.policy.states.state(0))}.items():
            if field(line, name, place) != expected:
                return Difference("state", name, line[name], expected)
        (log_p,), rewards = parses.terms(_ONLY_ROW)
        found = _numbers(field(line, "log_probabilities", place), log_p.shape, "log_probabilities", place)
        if difference := self._compare("log_probabilities", list(map(_shown, self.names)), found, log_p):
            return difference
        if rewards:
            given = field(line, "rewards", place)
            listed = [given.get(move) for move in MOVE_NAMES] if isinstance(given, dict) else None
            found = _numbers(listed, (len(MOVE_NAMES),), f"rewards (of {', '.join(MOVE_NAMES)})", place)
            if difference := self._compare("rewards", list(MOVE_NAMES), found, rewards.of_moves[0]):
                return difference
        choice, allowed = (field(line, "move", place), line.get("label")), self._best_actions(log_p, rewards)
        if choice not in [self.names[action] for action in allowed]:
            return Difference("choice", "the action", _shown(choice), _shown(self.names[allowed[0]]))
        parses.apply(_ONLY_ROW, np.array([self.names.index(choice)]))
        self.steps += 1
        return None

    def _slack(self, values: np.ndarray) -> float:
        return self.tolerance * (1 + float(np.abs(values).max(where=np.isfinite(values), initial=0)))

    def _compare(self, what: str, names: list[str], found: np.ndarray, ours: np.ndarray) -> Difference | None:
        errors = distance(found, ours)
        slack = self._reward_slack() if what == "rewards" else self._slack(ours)
        if errors[worst := errors.argmax()] <= slack:
            return None
        return Difference(what, names[worst], float(found[worst]), float(ours[worst]))

    def _reward_slack(self) -> float:
        """A reward sums n scores, whose errors do not cancel even if the scores do."""
        return len(self.words) ** 0.5 * self._slack(self.scores[0].arcs)

    def _best_actions(self, log_p: np.ndarray, rewards: Rewards | None) -> list[int]:
        """refparse's choice, then the others that rounding could have put first."""
        actions, mixing = self.pipeline.model.vocabulary.actions, self.pipeline.mixing
        best = candidates(actions, log_p[None], rewards, mixing.beta)
        mixed, slack = best.log_probabilities[0], 2 * self._slack(log_p)
        mixed_slack = slack
        if best.rewards is not None:
            mixed = mixing.scores(best.log_probabilities, best.rewards)[0]
            mixed_slack = mixing.beta * slack + (1 - mixing.beta) * 2 * self._reward_slack()
        preferences = label_preferences(log_p[None], rewards, mixing.beta)[0]
        is_close_move = (mixed >= mixed.max() - mixed_slack)[actions.move]
        is_close_label = preferences >= preferences[best.actions[0]][actions.move] - slack
        close = np.flatnonzero(is_close_move & is_close_label & (log_p > -np.inf)).tolist()
        return sorted(close, key=lambda action: (-mixed[actions.move[action]], -preferences[action]))


def _numbers(value: Any, shape: tuple[int, ...], name: str, place: str) -> np.ndarray:
    if (found := numbers(value, shape)) is None:
        raise InputError(f"{place}: for this model, {name} must be {' by '.join(map(str, shape))} numbers")
    return found


def _shown(action: tuple[Any, Any]) -> str:
    return " ".join(str(part) for part in action if part is not None)


@dataclass
class TraceReport:
    target: str
    sentences: int = 0
    steps: int = 0  # that agree
    finding: dict[str, Any] | None = None

    @property
    def passed(self) -> bool:
        return self.finding is None

    def as_json(self) -> str:
        return json.dumps(spelled({"kind": "trace", "passed": self.passed, **vars(self)}))

    def as_text(self) -> str:
        if (found := self.finding) is None:
            agreeing = f"{self.sentences} sentences and {self.steps} steps agree."
            return printable(f"PASS: trace {self.target}\n{agreeing}")
        shown = {key: f"{each:.7g}" if isinstance(each, float) else each for key, each in found.items()}
        shown["when"] = "before step 0" if found["step"] is None else f"step {found['step']}"
        text = "{place}: sentence {sentence}, {when}: the first difference is in {quantity}.\n"
        text = (text + "For {item}, the trace has {found} and refparse has {expected}.").format(**shown)
        return printable(f"FAIL: trace {self.target}\n{text}\nwords: {' '.join(found['words'])}")

    def differs(self, difference: Difference, place: str, replay: Replay) -> "TraceReport":
        step = None if difference.quantity == "scores" else replay.steps
        where = {"place": place, "sentence": self.sentences, "step": step, "words": replay.words}
        self.finding = where | difference._asdict()
        return self


def audit_trace(path: str, model: Path, precision: str) -> TraceReport:
    lines, report = read_lines(path), TraceReport(name_of(path))
    place, header = next(lines, (name_of(path), {}))
    pipeline, replay = _pipeline(header, place, model), None
    too_short = Difference("length", "the parse", "its end", "another step")
    for place, line in lines:
        if "words" in line:
            if replay and not replay.finished:
                return report.differs(too_short, place, replay)
            replay = Replay(pipeline, line, place, precision)
            report.sentences += 1
            if report.sentences % 50 == 0:
                log.info("%d sentences", report.sentences)
            difference = replay.compare_scores(line, place)
        elif replay is None:
            raise InputError(f'{place}: a line with "words" must come before the steps')
        elif not (difference := replay.step(line, place)):
            report.steps += 1
        if difference:
            return report.differs(difference, place, replay)
    if replay is None:
        raise InputError(f"{name_of(path)}: the trace has no sentence")
    return report if replay.finished else report.differs(too_short, place, replay)


def _pipeline(header: Line, place: str, model: Path) -> Pipeline:
    if "trace" not in header:
        raise InputError(f'{place}: a trace must start with a line such as {{"trace": 1, "system": "ch"}}')
    if header["trace"] != VERSION:
        raise InputError(f"{place}: the trace has version {brief(header['trace'])}, not {VERSION}")
    if (system := field(header, "system", place)) not in (traced := [s for s in SYSTEMS if not is_svm(s)]):
        raise InputError(f'{place}: "system" is {brief(system)}, not one of {", ".join(traced)}')
    pipeline = build(load_model(model), Request(system=system))
    if not is_reranked(system):
        return pipeline
    reading, beta = field(header, "reading", place), field(header, "beta", place)
    if reading not in READINGS or type(beta) not in (int, float) or not 0 <= beta <= 1:
        raise InputError(f'{place}: "reading" must be one of {", ".join(READINGS)}, and "beta" from 0 to 1')
    return with_mixing(pipeline, Mixing(reading, beta))
