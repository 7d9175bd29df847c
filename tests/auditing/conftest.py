import pytest

from refparse.auditing.cases import plan, shrinking
from refparse.auditing.kinds import checked_settings
from refparse.auditing.running.runner import audit
from refparse.auditing.targets.function import Function


@pytest.fixture
def audited(monkeypatch):
    """The report on a function. Up to 4 words the cases are a default audit's; then it skips ahead."""
    monkeypatch.setattr(plan, "LENGTHS", [1, 2, 3, 4])
    monkeypatch.setattr(shrinking, "MOST_TRIES", 600)

    def run(kind, function, max_length=4, **flags):
        unhurried = {"max_length": max_length, "budget": 1e9, "timeout": 1e9}
        return audit(Function(function, checked_settings(kind, unhurried | flags)))

    return run


@pytest.fixture
def passes_case():
    """Whether all the generated tests pass, with `target` if their source defines none."""

    def run(source, target=None):
        names = {"target": target}
        exec(source, names)
        tests = [value for name, value in names.items() if name.startswith("test_")]
        assert tests
        try:
            for test in tests:
                test()
        except (Exception, SystemExit):
            return False
        return True

    return run
