import json

import pytest

from refparse.auditing.cases import plan, shrinking
from refparse.auditing.kinds import checked_settings
from refparse.auditing.running.runner import audit
from refparse.auditing.targets.function import Function
from refparse.auditing.traces.audit import audit_trace
from refparse.bundle import DATA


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


@pytest.fixture(scope="session")
def short_trees(tmp_path_factory):
    """A treebank of three sentences of the sample, each of 5 to 8 words."""
    blocks = (DATA / "sample/dev.conllu").read_text("utf-8").split("\n\n")
    short = [block for block in blocks if "\n5\t" in block and "\n9\t" not in block]
    path = tmp_path_factory.mktemp("short") / "trees.conllu"
    path.write_text("".join(block + "\n\n" for block in short[:3]), "utf-8")
    return path


@pytest.fixture
def judged(sample_model, tmp_path):
    """The report on a trace with these lines."""

    def run(lines, precision="float32", tolerance=None):
        (tmp_path / "trace").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return audit_trace(str(tmp_path / "trace"), sample_model, precision, tolerance)

    return run
