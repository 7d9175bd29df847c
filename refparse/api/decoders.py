"""The decoders for one sentence, always in float64.

`scores[h, d]` is the score of the arc from head h to dependent d, with ROOT at 0; -inf forbids the arc,
as does a masked array's mask. The diagonal and column 0 are ignored. Arcs are (head, dependent) pairs.
"""

from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from refparse import batch
from refparse.charts.eisner import constrained, pad
from refparse.charts.sampling import nonprojective_samples, projective_samples
from refparse.charts.scores import (
    centred,
    check_switches,
    checked_arcs,
    checked_count,
    checked_list,
    checked_matrix,
)
from refparse.corpus.trees import Arc
from refparse.models.systems import READINGS
from refparse.runtime.errors import InputError, NoTreeError
from refparse.search.mixing import Mixing
from refparse.transitions.arc_eager import MOVE_NAMES, StateBatch
from refparse.transitions.future_reward import CubicRewards

ACTIONS = MOVE_NAMES


def best_tree(
    scores: ArrayLike,
    *,
    required: Iterable[Arc] = (),
    forbidden: Iterable[Arc] = (),
    single_root: bool = True,
    projective: bool = True,
) -> batch.Tree:
    """A highest-scoring tree, as `.heads` and `.score`. Raises NoTreeError if there is none."""
    matrix = _allowed(scores, required, forbidden)
    return batch.best_trees([matrix], single_root=single_root, projective=projective)[0]


def k_best_trees(
    scores: ArrayLike,
    k: int,
    *,
    required: Iterable[Arc] = (),
    forbidden: Iterable[Arc] = (),
    single_root: bool = True,
    projective: bool = True,
) -> list[batch.Tree]:
    """The k highest-scoring trees, best first. The list is shorter where fewer exist."""
    check_switches(single_root=single_root, projective=projective)
    matrix = _allowed(scores, required, forbidden)
    return batch.k_best(matrix, checked_count(k), single_root, projective)


def log_partition(
    scores: ArrayLike,
    *,
    required: Iterable[Arc] = (),
    forbidden: Iterable[Arc] = (),
    single_root: bool = True,
    projective: bool = True,
) -> float:
    """log Σ exp(score) over all trees; -inf if there is none. Under autograd, its gradient is `marginals`."""
    if type(scores).__module__.startswith("autograd."):  # asked by name, so as not to import autograd
        return _traced_log_partition(
            scores,
            required=checked_list(required, "required must be a collection of arcs"),
            forbidden=checked_list(forbidden, "forbidden must be a collection of arcs"),
            single_root=single_root,
            projective=projective,
        )
    matrix = _allowed(scores, required, forbidden)
    return batch.log_partitions([matrix], single_root=single_root, projective=projective)[0]


def _traced_log_partition(scores: Any, **tree_set: Any) -> Any:
    """`log_partition` as an operation of autograd, whose gradient is the marginals."""
    from refparse.nn.autodiff import with_backward

    def forward(f: np.ndarray) -> tuple[Any, Any]:
        def backward(upstream: np.ndarray) -> list[np.ndarray]:
            return [upstream * marginals(f, **tree_set).astype(f.dtype)]

        return log_partition(f, **tree_set), backward

    return with_backward(forward)(scores)


def marginals(
    scores: ArrayLike,
    *,
    required: Iterable[Arc] = (),
    forbidden: Iterable[Arc] = (),
    single_root: bool = True,
    projective: bool = True,
) -> np.ndarray:
    """Each arc's probability, in a matrix like `scores`; all 0 if there is no tree."""
    matrix = _allowed(scores, required, forbidden)
    return batch.marginals([matrix], single_root=single_root, projective=projective)[0]


def entropy(
    scores: ArrayLike,
    *,
    required: Iterable[Arc] = (),
    forbidden: Iterable[Arc] = (),
    single_root: bool = True,
    projective: bool = True,
) -> float:
    """In nats: log Z less the expected score. Raises NoTreeError if there is no tree."""
    check_switches(single_root=single_root, projective=projective)
    f, lengths = pad([_allowed(scores, required, forbidden)])
    f, _ = centred(f)  # which changes no tree's probability
    charts = batch.charts_of(projective)
    with batch.ignoring_overflow():
        (log_z,), probabilities = charts.log_partitions_and_marginals(f, lengths, single_root)
    if log_z == -np.inf:
        raise NoTreeError("no tree satisfies the constraints")
    is_used = probabilities > 0  # a forbidden arc would add 0 × -inf
    expected_score = probabilities[is_used] @ f[is_used]
    return max(0.0, float(log_z - expected_score))


