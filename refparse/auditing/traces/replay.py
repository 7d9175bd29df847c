"""Compares one sentence of a trace with refparse, in every quantity that the trace holds.

The replay takes the trace's actions, so that a near-tie decided the other way does not part the two.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from refparse.auditing.targets.protocol import brief, numbers
from refparse.auditing.traces.format import ActionName, TraceLine, action_names, state_fields
from refparse.auditing.traces.layers import Layers, ParserLayers, PlainNetworks
from refparse.auditing.traces.tolerances import TraceTolerances
from refparse.auditing.truth.rounding import distance, ignored_cells
from refparse.batch import best_trees
from refparse.corpus.sentences import Analysis
from refparse.inference.decoders import TransitionDecoder
from refparse.inference.pipeline import Pipeline
from refparse.runtime.errors import InputError, check_length
from refparse.search.reranking import Parses, candidates, label_preferences
from refparse.search.rewards import LabelledRewards, Rewards
from refparse.transitions.arc_eager import MOVE_NAMES

_ONLY_ROW = np.array([0])  # the replay is a batch of one


class TraceDifference(NamedTuple):
    place: str  # the trace's line
    step: int | None  # None before the first
    quantity: str
    item: str  # which of its values
    found: Any
    expected: Any


class Measurement(NamedTuple):
    """Of a quantity's values, the one with the largest error, and how near any came to its tolerance."""

    error: float
    tolerance: float
    share_of_tolerance: float

    def merged(self, other: "Measurement") -> "Measurement":
        share = max(self.share_of_tolerance, other.share_of_tolerance)
        return max(self, other)._replace(share_of_tolerance=share)


