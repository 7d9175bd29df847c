import numpy as np
import pytest
from refparse.bundle.verify.truth.trees import projective_trees

from refparse.charts.semirings import MAX
from refparse.plain.zhou import printed_eq8, printed_theorem
from refparse.transitions.arc_eager import MOVES, StateBatch
from refparse.transitions.engines import PRINTED_ENGINES

WORDS = 5
TREES = [set(zip(heads, range(1, WORDS + 1))) for heads in projective_trees(WORDS, single_root=True)]
SETS = {"printed-theorem": lambda state, move: printed_theorem(state.after(move)), "printed-eq8": printed_eq8}


def by_enumeration(scores, state, sets):
    rewards = np.full(len(MOVES), -np.inf)
    legal = [move for move in MOVES if state.is_legal(move, single_root=True)]
    for move in legal:
        required, forbidden = sets(state, move)
        admitted = [tree for tree in TREES if required <= tree and not forbidden & tree]
        rewards[move] = max((sum(scores[arc] for arc in tree) for tree in admitted), default=-np.inf)
    if rewards.max() == -np.inf:
        rewards[legal] = 0
    return rewards


@pytest.mark.parametrize("engine", PRINTED_ENGINES)
def test_a_legal_move_earns_the_best_tree_that_the_printed_sets_admit(engine):
    rng = np.random.default_rng(0)
    matrices, states = list(rng.standard_normal((30, WORDS + 1, WORDS + 1))), StateBatch([WORDS] * 30, True)
    future = PRINTED_ENGINES[engine](matrices, states, MAX)
    while (rows := states.unfinished).size:
        expected = [by_enumeration(matrices[row], states.state(row), SETS[engine]) for row in rows]
        np.testing.assert_allclose(future.rewards()[rows], expected)
        moves = np.full(len(matrices), -1)
        moves[rows] = (states.legal()[rows] * rng.uniform(1, 2, (len(rows), len(MOVES)))).argmax(axis=1)
        future.advance(states.apply(moves))
