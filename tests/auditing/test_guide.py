"""Follows docs/guide-auditing.md: saves each file that it shows, and runs each command after a `$`."""

import doctest
import os
import re
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow
DECODER, PORT = "Check a decoder", "Check a port of a model"


@pytest.mark.parametrize("heading", [DECODER, PORT])
def test_the_guide(heading, tmp_path, pytestconfig, request):
    top = pytestconfig.rootpath
    if heading == PORT:  # the guide's own training and sentences would take longer
        pytest.importorskip("torch")
        (tmp_path / "model").symlink_to(request.getfixturevalue("sample_model"))
        (tmp_path / "few.conllu").symlink_to(request.getfixturevalue("short_trees"))
        (tmp_path / "docs").symlink_to(top / "docs")
    page = (top / "docs/guide-auditing.md").read_text("utf-8")
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    programs = f"""python() {{ "{sys.executable}" "$@"; }}
        refparse() {{ python -m refparse "$@"; }}
        pytest() {{ python -m pytest "$@"; }}"""
    environment = os.environ | {"PYTHONPATH": str(top), "PYTHONDONTWRITEBYTECODE": "1", "PYTEST_ADDOPTS": ""}

    commands = 0
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", section, re.MULTILINE | re.DOTALL):
        if language == "python":
            (tmp_path / block.split()[1]).write_text(block)
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, shown = example.split("\n", 1)
            script = ["bash", "-c", f"{programs}; {command}"]
            result = subprocess.run(script, capture_output=True, text=True, cwd=tmp_path, env=environment)
            assert result.returncode == (1 if shown.startswith("FAIL") else 0), (command, result.stderr)
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(shown, result.stdout, flags), (command, result.stdout)
            commands += 1
    assert commands > 3
