"""Runs the manual's examples as they are printed, with the embedded sample standing in for each treebank."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

TOP = Path(__file__).parents[2]
# The other pages' commands need a compiler, a peer or a licensed corpus, and have tests of their own.
PAGES = [
    "README.md",
    *(
        f"docs/{name}.md"
        for name in ("parsing", "explain", "evaluation", "treebanks", "training", "models", "ungreedy")
    ),
]
PAGES += ["docs/guide-checking.md", "docs/verification.md", "docs/raw-text.md"]


@pytest.fixture(autouse=True)
def users_folder(tmp_path, small_treebank, monkeypatch):
    _, _, _, trees = small_treebank
    for folder in (tmp_path, tmp_path / "treebanks" / "en_ewt"):
        folder.mkdir(parents=True, exist_ok=True)
        for split in ("train", "dev", "test"):
            shutil.copy(trees, folder / f"{split}.conllu")
    (tmp_path / "my_decoder.py").write_text("from refparse import best_tree as decode\n")
    monkeypatch.chdir(tmp_path)


def examples(page):
    """Each command, and the output shown under it if it follows a `$`."""
    for block in re.findall(r"^```\n(.*?)^```", (TOP / page).read_text("utf-8"), re.MULTILINE | re.DOTALL):
        if block.startswith("$ "):
            yield from (
                example.split("\n", 1) for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
            )
        else:
            yield from (
                (line, "...") for line in block.splitlines() if re.match(r"(echo .*\| )?refparse ", line)
            )


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_run(page):
    # Brief training and short audits keep this quick.
    shell_function = f"""refparse() {{
        case $1 in train) set -- "$@" --epochs 1 --jobs 1;; audit) set -- "$@" --max-length 4;; esac
        "{sys.executable}" -m refparse "$@"
    }}"""
    commands = list(examples(page))
    assert commands
    for command, shown in commands:
        result = subprocess.run(
            ["bash", "-c", f"{shell_function}; {command}"],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"PYTHONPATH": str(TOP)},
        )
        assert result.returncode == 0, (command, result.stderr)
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, result.stdout, flags), (command, result.stdout)


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/tutorial.md"])
def test_the_python_runs(page):
    failed, attempted = doctest.testfile(str(TOP / page), module_relative=False, encoding="utf-8")
    assert attempted and not failed


@pytest.mark.parametrize("package", ["refparse", "conllu", "spacy"])
def test_the_python_for_raw_text_runs(package):
    """The page's first block of Python, and then the one that imports this package."""
    pytest.importorskip(package)
    page = (TOP / "docs" / "raw-text.md").read_text("utf-8")
    first, *others = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    source = first + "".join(block for block in others if f"import {package}" in block)
    assert f"import {package}" in source
    test = doctest.DocTestParser().get_doctest(source, {}, package, None, 0)
    assert not doctest.DocTestRunner().run(test).failed


@pytest.mark.parametrize("page", [*TOP.glob("*.md"), *TOP.glob("docs/*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
