"""The decoders for many sentences at once: a list of score matrices of any lengths in, a list out.

`required` and `forbidden`, where given, hold one collection of arcs for each matrix.
Projective decoding of matrices that are all float32 runs in float32, and all other decoding in float64.
"""

from collections.abc import Callable, Iterable, Sequence
from types import ModuleType
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from refparse.charts import nonprojective as nonprojective_charts
from refparse.charts import projective as projective_charts
from refparse.charts.eisner import constrained, pad
from refparse.charts.scores import centred, check_switches, checked_arcs, checked_list, checked_matrix
from refparse.charts.semirings import LOG_SUM, MAX
from refparse.corpus.trees import NO_HEAD, Arc
from refparse.runtime.batching import batches_for_charts, keep_freed_memory
from refparse.runtime.errors import InputError, NoTreeError
from refparse.transitions.arc_eager import IDLE, MOVE_NAMES, StateBatch
from refparse.transitions.future_reward import CubicRewards

__all__ = ["FutureRewards", "best_trees", "log_partitions", "marginals"]

# How a future reward sums up the trees that are still reachable: the best one's score, or log Σ exp(score).
REWARDS = {"max": MAX, "log-sum": LOG_SUM}

_Result = TypeVar("_Result")
_ArcsOfEach = Sequence[Iterable[Arc]]


class Tree(NamedTuple):
    heads: list[int]  # heads[i] is the head of word i + 1
    score: float


def best_trees(
    scores: Iterable[ArrayLike],
    *,
    required: _ArcsOfEach = (),
    forbidden: _ArcsOfEach = (),
    single_root: bool = True,
    projective: bool = True,
) -> list[Tree]:
    """A highest-scoring tree for each matrix. Raises NoTreeError, naming the first matrix that has none."""
    check_switches(single_root=single_root, projective=projective)

    def decode(f: np.ndarray, lengths: np.ndarray) -> list[Tree]:
        centred_f, _ = centred(f)
        heads = charts_of(projective).best_heads(centred_f, lengths, single_root)  # [word, sentence]
        arc_scores = np.take_along_axis(f, heads[None], axis=0)[0]  # [word, sentence]
        totals = arc_scores.sum(axis=0, where=heads != NO_HEAD, dtype=np.float64)  # [sentence]
        return [
            Tree(padded_heads[1 : words + 1], total)
            for padded_heads, words, total in zip(heads.T.tolist(), lengths, totals.tolist())
        ]

    trees = _decode_each(decode, scores, required, forbidden)
    for index, tree in enumerate(trees):
        if NO_HEAD in tree.heads:
            which = f" of matrix {index}" if len(trees) > 1 else ""
            raise NoTreeError(f"no tree satisfies the constraints{which}")
    return trees


def log_partitions(
    scores: Iterable[ArrayLike],
    *,
    required: _ArcsOfEach = (),
    forbidden: _ArcsOfEach = (),
    single_root: bool = True,
    projective: bool = True,
) -> list[float]:
    """log Σ exp(score) over each matrix's trees; -inf where it has none."""
    check_switches(single_root=single_root, projective=projective)

    def decode(f: np.ndarray, lengths: np.ndarray) -> list[float]:
        centred_f, offsets = centred(f)
        centred_log_z = charts_of(projective).log_partitions(centred_f, lengths, single_root)
        return (centred_log_z + offsets).tolist()

    return _decode_each(decode, scores, required, forbidden)


