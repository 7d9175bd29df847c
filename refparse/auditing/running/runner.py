"""An audit of a live target, from its first call to its report."""

from refparse.auditing.cases.plan import CasePlan
from refparse.auditing.kinds import kind_of
from refparse.auditing.kinds.oracle import LONGEST_WALKED, OracleKind
from refparse.auditing.report import AuditReport
from refparse.auditing.running.conventions import find_convention, find_system
from refparse.auditing.running.diagnosis import diagnose
from refparse.auditing.running.oracle_walk import OracleWalk
from refparse.auditing.running.session import Session
from refparse.auditing.targets.function import Target


def audit(target: Target) -> AuditReport:
    session = Session(kind_of(target.settings), target)
    try:
        if isinstance(session.kind, OracleKind):
            _run_oracle(session)
        else:
            session.run(CasePlan(session.kind).stages())
        return report_on(session, can_ask=True)
    finally:
        target.stop()


def _run_oracle(session: Session) -> None:
    """Short sentences are walked. That shows which actions the target allows, and so what long ones cost."""
    rule = OracleWalk(session).run()
    if rule:
        session.kind = OracleKind(session.settings, rule)
        session.run(stage for stage in CasePlan(session.kind).stages() if stage.words > LONGEST_WALKED)


def report_on(session: Session, can_ask: bool) -> AuditReport:
    """`can_ask` says whether the target can be asked further calls, to explain a failure."""
    if not session.failures:
        cases = [case for judged in session.judged for case in dict.fromkeys(judged.call.cases)]
        if cases:
            session.notes += session.kind.limits_of_a_pass(cases)
        return AuditReport(session, findings=[], convention=None)
    findings = diagnose(session, can_ask)
    if isinstance(session.kind, OracleKind):
        convention = find_system(session) if can_ask else None
    else:
        convention = find_convention(session)
    if convention and convention.explains_all:
        findings = findings[:1]
    return AuditReport(session, findings, convention)
