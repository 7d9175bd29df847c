"""Faulty targets are caught and shrunk, and sound ones pass."""

from functools import partial

import numpy as np
import pytest
from auditing import audit_targets as targets
from auditing.audit_targets import eisner, goldberg_nivre, inside

import refparse
from refparse.auditing import check
from refparse.auditing.cases import plan

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::RuntimeWarning")]
FREE, BATCH = {"non_projective": True}, {"batched": True}


def masks_in_place(scores):
    np.fill_diagonal(scores, -np.inf)
    return eisner(scores)


def naive_log_sum(terms):
    return np.log(np.exp(terms).sum(axis=1, keepdims=True))


def shifted_log_sum(terms):
    return naive_log_sum(terms - targets.maximum(terms)) + targets.maximum(terms)


def best_by_epsilon(terms):
    return np.flatnonzero(terms >= terms.max() - 1e-6)[0]


def consumes_actions(gold, actions):
    costs = goldberg_nivre(gold, actions)
    actions.clear()
    return costs


def changed(oracle, change):
    return lambda *arguments: {
        action: new for action, old in oracle(*arguments).items() if (new := change(action, old)) is not None
    }


def without_padding(batch):
    pairs = zip(batch, refparse.batch.marginals(targets.padded(batch)))
    return [matrix[: len(scores), : len(scores)] for scores, matrix in pairs]


