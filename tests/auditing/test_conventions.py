from functools import partial

import numpy as np
import pytest
from auditing.audit_targets import eisner, inside, maximum

import refparse

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::RuntimeWarning")]
CONVENTIONS = [
    ("best-tree", partial(eisner, multi_root=True), {"multi_root": True}),
    ("best-tree", partial(refparse.best_tree, projective=False), {"non_projective": True}),
    ("best-tree", lambda s: eisner(s.T, multi_root=True), {"multi_root": True, "transposed": True}),
    ("log-partition", lambda s: np.exp(inside(s)), {"linear": True}),
    ("log-partition", lambda s: inside(np.log(s)), {"weights": True}),
    ("log-partition", partial(inside, dtype="float32"), {"precision": "float32"}),
    ("marginals", lambda s: refparse.marginals(s.T).T, {"transposed": True}),
    ("marginals", lambda s: np.log(refparse.marginals(s)), {"log_marginals": True}),
    ("future-rewards", partial(refparse.future_rewards, single_root=False), {"multi_root": True}),
    ("future-rewards", partial(refparse.future_rewards, reward="log-sum"), {"reward": "log-sum"}),
]


@pytest.mark.parametrize(
    ("kind", "target", "flags"), CONVENTIONS, ids=[str(each[::2]) for each in CONVENTIONS]
)
def test_the_flags_are_named_and_make_it_pass(audited, kind, target, flags):
    report = audited(kind, target, max_length=3)
    names = [f"--{name.replace('_', '-')} {value}".removesuffix(" True") for name, value in flags.items()]
    assert not report.passed
    assert (report.convention.add, report.convention.explains_all) == (names, True)
    assert all(f"add {name}" in report.as_text() for name in names)
    assert audited(kind, target, max_length=3, **flags).passed


def test_a_flag_too_many(audited):
    assert "drop --multi-root" in audited("best-tree", eisner, max_length=2, multi_root=True).as_text()


def test_the_best_trees_reward_is_told_from_the_log_sum(audited):
    report = audited("future-rewards", refparse.future_rewards, max_length=3, reward="log-sum")
    assert "add --reward max" in report.as_text()


def test_a_bug_is_not_called_a_convention(audited):
    assert audited("log-partition", partial(inside, total=maximum), max_length=3).convention is None


def test_a_convention_beside_a_bug_explains_only_some_answers(audited):
    report = audited("log-partition", lambda s: inside(s.clip(-50, 50), multi_root=True), max_length=2)
    assert (report.convention.add, report.convention.explains_all) == (["--multi-root"], False)


def test_a_limit_on_length_is_named(audited):
    def takes_two_words(scores):
        assert len(scores) <= 3
        return eisner(scores)

    assert "add --max-length 2" in audited("best-tree", takes_two_words, max_length=3).as_text()
