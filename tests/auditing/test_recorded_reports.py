"""Whole reports, as text, as JSON and as saved tests, on findings that are made by hand."""

import json
from math import inf

import pytest
from auditing.small_cases import NO_TREE, ONE_WORD, TWO_WORDS, call, case, gold, level, session_of
from recorded.compare import expect_recorded, expect_recorded_text

from refparse.auditing.cases.calls import Finding, Reply
from refparse.auditing.cases.plan import Stage
from refparse.auditing.gradients import ComparedArray, GradientReport
from refparse.auditing.report import AuditReport
from refparse.auditing.running.conventions import Convention

RAISED = Reply(failure="exception", detail="KeyError: \x1b", printed=" a last word\n")
FAULTS = {
    "a batch of four": (
        "best-tree",
        {"padded": True, "multi_root": True, "non_projective": True},
        call(*[case(ONE_WORD)] * 3, case(TWO_WORDS), padding=-1000.0),
        Reply([[0, 0]] * 4),
    ),
    "a batch of five": (
        "log-partition",
        {"batched": True, "weights": True, "transposed": True, "linear": True},
        call(*(level(1, weight) for weight in (2, 1, 1, 1, 1))),
        Reply([1.0] * 5),
    ),
    "an exception in a batch": ("entropy", {"batched": True}, call(level(1), level(1, 1)), RAISED),
    "marginals": (
        "marginals",
        {"padded": True, "transposed": True, "log_marginals": True},
        call(case(ONE_WORD)),
        Reply([[[0, 0], [-inf, 0]]]),
    ),
    "constraints": (
        "constrained",
        {"weights": True, "transposed": True},
        call(level(2, 1, required=[(0, 1)], forbidden=[])),
        Reply([2, 0]),
    ),
    "no tree": (
        "constrained",
        {"strict_no_tree": True},
        call(case(NO_TREE, required=[], forbidden=[])),
        Reply([2, 0]),
    ),
    "a crash with no tree": ("best-tree", {}, call(case(NO_TREE)), Reply(failure="crash", detail="no reply")),
    "a changed input": ("k-best", {}, call(case(ONE_WORD, k=1)), Reply([[0]], changed_input=True)),
    "rewards": ("future-rewards", {}, call(case(TWO_WORDS, actions=["shift"])), Reply({})),
    "an oracle": ("oracle", {}, call(gold([2, 0])), Reply({"shift": 1, "right-arc": 0})),
    "a sample": ("sample", {}, call(case(ONE_WORD, count=1, seed=0)), Reply([])),
}


def report_of(name, flags, given, reply):
    session = session_of(name, lambda call: reply, **flags)
    session.run([Stage(given.words, [given])])
    findings = [Finding(each.call, each.problem) for each in session.judged if each.problem]
    return AuditReport(session, findings, None)


def expect_both_forms(key, report):
    fields = json.loads(report.as_json())
    for finding in [fields.get("finding"), *fields.get("findings", [])]:
        if finding:
            del finding["pytest"]  # which the text shows
    lines = [f"{name}: {json.dumps(value)}" for name, value in fields.items()]
    expect_recorded("audit-reports", key, {"text": report.as_text().split("\n"), "json": lines})


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault(fault):
    expect_recorded_text("audit-reports", fault, report_of(*FAULTS[fault]).as_text())


def test_a_pass():
    flags = {"precision": "float32", "unsupported": ["masks"], "max_length": 9}
    expect_both_forms("a pass", report_of("log-partition", flags, call(case(ONE_WORD)), Reply(3.00002)))


@pytest.mark.parametrize("detail", ["no reply", "no reply; does it flush?"])
def test_a_hang(detail):
    report = report_of("log-partition", {}, call(case(ONE_WORD)), Reply(failure="timeout", detail=detail))
    expect_both_forms(f"a hang: {detail}", report)


def test_two_faults_a_convention_and_a_spent_budget():
    report = report_of("log-partition", {}, call(case(ONE_WORD)), Reply(0.0))
    (finding,) = report.findings
    report.findings = [finding._replace(earlier=(call(level(1)),)), finding._replace(repeatable=False)]
    report.convention = Convention(["--linear"], ["--weights"], "returns Z", explains_all=False)
    report.session.is_over_budget = True
    report.session.kind.is_close(level(1), 0, 1)
    expect_both_forms("two faults", report)


@pytest.mark.parametrize("loss_error", [0.5, 0.75])
def test_a_report_on_gradients(loss_error):
    loss = ComparedArray("ch/loss", loss_error, 0.5, [], 1 + loss_error, 1)
    matrix = ComparedArray("ch/tags", loss_error - 0.5, 0.125, [2, 1], loss_error - 0.5, 0)
    differs = loss_error > 0.5
    report = GradientReport("port.npz", 3, [loss, matrix], ["scorer"] if differs else [], 2 if differs else 0)
    expect_both_forms(f"gradients with an error of {loss_error}", report)