def marginals(
    scores: Iterable[ArrayLike],
    *,
    required: _ArcsOfEach = (),
    forbidden: _ArcsOfEach = (),
    single_root: bool = True,
    projective: bool = True,
) -> list[np.ndarray]:
    """Each arc's probability, when a tree's is proportional to exp(score); all 0 where there is no tree."""
    check_switches(single_root=single_root, projective=projective)

    def decode(f: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        centred_f, _ = centred(f)
        _, padded = charts_of(projective).log_partitions_and_marginals(centred_f, lengths, single_root)
        return [padded[: n + 1, : n + 1, sentence].copy() for sentence, n in enumerate(lengths)]

    return _decode_each(decode, scores, required, forbidden)


def ignoring_overflow() -> np.errstate:
    """Callers mask arcs with the lowest float. Two of those add up to -inf, which is what they mean."""
    return np.errstate(over="ignore")


def k_best(matrix: np.ndarray, k: int, single_root: bool, projective: bool = True) -> list[Tree]:
    """The k best trees of one matrix that is already checked, best first."""
    f, _ = pad([matrix])
    with ignoring_overflow():
        centred_f, _ = centred(f)
        trees = with_scores(charts_of(projective).k_best_heads(centred_f, k, single_root), f)
    return sorted(trees, key=lambda tree: -tree.score)  # rounding may have swapped two that all but tie


def with_scores(trees: Iterable[list[int]], f: np.ndarray) -> list[Tree]:
    """Each list of heads, with the sum of its arcs' scores."""
    words = np.arange(1, len(f))
    return [Tree(heads, float(f[heads, words].sum())) for heads in trees]


def charts_of(projective: bool) -> ModuleType:
    """The module that decodes this kind of tree. The two have functions of the same names."""
    return projective_charts if projective else nonprojective_charts


def _decode_each(
    decode: Callable[[np.ndarray, np.ndarray], list[_Result]],
    scores: Iterable[ArrayLike],
    required: _ArcsOfEach,
    forbidden: _ArcsOfEach,
) -> list[_Result]:
    """Decodes sentences of similar length together, and returns the results in the caller's order.

    `decode` takes the padded scores f[head, dependent, sentence], and each sentence's number of words.
    """
    matrices = _checked_matrices(scores)
    each_required = _arcs_of_each(required, matrices)
    each_forbidden = _arcs_of_each(forbidden, matrices)
    if any(each_required) or any(each_forbidden):
        matrices = list(map(constrained, matrices, each_required, each_forbidden))
    keep_freed_memory()
    results: dict[int, _Result] = {}
    for indices in batches_for_charts([len(matrix) - 1 for matrix in matrices]):
        f, lengths = pad([matrices[index] for index in indices])
        with ignoring_overflow():
            results.update(zip(indices, decode(f, lengths)))
    return [results[index] for index in range(len(matrices))]


def _checked_matrices(scores: Iterable[ArrayLike]) -> list[np.ndarray]:
    """They get one precision, so that a result does not depend on how the list is split into batches."""
    matrices = [checked_matrix(matrix) for matrix in checked_list(scores, "give a list of score matrices")]
    if all(matrix.dtype == np.float32 for matrix in matrices):
        return matrices
    return [matrix.astype(np.float64, copy=False) for matrix in matrices]


def _arcs_of_each(arcs: _ArcsOfEach, matrices: list[np.ndarray]) -> list[list[Arc]]:
    wanted = "give one collection of arcs for each matrix"
    collections = checked_list(arcs, wanted)
    if not collections:
        return [[] for _ in matrices]
    if len(collections) != len(matrices):
        raise InputError(f"{wanted}: {len(matrices)}, not {len(collections)}")
    return [checked_arcs(each, len(matrix)) for each, matrix in zip(collections, matrices)]


class FutureRewards:
    """Follows one parse of each score matrix, from the stack [ROOT], in O(n³) for the whole sentence.

    An action's reward sums up the whole trees that are still reachable after it. With `reward="max"` it is
    the best one's score, and with `reward="log-sum"` it is log Σ exp(score) over them all.
    """

    def __init__(
        self, matrices: Iterable[ArrayLike], *, single_root: bool = True, reward: str = "max"
    ) -> None:
        check_switches(single_root=single_root)
        if not isinstance(reward, str) or reward not in REWARDS:
            raise InputError(f"reward must be one of {', '.join(REWARDS)}, not {reward!r}")
        checked = [matrix.astype(np.float64) for matrix in _checked_matrices(matrices)]
        if not checked:
            raise InputError("give at least one matrix of scores")
        self._states = StateBatch([len(matrix) - 1 for matrix in checked], single_root)
        with ignoring_overflow():
            self._engine = CubicRewards(checked, self._states, REWARDS[reward])

    @property
    def finished(self) -> np.ndarray:
        """For each sentence, whether its buffer is empty."""
        return self._states.front > self._states.lengths

    def values(self) -> np.ndarray:
        """Each action's reward, indexed [sentence, action]. It is -inf where the action leaves no tree."""
        with ignoring_overflow():
            return self._engine.rewards()

    def advance(self, actions: Iterable[str | None]) -> None:
        """Takes an action in each sentence, or None to leave it. If one is refused, none is taken."""
        sentences = len(self._states.rows)
        wanted = f"give a list of {sentences} actions, one for each sentence"
        names = checked_list(actions, wanted)
        if len(names) != sentences:
            raise InputError(wanted)
        permitted = self._states.permitted()  # [sentence, action]
        moves = [self._checked_move(row, name, permitted[row]) for row, name in enumerate(names)]
        step = self._states.apply(np.array(moves))
        with ignoring_overflow():
            self._engine.advance(step)

    def _checked_move(self, row: int, name: str | None, permitted: np.ndarray) -> int:
        if name is None:
            return IDLE
        states = self._states
        where = f"sentence {row}: " if len(states.rows) > 1 else ""
        if not isinstance(name, str) or name not in MOVE_NAMES:
            raise InputError(f"{where}{name!r} is not one of {', '.join(MOVE_NAMES)}")
        move = MOVE_NAMES.index(name)
        if not permitted[move]:
            stack = states.stack[row, : states.depth[row] + 1].tolist()
            left = states.lengths[row] + 1 - states.front[row]
            state = f"stack {stack} and {left} words in the buffer"
            raise InputError(f"{where}{name} cannot be taken with {state}")
        return move