# name: (kind, target, flags, problem, the most words that the shrunk case may have)
FAULTY = {
    "greedy heads": ("best-tree", lambda s: s[:, 1:].argmax(axis=0), {}, "not-a-tree", 1),
    "heads from 0": ("best-tree", lambda s: np.array(eisner(s)) - 1, {}, "not-a-tree", 1),
    "ROOT's head too": ("best-tree", lambda s: [0, *eisner(s)], {}, "malformed", 1),
    "best starts at 0": (
        "best-tree",
        partial(eisner, total=lambda t: targets.maximum(t).clip(0)),
        {},
        None,
        3,
    ),
    "-1e9 for -inf": ("best-tree", partial(eisner, zero=-1e9), {}, "wrong-answer", 3),
    "0 means no arc": ("best-tree", lambda s: eisner(np.where(s, s, -np.inf)), {}, "wrong-answer", 3),
    "masks become 0": ("best-tree", lambda s: eisner(np.nan_to_num(s, neginf=0)), {}, "wrong-answer", 2),
    "masks become -1e9": (
        "best-tree",
        lambda s: eisner(np.nan_to_num(s, neginf=-1e9)),
        {},
        "wrong-answer",
        2,
    ),
    "compares with 1e-6": ("best-tree", partial(eisner, pick=best_by_epsilon), {}, "wrong-answer", 3),
    "secretly float32": ("best-tree", partial(eisner, dtype=np.float32), {}, "wrong-answer", 2),
    "changes its input": ("best-tree", masks_in_place, {}, "changed-input", 1),
    "one tree is missing": (
        "best-tree",
        lambda s: [2, 0, 2, 3] if (heads := eisner(s)) == [2, 0, 4, 2] else heads,
        {},
        "wrong-answer",
        4,
    ),
    "no long left arcs": (
        "best-tree",
        partial(eisner, bug="no long left arcs"),
        {"max_length": 12},
        None,
        10,
    ),
    "best root arc first": ("best-tree", targets.best_root_arc_first, FREE, None, 3),
    "a tree where none is": ("best-tree", eisner, {"strict_no_tree": True}, "no-tree", 1),
    "batch comes back sorted": (
        "best-tree",
        lambda b: [eisner(s) for s in sorted(b, key=len)],
        BATCH,
        None,
        2,
    ),
    "batch stops at 32": ("best-tree", lambda b: [eisner(s) for s in b[:32]], BATCH, "malformed", 2),
    "max for sum": ("log-partition", partial(inside, total=targets.maximum), {}, "wrong-answer", 2),
    "exp overflows": ("log-partition", partial(inside, total=naive_log_sum), {}, "wrong-answer", 2),
    "-inf minus -inf": ("log-partition", partial(inside, total=shifted_log_sum), {}, "wrong-answer", 2),
    "clips scores": ("log-partition", lambda s: inside(s.clip(-1e4, 1e4)), {}, "wrong-answer", 1),
    "library determinant": ("log-partition", lambda s: targets.determinant(s)[0], FREE, None, 3),
    "reads padding": ("log-partition", lambda b: list(map(inside, targets.padded(b))), BATCH, None, 2),
    "smoothed weights": ("marginals", lambda s: targets.determinant(s, smoothing=1e-6)[1], FREE, None, 2),
    "local softmax": ("marginals", lambda s: np.exp(s) / np.exp(s).sum(axis=0), {}, "wrong-answer", 1),
    "rounds to 5 places": ("marginals", lambda s: refparse.marginals(s).round(5), {}, "wrong-answer", 2),
    "NaN at masked arcs": ("marginals", lambda s: refparse.marginals(s) + 0 * s, {}, "wrong-answer", 2),
    "padding takes mass": ("marginals", without_padding, BATCH, "wrong-answer", 2),
    "Theorem 1 as printed": (
        "future-rewards",
        partial(targets.rewards_by_masks, bug="popped words stay"),
        {},
        "wrong-answer",
        3,
    ),
    "forgets built arcs": ("future-rewards", targets.rewards_without_built_arcs, {}, "wrong-answer", 2),
    "-1e30 for none": (
        "future-rewards",
        changed(refparse.future_rewards, lambda _, r: max(r, -1e30)),
        {},
        None,
        1,
    ),
    "drops a key": (
        "future-rewards",
        changed(refparse.future_rewards, lambda _, r: r if r > -np.inf else None),
        {},
        "malformed",
        1,
    ),
    "table under a tree constraint": ("oracle", targets.table_with_tree_constraint, {}, None, 3),
    "table on crossing gold arcs": ("oracle", goldberg_nivre, FREE, None, 4),
    "free reduce": ("oracle", partial(goldberg_nivre, bug="free reduce"), {}, "false-optimal", 2),
    "counts attached words": ("oracle", partial(goldberg_nivre, bug="counts twice"), {}, None, 3),
    "prefers one optimum": (
        "oracle",
        changed(goldberg_nivre, lambda a, c: c + (a == "shift") / 2),
        {},
        None,
        3,
    ),
    "hides costly actions": (
        "oracle",
        changed(goldberg_nivre, lambda _, c: None if c else 0),
        {},
        "legality",
        2,
    ),
    "never left-arc": (
        "oracle",
        changed(goldberg_nivre, lambda a, c: None if a == "left-arc" else c),
        {},
        None,
        2,
    ),
    "reduces ROOT": ("oracle", lambda g, a: {"reduce": 1} | goldberg_nivre(g, a), {}, "legality", 1),
    "empties the actions": ("oracle", consumes_actions, {}, "changed-input", 2),
    "sees six stack words": (
        "oracle",
        partial(goldberg_nivre, bug="sees six stack words"),
        {"max_length": 10},
        None,
        8,
    ),
}
REFERENCES = {
    "best-tree": refparse.best_tree,
    "log-partition": refparse.log_partition,
    "marginals": refparse.marginals,
}


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_caught_shrunk_and_written_as_a_test(name, audited, passes_case):
    kind, target, flags, problem, most_words = FAULTY[name]
    report = audited(kind, target, **{"max_length": min(max(most_words, 2), 4)} | flags)
    assert not report.passed
    assert problem in (None, report.findings[0].problem.name)
    assert report.findings[0].call.words <= most_words
    assert "refparse" not in report.pytest()
    assert not passes_case(report.pytest(), target)
    if kind in REFERENCES:
        one = partial(REFERENCES[kind], projective="non_projective" not in flags)
        assert passes_case(
            report.pytest(), (lambda batch: list(map(one, batch))) if "batched" in flags else one
        )
    elif kind == "future-rewards":
        assert passes_case(report.pytest(), refparse.future_rewards)
    elif name not in ("table under a tree constraint", "table on crossing gold arcs"):
        assert passes_case(report.pytest(), goldberg_nivre)


