"""Searches over chains of moves, one chain at a time."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple


class Option(NamedTuple):
    after: Any
    log_probability: float
    builds_arc: bool
    reward: float = 0.0


class Chain(NamedTuple):
    state: Any
    log_probability: float = 0.0
    reward: float = 0.0


class Search(NamedTuple):
    options: Callable[[Hashable], list[Option]]  # none in a final state
    beta: float

    def score(self, chain: Chain) -> float:
        return self.beta * chain.log_probability + (1 - self.beta) * chain.reward

    def _longer(self, chain: Chain, option: Option) -> Chain:
        return Chain(option.after, chain.log_probability + option.log_probability, option.reward)

    def moves(self, chain: Chain) -> list[Chain]:
        return [self._longer(chain, option) for option in self.options(chain.state)]

    def phrases(self, chain: Chain) -> list[Chain]:
        return [
            whole
            for option in self.options(chain.state)
            for longer in [self._longer(chain, option)]
            for whole in ([longer] if option.builds_arc else self.phrases(longer))
        ]

    def every_chain(self, chain: Chain) -> Iterator[Chain]:
        if not self.options(chain.state):
            yield chain
        for longer in self.moves(chain):
            yield from self.every_chain(longer)

    def greedy(self, chain: Chain) -> Chain:
        while longer := self.moves(chain):
            chain = max(longer, key=self.score)
        return chain

    def beam(self, chain: Chain, width: int, by_phrase: bool) -> Chain:
        beam, extend = [chain], self.phrases if by_phrase else self.moves
        while any(self.options(each.state) for each in beam):
            beam = [longer for each in beam for longer in extend(each) or [each]]
            beam = sorted(beam, key=self.score, reverse=True)[:width]
        return beam[0]
