"""Padded batches, half precision, k best, constraints, entropy, samples and the other oracles."""

import json
import re
from functools import partial

import numpy as np
import pytest
from auditing import audit_targets as targets
from auditing.audit_faults import FAULTS

import refparse
from refparse.auditing.cases import plan
from refparse.auditing.cases.calls import AuditCase
from refparse.auditing.kinds.oracle import OracleKind
from refparse.auditing.running import case_files
from refparse.auditing.settings import Settings
from refparse.auditing.targets.function import outcome
from refparse.auditing.targets.protocol import arguments_of
from refparse.auditing.truth.systems import ANY_ROOTS, ONE_ROOT, USUAL, TransitionSystem
from refparse.auditing.truth.trees import all_trees

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::RuntimeWarning")]
SOUND = targets.sound_decoders(float)


@pytest.fixture(autouse=True)
def fewer_calls(monkeypatch, audited):
    """`tests/benchmarks/audit.py` runs the same targets in full."""
    monkeypatch.setattr(plan, "CALLS_UP_TO", {6: 120, 50: 3, 513: 1})
    monkeypatch.setattr(plan, "LENGTHS", [1, 2, 3])


def sound_twin(kind, flags):
    if kind == "oracle":
        return targets.SOUND_ORACLES[flags.get("moves", "arc-eager"), flags.get("root", "first")]
    if kind == "future-rewards":
        return partial(refparse.future_rewards, reward=flags.get("reward", "max"))
    one = partial(refparse.best_tree, projective=False) if "non_projective" in flags else SOUND[kind]
    many = lambda matrices: list(map(one, matrices))  # noqa: E731
    return targets.on_padded(many) if "padded" in flags else many if "batched" in flags else one


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_caught_shrunk_and_written_as_a_test(name, audited, passes_case):
    kind, target, flags, most_words = FAULTS[name]
    report = audited(kind, target, max(most_words, 2), **flags)
    assert report.findings[0].call.words <= most_words
    assert "--unsupported" not in report.as_text() and "--max-length" not in report.as_text()
    assert json.loads(report.as_json())["finding"]["pytest"] == report.pytest(report.findings[:1])
    assert not passes_case(report.pytest(), target)
    assert passes_case(report.pytest(), sound_twin(kind, flags))


@pytest.mark.parametrize(
    ("kind", "precision", "words"),
    [
        ("marginals", "float16", 50),
        ("marginals", "bfloat16", 50),
        ("entropy", "bfloat16", 20),
        ("future-rewards", "float16", 10),
        ("k-best", "float64", 7),
        ("constrained", "float32", 8),
    ],
)
def test_a_sound_decoder_passes(audited, kind, precision, words):
    report = audited(kind, targets.sound_decoders(precision)[kind], words, precision=precision)
    assert report.passed, report.as_text()
    assert ("All but unjudged" in report.as_text()) == (precision.endswith("16") and words > 10)


@pytest.mark.parametrize(("precision", "words"), [("float64", 10), ("bfloat16", 3)])
def test_a_sound_log_sum_reward_passes(audited, precision, words):
    target = partial(targets.rewards_by_masks, total=targets.log_sum, dtype=precision)
    report = audited("future-rewards", target, words, reward="log-sum", precision=precision)
    assert report.passed, report.as_text()


def test_a_pass_gives_the_largest_error_beside_its_tolerance(audited):
    def target(scores):
        return targets.inside(scores) + 3e-5

    report = audited("log-partition", target, 1, precision="float32")
    assert "The largest error on ordinary scores was 3e-05, with a tolerance of 0.0001." in report.as_text()
    assert json.loads(report.as_json())["largest_error"]["error"] == pytest.approx(3e-5)


def test_a_report_counts_from_1_and_names_weights(audited):
    _, cold_sampler, _, _ = FAULTS["samples too cold"]
    assert re.match(
        r"word [12] has the head [012] in", audited("sample", cold_sampler, 2).findings[0].problem.message
    )
    _, worst_first, _, _ = FAULTS["k best, worst first"]
    assert "for rank 1" in audited("k-best", worst_first, 2).as_text()
    text = audited("best-tree", lambda w: targets.eisner(-np.log(w)), 2, weights=True).as_text(
        with_pytest=False
    )
    assert "weights[head, dependent]" in text and "best weight:" in text
    assert "score" not in text