HALF, SINGLE = {"precision": "float16"}, {"precision": "float32"}
SOUND = {
    "first of a tie": ("best-tree", eisner, {"max_length": 8}),
    "last of a tie": ("best-tree", partial(eisner, pick=targets.last_best), {}),
    "any of a tie, in float16": ("best-tree", partial(eisner, pick=targets.any_best, dtype="float16"), HALF),
    "several roots": ("best-tree", partial(eisner, multi_root=True), {"multi_root": True}),
    "brute force": ("best-tree", targets.brute_force, FREE),
    "strict": ("best-tree", refparse.best_tree, {"strict_no_tree": True}),
    "float32 batches": (
        "best-tree",
        lambda batch: refparse.batch.best_trees([scores.astype("float32") for scores in batch]),
        BATCH | SINGLE | {"max_length": 8},
    ),
    "float16 sums": ("log-partition", partial(inside, dtype="float16"), HALF | {"max_length": 12}),
    "float32 sums": ("log-partition", partial(inside, dtype="float32"), SINGLE | {"strict_no_tree": True}),
    "-1e30 for -inf": ("log-partition", partial(inside, zero=-1e30), {}),
    "float32 determinant": (
        "marginals",
        lambda scores: targets.determinant(scores, np.float32)[1],
        FREE | SINGLE | {"unsupported": ("scales",), "max_length": 33},
    ),
    "masked charts": ("future-rewards", targets.rewards_by_masks, {"strict_no_tree": True}),
    "Goldberg and Nivre": ("oracle", goldberg_nivre, {"max_length": 7}),
    "a rule of its own": ("oracle", targets.oracle_by_search, FREE | {"max_length": 3}),
    "by future rewards": ("oracle", targets.oracle_by_rewards, {"max_length": 3}),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_target_passes(name, audited, monkeypatch):
    monkeypatch.setattr(plan, "CALLS_UP_TO", {33: 90})
    kind, target, flags = SOUND[name]
    report = audited(kind, target, **flags)
    assert report.passed, report.as_text()
    assert report.session.longest == flags.get("max_length", 4)


def test_a_failure_shrinks_to_small_integers(audited):
    (case,) = (
        audited("log-partition", partial(inside, total=naive_log_sum), max_length=2).findings[0].call.cases
    )
    assert (case.values == case.values.round()).all()
    assert np.count_nonzero(case.values) <= 2


def test_declared_behaviour_is_skipped_and_reported(audited):
    report = audited("best-tree", masks_in_place, max_length=2, unsupported=("unchanged-input", "masks"))
    assert report.passed
    assert "Skipped, as declared: masks, no-tree, unchanged-input" in report.as_text()
    assert "masks" not in report.session.cases


@pytest.mark.parametrize(
    ("behaviour", "is_met"),
    [
        (
            "ties",
            lambda batch: any(
                len(s) == 3 and s[0, 1] + s[1, 2] == s[0, 2] + s[2, 1] > -np.inf for s in batch
            ),
        ),
        ("masks", lambda batch: any(np.isinf(s[0, 1:]).any() for s in batch)),
        ("no-tree", lambda batch: min(map(inside, batch)) == -np.inf),
        ("ignored-cells", lambda batch: any(np.isfinite(s.diagonal()).any() for s in batch)),
        ("mixed-lengths", lambda batch: len(set(map(len, batch))) > 1),
    ],
)
def test_an_unsupported_behaviour_is_never_met(audited, behaviour, is_met):
    for unsupported in [(), (behaviour,)]:
        met = []

        def target(batch, met=met):
            met.append(is_met(batch))
            return refparse.batch.best_trees(batch)

        audited("best-tree", target, max_length=2, batched=True, unsupported=unsupported)
        assert any(met) == (not unsupported)


def test_an_answer_that_depends_on_an_earlier_call(audited):
    seen = []

    def fails_on_an_immediate_repeat(scores):
        seen.append(scores)
        is_repeat = len(seen) > 1 and np.ptp(scores) > 0 and np.array_equal(*seen[-2:])
        return inside(scores) + is_repeat

    assert not audited("log-partition", fails_on_an_immediate_repeat, max_length=2).passed


def test_a_cache_that_reads_only_the_edges_of_the_matrix(audited):
    cache = {}

    def cached(scores):
        return cache.setdefault((scores.shape, scores[0].tobytes(), scores[-1].tobytes()), inside(scores))

    report = audited("log-partition", cached, max_length=4)
    assert report.session.failures["repeats"]


def test_a_rare_wrong_answer_is_reported_as_such(audited):
    calls = iter(range(10**6))
    report = audited("log-partition", lambda scores: inside(scores) + (next(calls) == 2), max_length=1)
    assert "differ between calls" in report.findings[0].problem.message


def test_the_seed_picks_the_cases(audited):
    runs = [audited("best-tree", eisner, max_length=1, seed=seed).session.judged for seed in (0, 0, 1)]
    first, again, other = ([record.call.key for record in records] for records in runs)
    assert first == again != other


def test_check_raises_with_the_shrunk_case():
    check("best-tree", eisner, max_length=2, unsupported=["ties"])
    with pytest.raises(AssertionError, match=r"(?s)ROOT has 2 children.*best heads.*--multi-root"):
        check("best-tree", partial(eisner, multi_root=True), max_length=2)
    with pytest.raises(refparse.InputError, match="not one of"):
        check("best_tree", eisner)
