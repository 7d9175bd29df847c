"""An audit's cases, and their tolerances, change only when somebody means them to."""

import json
import re
import zlib

import numpy as np
import pytest
from auditing.audit_faults import FAULTS
from recorded.compare import expect_recorded

from refparse.auditing.cases import plan, shrinking
from refparse.auditing.cases.families import MatrixMaker
from refparse.auditing.kinds import checked_settings, kind_of
from refparse.auditing.running.oracle_walk import every_call

AUDITS = [
    ("best-tree", {"precision": "float32"}),
    ("best-tree", {"non_projective": True, "multi_root": True, "padded": True, "precision": "float16"}),
    ("log-partition", {"precision": "bfloat16", "batched": True}),
    ("log-partition", {"weights": True, "linear": True}),
    ("marginals", {"precision": "float32"}),
    ("best-tree", {"unsupported": ("ties", "masks"), "transposed": True}),
    ("entropy", {}),
    ("k-best", {}),
    ("constrained", {}),
    ("sample", {}),
    ("future-rewards", {}),
    ("future-rewards", {"multi_root": True, "reward": "log-sum"}),
]


def checksum(arrays):
    """It feels every number and its place, but not the last digits, which may depend on the machine."""
    numbers = np.concatenate([np.ravel(each) for each in arrays]).astype(float)
    bounded = np.arcsinh(np.nan_to_num(numbers, nan=7, posinf=1e40, neginf=-1e40))
    return float(bounded @ (2 + np.sin(np.arange(len(bounded)))))


def summary(calls, settings):
    arrays = []
    others = []
    for call in calls:
        others.append(call.family)
        for value in call.arguments(settings).values():
            for part in value if settings.batched else [value]:
                (arrays if isinstance(part, np.ndarray) else others).append(part)
    other_arguments = zlib.crc32(json.dumps(others).encode())
    return {"calls": len(calls), "scores": checksum([[0], *arrays]), "the rest": f"{other_arguments:08x}"}


def name_of(kind, flags):
    return " ".join([kind, *(f"{flag}={value}" for flag, value in flags.items())])


@pytest.mark.parametrize(("name", "flags"), AUDITS, ids=[name_of(*audit) for audit in AUDITS])
def test_each_kind_s_cases_and_tolerances(monkeypatch, name, flags):
    monkeypatch.setattr(plan, "LENGTHS", [1, 3, 7])
    monkeypatch.setattr(plan, "CALLS_UP_TO", {20: 40})
    kind = kind_of(checked_settings(name, flags | {"max_length": 19}))
    calls = [call for stage in plan.CasePlan(kind).stages() for call in stage.calls]
    tolerances = [kind.exported(call.cases[0])[1] for call in calls[::5]]
    logarithms = np.log(np.array(tolerances, float) + 1e-30)
    found = summary(calls, kind.settings) | {"tolerances": checksum([logarithms])}
    expect_recorded("audit-cases", name_of(name, flags), found, rel=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize("flags", [{}, {"padded": True}], ids=str)
def test_the_whole_plan(flags):
    kind = kind_of(checked_settings("best-tree", flags))
    kind.admits = lambda case: True  # which would decode each case
    calls = [call for stage in plan.CasePlan(kind).stages() for call in stage.calls]
    expect_recorded("audit-cases", name_of("whole plan", flags), summary(calls, kind.settings), rel=1e-10)


@pytest.mark.parametrize(
    "flags", [{}, {"moves": "arc-hybrid", "root": "last"}, {"moves": "arc-standard"}], ids=str
)
def test_the_oracle_s_cases(monkeypatch, flags):
    monkeypatch.setattr(plan, "LENGTHS", [1, 3, 7])
    settings = checked_settings("oracle", flags | {"max_length": 12})
    expect_recorded("audit-cases", name_of("oracle", flags), summary(list(every_call(settings)), settings))


@pytest.mark.parametrize("name", ["best-tree", "k-best", "constrained", "future-rewards", "oracle"])
def test_the_simpler_cases_that_shrinking_tries(name):
    kind = kind_of(checked_settings(name, {}))
    rng = np.random.default_rng(0)
    cases = [kind.drawn(rng, MatrixMaker.gaussian, words) for words in (2, 5, 9)]
    simpler = [each for case in cases for each in shrinking._simpler_cases(case, kind)]
    extras = zlib.crc32(json.dumps([case.extras for case in simpler]).encode())
    found = {"cases": len(simpler), "values": checksum([case.values for case in simpler]), "extras": extras}
    expect_recorded("audit-cases", f"shrinking {name}", found, rel=1e-8)


FIRST_FAULT_OF_KIND = {kind: name for name, (kind, *_) in reversed(FAULTS.items())}


@pytest.mark.parametrize("kind", ["best-tree", "constrained", "entropy", "k-best", "oracle"])
def test_the_report_on_a_fault(audited, kind):
    _, target, flags, most_words = FAULTS[FIRST_FAULT_OF_KIND[kind]]
    report = audited(kind, target, max(most_words, 2), **flags)
    text = re.sub(r"\d\.\d{7,}", lambda number: f"{float(number[0]):.4f}", report.as_text())
    expect_recorded("audit-reports", kind, {"text": text.splitlines()})