def test_a_sound_sampler_passes_and_the_false_alarm_rate_is_stated(audited):
    report = audited("sample", lambda s, n, seed: refparse.sample_trees(s, n, seed=seed), 7)
    assert report.passed and "with a chance below 1e-06" in report.as_text()


def test_the_k_best_of_all_trees_need_not_be_asked_for_too_many(audited):
    def target(scores, k):
        return (refparse.k_best_trees(scores, k, projective=False) * k)[:k]

    assert audited("k-best", target, 7, non_projective=True, unsupported=("large-k",)).passed


@pytest.mark.parametrize(
    "name", ["0 times NaN", "nothing is forbidden", "one sample repeated", "hybrid shift"]
)
def test_export_and_judge(name, tmp_path):
    kind, faulty, flags, words = FAULTS[name]
    settings, cases, answers = (
        Settings(kind, max_length=words, **flags),
        tmp_path / "cases",
        tmp_path / "answers",
    )
    case_files.export(str(cases), settings)
    for target in (faulty, sound_twin(kind, flags)):
        with answers.open("w") as file:
            for request in map(json.loads, cases.read_text().splitlines()):
                given = list(arguments_of(request).values())
                print(json.dumps({"id": request["id"]} | outcome(target, given)), file=file)
        assert case_files.judge(str(cases), str(answers), settings).passed == (target is not faulty)


def test_declared_junk_is_never_sent(audited):
    def target(scores, lengths):
        assert np.isfinite(scores).all()
        return targets.on_padded(refparse.batch.marginals)(scores, lengths)

    assert audited(
        "marginals", target, 2, padded=True, unsupported=("nan-padding", "masks", "ignored-cells")
    ).passed
    assert not audited("marginals", target, 2, padded=True, unsupported=("masks", "ignored-cells")).passed


def test_an_overflow_does_not_hide_a_wrong_tree_set(audited):
    def target(scores):
        return np.log(np.exp(np.float32(targets.inside(scores, multi_root=True))))

    first, *others = audited("log-partition", target, 2, precision="float32").findings
    assert np.abs(first.call.cases[0].values).max() < 10 and 0.3 < first.problem.error < np.inf
    assert np.inf in [each.problem.error for each in others]


def test_shrinking_keeps_the_error_large(audited):
    (finding,) = audited(
        "log-partition", lambda s: targets.inside(1.5 * s), 2, unsupported=("masks",)
    ).findings
    assert finding.problem.error >= 1


@pytest.mark.parametrize(("moves", "root"), list(targets.SOUND_ORACLES)[1:])
def test_a_sound_oracle_is_told_its_flags_and_passes_with_them(audited, moves, root):
    target = targets.SOUND_ORACLES[moves, root]
    flags = [f"--moves {moves}"] * (moves != "arc-eager") + ["--root last"] * (root == "last")
    assert audited("oracle", target).convention.add == flags
    report = audited("oracle", target, 3, moves=moves, root=root)
    assert report.passed and "the usual preconditions" in report.as_text()


@pytest.mark.parametrize(("moves", "root"), targets.SOUND_ORACLES)
@pytest.mark.parametrize("rule", [USUAL, ONE_ROOT, ANY_ROOTS])
def test_the_truth_for_long_oracle_states_is_that_of_all_the_runs(moves, root, rule):
    system, kind = (
        TransitionSystem(moves, root, rule),
        OracleKind(Settings("oracle", moves=moves, root=root), rule),
    )
    runs = list(system.all_runs(4))
    ends = [(run, state) for run, state in runs if system.is_final(state)]
    if not kind.may_end_headless:
        assert {state.heads[1:] for _, state in ends} == set(
            map(tuple, all_trees(4, rule == ONE_ROOT, True).tolist())
        )
    rng, golds = np.random.default_rng(0), all_trees(4, False, kind.may_end_headless)
    for run in (run for run, state in runs if not system.is_final(state)):
        gold, losses = rng.choice(golds), {}
        for whole, end in ends:
            if whole[: len(run)] == run and system.is_final(end):
                losses.setdefault(whole[len(run)], []).append(end.wrong_heads(gold.tolist()))
        assert kind.reference(AuditCase(gold, {"actions": run})) == {
            action: min(each) for action, each in losses.items()
        }