class SentenceReplay:
    def __init__(
        self,
        pipeline: Pipeline,
        plain_networks: Callable[[], PlainNetworks],
        tolerances: TraceTolerances,
        line: TraceLine,
    ) -> None:
        self.pipeline = pipeline
        self.plain_networks = plain_networks  # which are loaded only for a trace with layers
        self.tolerances = tolerances
        self.names = action_names(pipeline)
        self.batch = pipeline.scored([_sentence_of(line)])
        self.sentence = self.batch.sentences[0]
        self.line = line  # the one that is being compared
        self.step: int | None = None
        self.taken: list[int] = []  # the actions so far
        self.is_lost = False  # the trace is in a state that refparse is not in
        self.rewards_of_their_scores: LabelledRewards | None = None  # if the trace has scores, and they pass
        self.parser_layers: ParserLayers | None = None
        # What has been found, by quantity.
        self.compared: dict[str, Measurement | None] = {}  # None for one that is not a number
        self.differences: dict[str, TraceDifference] = {}  # the first of each

    # The sentence's own line

    def compare_sentence(self) -> None:
        if "layers" in self.line.fields:
            self._compare_layers(self.plain_networks().of_sentence(self.sentence.words, self.sentence.tags))
        if "scores" in self.line.fields and self.batch.scores:
            expected = self.batch.scores[0].arcs
            is_ignored = ignored_cells(len(expected))
            found = self._numbers(self.line.fields["scores"], expected.shape, "scores")
            found[is_ignored] = expected[is_ignored]
            self._compare_numbers("scores", found, expected, lambda head, word: f"the arc {head} -> {word}")
            if "scores" not in self.differences:
                self.rewards_of_their_scores = self._rewards_of(found)

    def _rewards_of(self, arc_scores: np.ndarray) -> LabelledRewards | None:
        """They follow refparse's parse, if there is one."""
        if self.parses is None:
            return None
        scores = self.batch.scores[0]._replace(arcs=arc_scores)
        policy = self.parses.policy
        semiring = self.pipeline.mixing.semiring
        return LabelledRewards([scores], policy.states, policy.actions, semiring, "cubic")

    def _compare_layers(self, expected: Layers) -> None:
        layers = self.line.fields["layers"]
        if not isinstance(layers, dict):
            raise InputError(f'{self.line.place}: "layers" must be an object, with an array for each name')
        for name in layers:
            if name not in expected:
                known = ", ".join(expected)
                raise InputError(
                    f"{self.line.place}: this line can have the layers {known}, not {brief(name)}"
                )
            found = self._numbers(layers[name], expected[name].shape, name)
            self._compare_numbers(name, found, expected[name], self._unit_of_layer)

    def _unit_of_layer(self, *index: int) -> str:
        *rows, unit = index
        parts = [f"unit {unit}"]
        if self.step is None:
            token = rows.pop()
            parts.append(f"word {token} ({self.sentence.words[token - 1]})" if token else "ROOT")
        parts += [f"abstractor {abstractor}" for abstractor in rows]
        return " of ".join(parts)

    # Its steps

    @cached_property
    def parses(self) -> Parses | None:
        """refparse's parse, which follows the trace. The scorer alone has none."""
        builder = self.pipeline.builder
        return builder.start(self.batch) if isinstance(builder, TransitionDecoder) else None

    @property
    def is_finished(self) -> bool:
        return self.parses is None or not self.parses.policy.states.unfinished.size

    def compare_step(self, line: TraceLine) -> None:
        """Compares the next step, and takes it."""
        if self.is_lost:
            return
        self.line = line
        self.step = len(self.taken)
        if self.is_finished:
            self._lose("length", "the parse", "another step", "its end")
            return
        assert self.parses
        self._compare_state(self.parses)
        if self.is_lost:
            return
        (log_p,), rewards = self.parses.terms(_ONLY_ROW)
        log_p_errors = self._compare_log_probabilities(log_p)
        reward_error = self._compare_rewards(rewards) if rewards else 0.0
        action = self._compare_choice(*self._ranked_actions(log_p, log_p_errors, rewards, reward_error))
        if self.is_lost:
            return
        if "layers" in line.fields:
            self._compare_layers(self._layers_of_step(action))
        self._take(self.parses, action)

    def compare_end(self) -> None:
        """Once the trace has no more steps for this sentence, the parse must be finished."""
        if not self.is_lost and not self.is_finished:
            self.step = len(self.taken)
            self._lose("length", "the parse", "its end", "another step")

    def _compare_state(self, parses: Parses) -> None:
        fields = self.line.fields
        state = state_fields(parses.policy.states.state(0))
        if state.keys() & fields.keys():
            self.compared["state"] = None
        for name, expected in {"step": self.step, **state}.items():
            if fields.get(name, expected) != expected:
                self._lose("state", name, fields[name], expected)

    def _compare_log_probabilities(self, expected: np.ndarray) -> np.ndarray:
        """Returns how far the port's own may be off, as far as the trace shows."""
        tolerances = self.tolerances.of_log_probabilities(expected)
        if "log_probabilities" not in self.line.fields:
            return tolerances
        found = self._numbers(self.line.fields["log_probabilities"], expected.shape, "log_probabilities")
        self._compare_numbers("log_probabilities", found, expected, self._name_of_action, tolerances)
        return np.minimum(tolerances, distance(found, expected).max() + self.tolerances.negligible)

    def _name_of_action(self, action: int) -> str:
        return _shown(self.names[action])

    def _compare_rewards(self, rewards: Rewards) -> float:
        """Returns how far the port's own may be off, as far as the trace shows."""
        scores = self.batch.scores[0].arcs
        drift = self.tolerances.of_a_trees_score(scores)
        if "rewards" not in self.line.fields:
            return drift + self.tolerances.of_summing(np.zeros(1), self.best_trees_scores)
        given = self.line.fields["rewards"]
        listed = [given.get(move) for move in MOVE_NAMES] if isinstance(given, dict) else None
        found = self._numbers(listed, (len(MOVE_NAMES),), f"rewards (of {', '.join(MOVE_NAMES)})")
        ours = rewards.of_moves[0]
        if self.rewards_of_their_scores:
            # The scores' errors are known, so a reward needs no room for them, in which a fault could hide.
            # It must be near refparse's own, or near the one that the trace's scores give.
            implied = self.rewards_of_their_scores.rewards(_ONLY_ROW).of_moves[0]
            expected = np.where(distance(found, implied) < distance(found, ours), implied, ours)
            tolerance = self.tolerances.of_array(scores)
        else:
            expected = ours
            tolerance = drift
        summing = self.tolerances.of_summing(found, self.best_trees_scores)
        self._compare_numbers("rewards", found, expected, MOVE_NAMES.__getitem__, tolerance + summing)
        largest_error = float(np.nan_to_num(distance(found, ours).max(), posinf=0))
        return largest_error + summing + self.tolerances.negligible

    @cached_property
    def best_trees_scores(self) -> np.ndarray:
        """The score of each arc of the scorer's best tree, which shows how large a reward's terms are."""
        scores = self.batch.scores[0].arcs
        (tree,) = best_trees([scores])
        return scores[tree.heads, range(1, len(scores))]

    def _compare_choice(self, ranked: list[int], is_close: np.ndarray) -> int:
        """Returns the action to follow: the trace's, or refparse's if the trace names no legal one."""
        fields = self.line.fields
        if "move" not in fields:
            return ranked[0]
        self.compared["choice"] = None
        named = [action for action in ranked if self.names[action][0] == fields["move"]]
        if "label" in fields:
            named = [action for action in named if self.names[action][1] == fields["label"]]
        theirs = _shown((fields["move"], fields.get("label")))
        ours = self._name_of_action(ranked[0])
        if not named:
            self._lose("choice", "the action", theirs, ours)
            return ranked[0]
        if not is_close[named[0]]:
            self._differ("choice", "the action", theirs, ours)
        return named[0]

    def _ranked_actions(
        self, log_p: np.ndarray, log_p_errors: np.ndarray, rewards: Rewards | None, reward_error: float
    ) -> tuple[list[int], np.ndarray]:
        """The legal actions, best first; and for each action, whether such errors could make it the best."""
        actions = self.pipeline.model.vocabulary.actions
        mixing = self.pipeline.mixing
        best = candidates(actions, log_p[None], rewards, mixing.beta)
        # The slack is twice the error, since two rivals' errors may point opposite ways.
        label_slack = 2 * log_p_errors  # [action]
        if best.rewards is None:
            merits = best.log_probabilities[0]  # [move]
            move_slack = label_slack
        else:
            merits = mixing.scores(best.log_probabilities, best.rewards)[0]
            move_slack = mixing.beta * label_slack + (1 - mixing.beta) * 2 * reward_error
        preferences = label_preferences(log_p[None], rewards, mixing.beta)[0]  # [action]
        best_of_its_move = preferences[best.actions[0]][actions.move]  # [action]
        is_close_move = merits[actions.move] >= merits.max() - move_slack
        is_close_label = preferences >= best_of_its_move - label_slack
        legal = np.flatnonzero(log_p > -np.inf).tolist()
        ranked = sorted(legal, key=lambda action: (-merits[actions.move[action]], -preferences[action]))
        return ranked, is_close_move & is_close_label

    def _layers_of_step(self, action: int) -> Layers:
        """zhou.py is slow, so it joins the parse only at the first step that has layers."""
        if self.parser_layers is None:
            self.parser_layers = self.plain_networks().parser(self.sentence.words, self.sentence.tags)
        for earlier in self.taken[self.parser_layers.steps :]:
            self.parser_layers.step(earlier)
        return self.parser_layers.step(action)

    def _take(self, parses: Parses, action: int) -> None:
        step = parses.apply(_ONLY_ROW, np.array([action]))
        if self.rewards_of_their_scores:
            self.rewards_of_their_scores.advance(step, parses.labels[step.attached, step.dependents])
        self.taken.append(action)

    # Comparing

    def _numbers(self, value: Any, shape: tuple[int, ...], name: str) -> np.ndarray:
        found = numbers(value, shape)
        if found is None:
            sizes = " by ".join(map(str, shape))
            raise InputError(f"{self.line.place}: for this model, {name} must be {sizes} numbers")
        return found

    def _compare_numbers(
        self,
        quantity: str,
        found: np.ndarray,
        expected: np.ndarray,
        name_of_item: Callable[..., str],
        tolerance: np.ndarray | float | None = None,
    ) -> None:
        """`name_of_item` takes a value's indices."""
        if tolerance is None:
            tolerance = self.tolerances.of_array(expected)
        tolerances = np.broadcast_to(tolerance, expected.shape)
        errors = distance(found, expected)
        shares = errors / tolerances
        largest = errors.argmax()
        measured = Measurement(
            float(errors.flat[largest]), float(tolerances.flat[largest]), float(shares.max())
        )
        self.compared[quantity] = measured.merged(self.compared.get(quantity) or measured)
        if shares.max() > 1:
            worst = tuple(map(int, np.unravel_index(shares.argmax(), shares.shape)))
            self._differ(quantity, name_of_item(*worst), float(found[worst]), float(expected[worst]))

    def _differ(self, quantity: str, item: str, found: Any, expected: Any) -> None:
        difference = TraceDifference(self.line.place, self.step, quantity, item, found, expected)
        self.differences.setdefault(quantity, difference)

    def _lose(self, quantity: str, item: str, found: Any, expected: Any) -> None:
        """A difference after which the sentence's later steps cannot be compared."""
        self._differ(quantity, item, found, expected)
        self.is_lost = True


def _sentence_of(line: TraceLine) -> Analysis:
    words = line.required("words")
    columns = [words, line.required("tags"), line.fields.get("feats", [])]
    for column in columns:
        is_text = isinstance(column, list) and all(isinstance(cell, str) for cell in column)
        if not is_text or not words or len(column) not in (0, len(words)):
            raise InputError(f'{line.place}: "words" and "tags" must be lists of one string for each word')
    check_length(len(words), line.place)
    _, tags, feats = columns
    return Analysis(words, tags, feats=feats)


def _shown(action: ActionName) -> str:
    return " ".join(str(part) for part in action if part is not None)
