"""Each adapter, called as a function on a padded batch. An audit runs it from its source."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

import refparse
from refparse.auditing.cases.families import arcs_of
from refparse.auditing.targets import adapters

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]

SCORES = np.random.default_rng(3).normal(size=(2, 5, 5))
SURE = SCORES[0] + 50 * arcs_of([2, 4, 2, 0])


@pytest.fixture
def synjax(monkeypatch):
    """Stands in for JAX and SynJax, whose answers are arrays [tree, sentence, head, dependent]."""

    class Crf:
        def __init__(self, scores, lengths, directed, projective, single_root_edge):
            assert (
                directed
                and set(lengths) == {scores.shape[1]}
                and switches == {"jax_enable_x64", "jaxtyping_disable"}
            )
            self.scores = scores
            self.tree_set = {"projective": projective, "single_root": single_root_edge}

        def __getattr__(self, name):
            return lambda: np.array([getattr(refparse, name)(each, **self.tree_set) for each in self.scores])

        def _arcs(self, decode):
            return np.array(
                [[arcs_of(tree.heads) for tree in decode(each)] for each in self.scores]
            ).swapaxes(0, 1)

        def top_k(self, k):
            return self._arcs(lambda each: refparse.k_best_trees(each, k, **self.tree_set)), None

        def argmax(self):
            return self.top_k(1)[0][0]

        def sample(self, seed, count):
            return self._arcs(lambda each: refparse.sample_trees(each, count, seed=seed, **self.tree_set))

    switches = set()
    config = SimpleNamespace(update=lambda name, is_on: switches.add(name) if is_on else None)
    jax = SimpleNamespace(
        config=config, numpy=np, jit=lambda function: function, random=SimpleNamespace(PRNGKey=int)
    )
    monkeypatch.setitem(sys.modules, "jax", jax)
    monkeypatch.setitem(sys.modules, "jaxtyping", SimpleNamespace(config=config))
    monkeypatch.setitem(sys.modules, "synjax", SimpleNamespace(SpanningTreeCRF=Crf))
    monkeypatch.setattr(adapters, "compiled_synjax", adapters.compiled_synjax.__wrapped__)


@pytest.fixture(params=["synjax", "supar", "torch_struct"])
def answer(request):
    if request.param == "synjax":
        request.getfixturevalue("synjax")
    else:
        pytest.importorskip(request.param)

    def run(kind, scores, *more, projective=True):
        adapter = getattr(adapters, request.param)
        return np.array(adapter(kind, "float64", True, projective, scores, np.full(len(scores), 4), *more))

    return run


def test_each_kind_of_answer_comes_in_refparse_s_layout(answer):
    def ours(function, *more, **tree_set):
        return [function(each, *more, single_root=False, **tree_set) for each in SCORES]

    assert answer("log-partition", SCORES) == pytest.approx(ours(refparse.log_partition))
    assert answer("entropy", SCORES) == pytest.approx(ours(refparse.entropy))
    assert answer("marginals", SCORES) == pytest.approx(np.array(ours(refparse.marginals)))
    assert answer("best-tree", SCORES).tolist() == [tree.heads for tree in ours(refparse.best_tree)]
    k_best = [[tree.heads for tree in trees] for trees in ours(refparse.k_best_trees, 3)]
    assert answer("k-best", SCORES, 3).tolist() == k_best
    crossing = np.array(ours(refparse.marginals, projective=False))
    assert answer("marginals", SCORES, projective=False) == pytest.approx(crossing, abs=1e-3)


@pytest.mark.parametrize("answer", ["synjax", "torch_struct"], indirect=True)  # SuPar's own sampler raises
def test_samples_come_for_each_sentence_and_follow_the_seed(answer):
    assert answer("sample", SURE[None], 3, 7).tolist() == [[[2, 4, 2, 0]] * 3]
    assert answer("sample", SCORES[:1], 9, 7).tolist() != answer("sample", SCORES[:1], 9, 8).tolist()
