"""The parts of a report that depend on a count or a size. `test_recorded_reports` has whole ones."""

import json

import numpy as np
import pytest
from auditing.small_cases import call, level, session_of

from refparse.auditing import report, saved_tests
from refparse.auditing.cases.calls import Finding, Reply, ReplyProblem
from refparse.auditing.report import AuditReport


def report_with(*outcomes, **flags):
    """Each outcome is a call's family, its words, and the name of its problem."""
    session = session_of("best-tree", **flags)
    findings = []
    for family, words, name in outcomes:
        problem = ReplyProblem(name, "") if name else None
        session.add(call(level(words), family=family), Reply(), problem)
        session.finish_length(words)
        findings += [Finding(call(level(words)), problem)] if problem else []
    return AuditReport(session, findings, None)


@pytest.mark.parametrize(
    ("outcomes", "advice"),
    [
        ([("ties", 2, None), ("ties", 3, "crash"), ("ties", 4, "exception")], "add --max-length 2."),
        ([("ties", 2, None), ("ties", 3, "wrong-answer")], "No call of more than 2 words passed."),
        (
            [("ties", 2, None), ("ties", 2, "exception"), ("masks", 2, "exception")],
            "add --unsupported ties,masks.",
        ),
        ([("ties", 1, "exception")], "add --unsupported ties."),
        ([("ties", 1, "changed-input")], "add --unsupported unchanged-input."),
        ([("ties", 1, "exception"), ("scales", 1, "exception")], "ties (1), scales (1)."),
        ([("ties", 1, "exception"), ("ties", 1, "changed-input")], "ties (2)."),
    ],
)
def test_only_a_target_that_refuses_input_is_told_how_to_skip_it(outcomes, advice):
    assert report_with(*outcomes).as_text(with_pytest=False).endswith(advice)


def test_an_excused_exception_is_no_sign_that_a_length_works():
    found = report_with(("ties", 2, None), ("ties", 3, "exception"))
    found.session.add(call(level(3)), Reply(failure="exception"), None)
    assert "add --max-length 2." in found.as_text()


def test_a_stopped_audit_says_what_passed_and_what_would_fit_in_half_the_budget():
    found = report_with(("ties", 1, None), ("ties", 2, None), ("ties", 3, "crash"), budget=9)
    found.session.is_over_budget = True
    found.session.spent_up_to = {1: 1, 2: 4.5, 3: 4.6}
    stopped = json.loads(found.as_json())["stopped"]
    assert (stopped["passed_up_to"], stopped["flags_to_finish"][1]) == (2, "--max-length 2")


def test_a_batch_is_listed_if_no_other_is_as_large_and_as_long():
    found = report_with(batched=True)
    found.session.shapes = {(9, 2), (8, 2), (5, 1), (4, 7), (4, 6), (3, 5), (1, 8)}
    assert json.loads(found.as_json())["batches"] == [[9, 2], [4, 7], [1, 8]]


@pytest.mark.parametrize(
    ("words", "skipped"), [(512, ["sentences of more than 512 words"]), (513, []), (514, [])]
)
def test_lengths_are_skipped_only_below_the_default(words, skipped):
    assert json.loads(report_with(max_length=words).as_json())["skipped"] == skipped


def test_a_matrix_is_shown_whole_then_by_its_cells_then_not_at_all():
    def shown(nodes, cells):
        return report._labelled("scores", (np.arange(nodes**2) < cells).reshape(nodes, nodes).astype(float))

    assert shown(13, 1).count("\n") == 13
    assert shown(14, 0) == "scores:     14 by 14, all 0"
    assert shown(14, 20).endswith("[1, 4] = 1, [1, 5] = 1")
    assert shown(14, 21) == "scores:     14 by 14, too large to show"


@pytest.mark.parametrize(("characters", "is_shown"), [(5000, True), (5001, False)])
def test_a_long_test_is_not_printed(characters, is_shown):
    found = report_with(("ties", 1, "crash"))
    found.pytest = lambda: "x" * characters
    assert ("As a pytest case" in found.as_text()) == is_shown


@pytest.mark.parametrize(
    ("nodes", "cells", "start"),
    [
        (8, 0, "np.array"),
        (9, 0, "np.zeros"),
        (8, 1, "np.array"),
        (9, 10, "np.bincount"),
        (12, 17, "np.bincount"),
        (12, 18, "np.array"),
    ],
)
def test_a_saved_matrix_is_written_briefly_if_it_is_large_and_nearly_empty(nodes, cells, start):
    matrix = np.where(np.arange(nodes**2) < cells, 1.5, 0).reshape(nodes, nodes)
    source = saved_tests._literal(matrix)
    assert source.startswith(start)
    assert np.array_equal(eval(source), matrix)
