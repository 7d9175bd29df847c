"""An audit's cases, and their tolerances, change only when somebody means them to."""

import json
import zlib

import numpy as np
import pytest
from recorded.compare import expect_recorded

from refparse.auditing.cases import plan
from refparse.auditing.kinds import checked_settings, kind_of
from refparse.auditing.running.oracle_walk import every_call

AUDITS = [
    ("best-tree", {"precision": "float32"}),
    ("best-tree", {"non_projective": True, "multi_root": True, "padded": True, "precision": "float16"}),
    ("log-partition", {"precision": "bfloat16", "batched": True}),
    ("log-partition", {"weights": True, "linear": True}),
    ("marginals", {"precision": "float32"}),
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
