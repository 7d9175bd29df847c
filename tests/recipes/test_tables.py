import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from recipes.small_corpora import write_ctb, write_ptb

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")

SYSTEMS = ["scorer", "base", "ch", "base-global", "ch-global"]
AWKWARD = 'it\'s "a" $(error expanded) `false` $HOME; *,#%树'


def make(target, **settings):
    return subprocess.run(
        ["make", "-o", ".venv/ready", f"BIN={os.path.dirname(sys.executable)}", target, "JOBS=1"]
        + [f"{name}={value}" for name, value in settings.items()],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        encoding="utf-8",
    )


def rows(result):
    assert result.returncode == 0, result.stderr
    return {
        row[0]: row[1:] for row in map(str.split, result.stdout.splitlines()) if row and row[0] in SYSTEMS
    }


def test_ptb_runs_to_its_table_with_paths_that_stay_text(command, tmp_path):
    folder = tmp_path / AWKWARD
    source, run, vectors = write_ptb(folder / "ptb"), folder / "run", folder / "vectors"
    vectors.write_text("cook 0.5 1\nboat 1 0.5\n")
    result = make("ptb", PTB=source, RUN=run, EMBEDDINGS=vectors, EPOCHS=1)
    table = rows(result)
    assert list(table) == SYSTEMS
    assert table["scorer"][1:] == ["-", "93.05", "-"]
    assert "jackknifed" in result.stderr and "this run had none" not in result.stdout
    files = run / "data/test.conllu", run / "parsed/ch-global.conllu"
    report = json.loads(command("evaluate", *files, "--punct", "ptb", "--json").stdout)
    assert table["ch-global"] == [f"{report['uas']:.2f}", f"{report['las']:.2f}", "94.33", "93.37"]


def test_ctb_does_only_the_steps_that_remain(tmp_path):
    settings = {"CTB": write_ctb(tmp_path / "ctb"), "RUN": tmp_path / "run"}
    first = make("ctb", EPOCHS=1, **settings)
    assert rows(first)["ch-global"][2:] == ["88.89", "87.58"]
    assert "5 left out" in first.stdout and "do not have the standard counts" in first.stdout
    (tmp_path / "run/parsed/ch.conllu").unlink()
    again = make("ctb", EPOCHS=1, **settings)
    assert (rows(again), again.stderr.count("== refparse parse")) == (rows(first), 1)
    assert make("ctb", EPOCHS=2, **settings).stderr.count("== refparse parse") == len(SYSTEMS)


def test_mistakes_are_named(tmp_path):
    assert "make ptb PTB=DIR" in make("ptb").stderr
    assert "absent: No such file" in make("ptb", PTB=tmp_path / "absent").stderr
    result = make("ctb", CTB=write_ctb(tmp_path), RUN=tmp_path / "run", ENCODING="UTF-8")
    assert (result.returncode, "chtb_001.fid:2: not UTF-8" in result.stderr) == (2, True)


def table_1(result):
    assert result.returncode == 0, result.stderr
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in result.stdout.splitlines()]
    return [row for row in cells if row and row[0] != "---"]


def test_ctb_also_gives_duans_table(command, tmp_path):
    run = tmp_path / "run"
    _, *table = table_1(make("ctb", CTB=write_ctb(tmp_path / "ctb"), RUN=run, EPOCHS=1, PAPER="duan"))
    assert {row[0] for row in table} >= {"Yamada", "Nivre", "PACM", "PAPM", "n-phase", "scorer"}
    files = run / "data/test.conllu", run / "parsed/PAPM.conllu"
    report = json.loads(command("evaluate", *files, "--punct", "ctb", "--json").stdout)
    assert [cell.split()[0] for cell in table[3][1:4]] == [f"{report[m]:.2f}" for m in ("da", "ra", "cm")]
    assert table[3][5] == "84.36 / 73.70 / 32.70"


def test_duans_table_is_made_for_both_open_treebanks(small_treebank, tmp_path):
    folder = tmp_path / AWKWARD
    assert "make data downloads" in make("ungreedy", TREEBANKS=folder).stderr
    for name in ("zh_gsd", "en_ewt"):
        (folder / name).mkdir(parents=True)
        for split in ("train", "dev", "test"):
            shutil.copy(small_treebank[3], folder / name / f"{split}.conllu")
    table = table_1(make("ungreedy", TREEBANKS=folder, RUN=tmp_path / "run", EPOCHS=1))
    assert [row[0] for row in table[::9]] == ["zh_gsd test", "en_ewt test"]
