"""An audit from start to end: the calls, then the diagnosis."""

from refparse.auditing.cases import Target
from refparse.auditing.conventions import find_convention
from refparse.auditing.diagnosis import diagnose
from refparse.auditing.kinds import kind_of
from refparse.auditing.kinds.oracle import Oracle
from refparse.auditing.oracle_walk import Walk
from refparse.auditing.plan import EACH_STATE, Plan
from refparse.auditing.pytest_case import pytest_source
from refparse.auditing.report import Report
from refparse.auditing.session import Session
from refparse.auditing.settings import Settings


def audit(target: Target, name: str, preamble: str, settings: Settings) -> Report:
    """`preamble` is the source that gives the pytest case its `target`."""
    session = Session(kind_of(settings), target)
    try:
        if settings.kind != "oracle":
            _run_plan(session)
        elif (rule := Walk(session).run()) and not session.findings:
            session.kind = Oracle(settings, rule)
            _run_plan(session)
        report = report_on(session, name)
        # What a walk finds is as short as can be, and cannot be judged apart from the walk.
        if report.finding and not (settings.kind == "oracle" and report.finding.call.family == EACH_STATE):
            report.finding = diagnose(session, report.finding)
    finally:
        target.stop()
    return with_pytest(report, preamble)


def report_on(session: Session, name: str) -> Report:
    report, settings = Report(name, session), session.kind.settings
    if session.findings:
        report.finding = next(iter(session.findings.values()))
        report.convention = None if settings.kind == "oracle" else find_convention(settings, session.records)
    return report


def with_pytest(report: Report, preamble: str) -> Report:
    if report.finding:
        report.pytest = pytest_source(report.finding, report.session.kind, preamble)
    return report


def _run_plan(session: Session) -> None:
    plan = Plan(session.kind)
    session.run(plan.stages(), len(plan.lengths) + 1)