def sample_trees(
    scores: ArrayLike,
    count: int,
    *,
    seed: int | None = None,
    required: Iterable[Arc] = (),
    forbidden: Iterable[Arc] = (),
    single_root: bool = True,
    projective: bool = True,
) -> list[batch.Tree]:
    """Independent draws, in proportion to exp(score). Raises NoTreeError if there is no tree."""
    _check_whole_number("count", count)
    if seed is not None:
        _check_whole_number("seed", seed)
    matrix = _allowed(scores, required, forbidden)
    best_tree(matrix, single_root=single_root, projective=projective)  # raises if there is none
    f, _ = pad([matrix])
    draw = projective_samples if projective else nonprojective_samples
    with batch.ignoring_overflow():
        centred_f, _ = centred(f)
        heads = draw(centred_f, count, single_root, np.random.default_rng(seed))  # [sample, word]
        return batch.with_scores(heads.tolist(), f)


def _check_whole_number(name: str, value: int) -> None:
    if not isinstance(value, int | np.integer) or value < 0:
        raise InputError(f"{name} must be a whole number of at least 0, not {value!r}")


def future_rewards(
    scores: ArrayLike, actions: Iterable[str], *, single_root: bool = True, reward: str = "max"
) -> dict[str, float]:
    """For each next action, the score of the best whole tree still reachable after it, or -inf.

    `actions` are those taken so far, from "shift", "reduce", "left-arc" and "right-arc".
    With `reward="log-sum"`, the reward is log Σ exp(score) over all the reachable trees.
    """
    rewards = batch.FutureRewards([scores], single_root=single_root, reward=reward)
    for step, action in enumerate(checked_list(actions, "actions must be a list of the actions' names")):
        if action is None:  # which `advance` would take as leave to wait
            raise InputError(f"action {step}: None is not one of {', '.join(ACTIONS)}")
        try:
            rewards.advance([action])
        except InputError as error:
            raise InputError(f"action {step}: {error}") from None
    return dict(zip(ACTIONS, rewards.values()[0].tolist()))


def _allowed(scores: ArrayLike, required: Iterable[Arc], forbidden: Iterable[Arc]) -> np.ndarray:
    """In float64, with -inf on the arcs that the constraints rule out."""
    matrix = checked_matrix(scores).astype(np.float64, copy=False)
    nodes = len(matrix)
    return constrained(matrix, checked_arcs(required, nodes), checked_arcs(forbidden, nodes))


def rerank(
    scores: ArrayLike,
    policy: Callable[[list[str]], Mapping[str, float]],
    *,
    beta: float,
    reading: str = "log",
    single_root: bool = True,
) -> batch.Tree:
    """Algorithm 3. `policy(actions so far)` gives {action: probability}; `beta` is its weight in Eq. 12."""
    check_switches(single_root=single_root)
    if not callable(policy):
        raise InputError(f"policy must be a function of the actions so far, not {policy!r}")
    if not (isinstance(beta, Real) and 0 <= float(beta) <= 1):
        raise InputError(f"beta must be from 0 to 1, not {beta!r}")
    if not isinstance(reading, str) or reading not in READINGS:
        raise InputError(f"reading must be one of {', '.join(READINGS)}, not {reading!r}")
    matrix = checked_matrix(scores).astype(np.float64)
    mixing = Mixing(reading, beta)
    states = StateBatch([len(matrix) - 1], single_root)  # a batch of one sentence
    with batch.ignoring_overflow():
        engine = CubicRewards([matrix], states, mixing.semiring)
    actions: list[str] = []
    while states.unfinished.size:
        with batch.ignoring_overflow():
            rewards = engine.rewards()  # [1, move]
        if rewards.max() == -np.inf:
            raise NoTreeError("no projective tree has a finite score")
        log_probabilities = _log_probabilities(policy(actions.copy()))  # [move]
        moves = mixing.predict(log_probabilities[None], rewards)  # [1]
        actions.append(ACTIONS[moves[0]])
        with batch.ignoring_overflow():
            engine.advance(states.apply(moves))
    heads = states.heads[0, 1:].tolist()
    return batch.with_scores([heads], matrix)[0]


def _log_probabilities(given: Mapping[str, float]) -> np.ndarray:
    """A policy's answer, in the order of ACTIONS."""
    try:
        probabilities = [float(given.get(action, 0)) for action in ACTIONS]
        is_valid = set(given) <= set(ACTIONS) and all(0 <= p <= 1.001 for p in probabilities)
    except (AttributeError, TypeError, ValueError):
        is_valid = False
    if not is_valid:
        raise InputError(f"the policy must map some of {', '.join(ACTIONS)} to probabilities, not {given!r}")
    # Never quite 0: the only action that leaves a tree may be one that the policy ruled out.
    return np.log(np.maximum(probabilities, np.finfo(float).tiny))
