import pytest

from refparse.auditing.pytest_case import blank_preamble
from refparse.auditing.runner import audit
from refparse.auditing.settings import Settings
from refparse.auditing.targets import Function


@pytest.fixture
def audited():
    """The report on a function. Short sentences get the same cases as in a default audit."""

    def run(kind, function, max_length=4, **flags):
        settings = Settings(kind, max_length=max_length, **{"budget": 1e9} | flags)
        return audit(Function(function, settings), "target", blank_preamble(), settings)

    return run


@pytest.fixture
def passes_case():
    """Whether a generated pytest case passes, with `target` if its source defines none."""

    def run(source, target=None):
        names = {"target": target}
        exec(source, names)
        (test,) = (value for name, value in names.items() if name.startswith("test_"))
        try:
            test()
        except (Exception, SystemExit):
            return False
        return True

    return run
