"""Records what the networks read and said on the way to each tree, for `parse --trace` and `explain`."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from refparse.corpus.sentences import Analysis
from refparse.inference.batches import Batch
from refparse.inference.decoders import Decoder, Greedy, with_trees
from refparse.plain.zhou import State
from refparse.search.reranking import Decision
from refparse.search.rewards import Rewards


class TracedStep(NamedTuple):
    state: State  # before the action
    log_probabilities: np.ndarray  # [action]
    rewards: Rewards | None  # as a batch of one; None without a scorer
    action: int  # the one that was taken


class Trace(NamedTuple):
    read: Analysis  # the words, tags and FEATS, just as the networks read them
    scores: np.ndarray | None  # [head, dependent]; None without a scorer
    steps: list[TracedStep]  # none for the scorer alone


@dataclass(frozen=True)
class Traced:
    """Gives each parse its `trace`."""

    inner: Decoder

    def __call__(self, batch: Batch) -> list[Analysis]:
        steps: list[list[TracedStep]] = [[] for _ in batch.sentences]

        def record(decision: Decision) -> None:
            for index, row in enumerate(decision.rows):
                state = decision.states.state(row)
                rewards = decision.rewards.of_row(index) if decision.rewards else None
                action = int(decision.actions[index])
                steps[row].append(TracedStep(state, decision.log_probabilities[index], rewards, action))

        if isinstance(self.inner, Greedy):
            parses = with_trees(batch, self.inner.start(batch).greedy(observer=record))
        else:
            parses = self.inner(batch)
        for row, sentence in enumerate(batch.sentences):
            scores = batch.scores[row].arcs if batch.scores else None
            parses[row] = parses[row]._replace(trace=Trace(sentence, scores, steps[row]))
        return parses
