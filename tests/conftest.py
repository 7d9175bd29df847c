import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

TOP = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared():
    """The folder that holds `treebanks/` and `conllu-cases/`."""
    if not os.environ.get("REFPARSE_SHARED"):
        pytest.skip("REFPARSE_SHARED is not set")
    return Path(os.environ["REFPARSE_SHARED"])


@pytest.fixture(scope="session")
def command():
    """Runs `python -m refparse ARGUMENTS` as a user would."""

    def run(*arguments, stdin=None, **environment):
        return subprocess.run(
            [sys.executable, "-m", "refparse", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"PYTHONPATH": str(TOP)} | environment,
        )

    return run
