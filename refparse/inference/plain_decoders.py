"""The decoders of `parse --plain`, whose trees come from `refparse.plain`: the papers as they are written."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from refparse.corpus.sentences import Analysis
from refparse.inference.batches import Batch
from refparse.inference.svm_decoder import SvmDecoder
from refparse.models.duan.window import SubtreeWindow
from refparse.models.systems import SCORER, is_reranked
from refparse.plain import duan, zhou
from refparse.runtime.errors import InputError
from refparse.search.mixing import Mixing

MAX_WORDS = 200  # Algorithm 3 takes n⁴ steps of Python
_OptionsOfState = Callable[[Any], list[duan.Option]]


def _refuse_long_sentences(batch: Batch) -> None:
    for sentence in batch.sentences:
        if len(sentence.words) > MAX_WORDS:
            raise InputError(f"{sentence.place}: this sentence is past --plain's limit of {MAX_WORDS} words")


def _final_state(
    search: str, options: Callable[[Any], list[duan.Option]], width: int, beta: float, start: Any
) -> Any:
    """By the method of `plain.duan` that is named as the search is."""
    return getattr(duan.ActionSearch(options, width, beta), search)(start)


class _LabelledState(NamedTuple):
    parser: zhou.TransitionParser
    labels: dict[int, Any]  # by dependent


@dataclass(frozen=True)
class PlainZhou:
    """Zhou et al.'s file reads the model's directory for itself, and runs all its networks."""

    directory: Path
    system: str
    mixing: Mixing
    search: str
    width: int

    @cached_property
    def _model(self) -> dict[str, Any]:
        chosen = {"system": self.system, "mixings": {self.system: self.mixing._asdict()}}
        return zhou.load(self.directory) | chosen

    def __call__(self, batch: Batch) -> list[Analysis]:
        _refuse_long_sentences(batch)
        parse = partial(zhou.parse, self._model) if self.search == "greedy" else self._parse_with_a_beam
        parses = []
        for sentence in batch.sentences:
            heads, labels = parse(sentence.words, sentence.tags)
            parses.append(sentence._replace(heads=heads, labels=labels))
        return parses

    def _parse_with_a_beam(self, words: Sequence[str], tags: Sequence[str]) -> tuple[list[int], list[str]]:
        networks = self._model["networks"]
        f = zhou.arc_scores(networks[SCORER], words, tags) if is_reranked(self.system) else None
        parser = zhou.TransitionParser(networks[self.system.removesuffix("-global")], words, tags)
        start = _LabelledState(parser, labels={})
        end = _final_state(self.search, partial(self._options, f), self.width, self.mixing.beta, start)
        return list(end.parser.state.heads[1:]), [end.labels[word] for word in sorted(end.labels)]

    def _options(self, f: Any, node: _LabelledState) -> list[duan.Option]:
        """Each legal move, with its likeliest label."""
        state = node.parser.state
        net = node.parser.net
        if not state.buffer:
            return []
        log_prob = node.parser.log_prob()
        sums_trees = self.mixing.reading == "log-sum" and self.mixing.beta > 0
        total: zhou.Total = zhou.log_sum_exp if sums_trees else max
        rewards = zhou.future_rewards(state, f, net["single_root"], total) if f else {}
        options = []
        for move in sorted({move for move, _ in log_prob}):
            action = max((each for each in log_prob if each[0] == move), key=log_prob.__getitem__)
            parser = copy.deepcopy(node.parser, {id(net): net})  # the copy shares the weights
            parser.apply(*action)
            new_label = {word: action[1] for _, word in parser.state.arcs - state.arcs}
            after = _LabelledState(parser, node.labels | new_label)
            options.append(duan.Option(after, log_prob[action], bool(new_label), rewards.get(move, 0)))
        return options


class _CheckedState(NamedTuple):
    state: Any  # Yamada's or Nivre's
    follows_an_arc: bool


class PlainDuan(SvmDecoder):
    """The SVMs are the fast ones. The transition systems and the searches are `plain.duan`'s."""

    def heads(self, batch: Batch) -> list[list[int]]:
        _refuse_long_sentences(batch)
        trees = []
        for window in self.parser.start(batch.inputs):
            start = _CheckedState(window.state, follows_an_arc=False)
            end = _final_state(self.search, partial(self._options, window), self.width, 1.0, start)
            trees.append(end.state.tree())
        return trees

    def _options(self, first: SubtreeWindow, node: _CheckedState) -> list[duan.Option]:
        options = duan.options(self.parser.classifier(self.weights, first), node.state)
        paid = 0.0
        if self.arc_check and node.follows_an_arc and options:
            paid = float(self.arc_check([first.moved_to(node.state)])[0])
        return [
            duan.Option(_CheckedState(after, builds_arc), log_prob + paid, builds_arc)
            for after, log_prob, builds_arc, _ in options
        ]
