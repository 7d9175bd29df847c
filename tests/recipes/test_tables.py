import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import pytest
from recipes.small_corpora import write_ctb, write_ptb

from refparse.corpus.dependency_files import read_treebank
from refparse.metrics.attachment import scores_of
from refparse.metrics.punctuation import WITHOUT_PUNCT
from refparse.metrics.scorecard import attachments_of_file

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("make"), reason="needs make")]

BIN = os.path.dirname(sys.executable)
SYSTEMS = ["scorer", "base", "ch", "base-global", "ch-global"]
AWKWARD = 'it\'s "a" $(error expanded) `false` $HOME; *,#%树'


def make(target, **settings):
    return subprocess.run(
        ["make", "-s", "-o", ".venv/ready", "-o", ".venv/ready-plot", target]
        + [f"{name}={value}" for name, value in ({"BIN": BIN, "JOBS": 1} | settings).items()],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        encoding="utf-8",
    )


def table(result, heading):
    """The rows of the first table under a heading, by their first cells."""
    assert result.returncode == 0, result.stderr
    first_table = re.search(rf"### {heading}.*?^(\|.*?)\n\n", result.stdout, re.DOTALL | re.MULTILINE)[1]
    return {row[0].replace("`", ""): row[1:] for row in cells(first_table)[1:]}


def cells(text):
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()]
    return [row for row in rows if row and row[0] != "---"]


def accuracy(result):
    return {system: row[:2] for system, row in table(result, "Table 3").items()}


@pytest.fixture
def evaluate(command):
    return lambda *arguments: json.loads(command("evaluate", *arguments, "--json").stdout)


@pytest.fixture
def open_treebanks(small_treebank, tmp_path):
    for name, split in product(("zh_gsd", "en_ewt"), ("train", "dev", "test")):
        (folder := tmp_path / AWKWARD / name).mkdir(parents=True, exist_ok=True)
        shutil.copy(small_treebank[3], folder / f"{split}.conllu")
    return folder.parent


def test_ptb_runs_to_its_report_with_paths_that_stay_text(evaluate, tmp_path):
    folder = tmp_path / AWKWARD
    source, run, vectors = write_ptb(folder / "ptb"), folder / "run", folder / "vectors"
    vectors.write_text("cook 0.5 1\nboat 1 0.5\n")
    result = make("ptb", PTB=source, RUN=run, EMBEDDINGS=vectors, EPOCHS=1)
    assert list(accuracy(result)) == SYSTEMS
    assert accuracy(result)["scorer"][1] == "93.05"
    assert "jackknifed" in result.stderr and "this run had none" not in result.stdout
    assert (run / "report.md").read_text("utf-8") == result.stdout
    files = run / "data/test.conllu", run / "parsed/ch-global.conllu"
    report = evaluate(*files, "--punct", "ptb", "--compare", run / "parsed/ch.conllu")
    assert accuracy(result)["ch-global"] == ["{uas:.2f} / {las:.2f}".format(**report), "94.33 / 93.37"]
    lead = "{difference:+.2f} ({low:+.2f} to {high:+.2f})".format(**report["comparison"]["uas"])
    assert table(result, "The paper's claims")["ch-global − ch, UAS"][1:3] == ["+0.75", lead]
    by_length = [cell.split(" / ") for cell in table(result, "Table 4")["ch-global"]]
    assert [ours for ours, _ in by_length] == [f"{arcs['f1']:.2f}" for arcs in report["by_length"].values()]
    assert by_length[-1][1] == "89.62"
    longer = make("ptb", PTB=source, RUN=run, EMBEDDINGS=vectors, EPOCHS=2)
    assert "had another --epochs" in longer.stderr  # its tags would still be the brief taggers'


def test_ctb_does_only_the_steps_that_remain(tmp_path):
    settings = {"CTB": write_ctb(tmp_path / "ctb"), "RUN": tmp_path / "run"}
    first = make("ctb", EPOCHS=1, **settings)
    assert accuracy(first)["ch-global"][1] == "88.89 / 87.58"
    assert "5 left out" in first.stdout and "do not have the standard counts" in first.stdout
    (tmp_path / "run/parsed/ch.conllu").unlink()
    again = make("ctb", EPOCHS=1, **settings)
    assert (accuracy(again), again.stderr.count("== parsing")) == (accuracy(first), 1)
    longer = make("ctb", EPOCHS=2, **settings)
    assert longer.stderr.count("== parsing") == first.stderr.count("== parsing") > len(SYSTEMS)
    assert (tmp_path / "run/recipe.log").read_text("utf-8").count("== training ch-global") == 3


def test_reproduce_reports_each_open_treebank_and_each_seed(evaluate, open_treebanks, tmp_path):
    run = tmp_path / "run"
    result = make("reproduce", TREEBANKS=open_treebanks, RUN=run, EPOCHS=1, JOBS=2)
    assert re.findall("^## (.*)", result.stdout, re.MULTILINE) == ["en_ewt", "zh_gsd", "The controls"]
    assert "hu_szeged is missing" in result.stderr and "zh_gsd seed 3: == training" in result.stderr
    gold = open_treebanks / "zh_gsd/test.conllu"

    def uas_by_seed(row):
        parses = [run / f"zh_gsd/seed-{seed}/parsed/{row}.conllu" for seed in (1, 2, 3)]
        return [
            scores_of(attachments_of_file(read_treebank(gold), path, WITHOUT_PUNCT)).uas for path in parses
        ]

    controls = (run / "controls/report.md").read_text("utf-8")
    heading, *rows = cells(controls)
    pairs = [
        ("ch", "base"),
        ("ch", "wide"),
        *product(["ch-global"], ["ch", "vote", "two scorers", "current arc"]),
    ]
    for row, (system, other) in zip(rows, pairs):
        lead = (sum(uas_by_seed(system)) - sum(uas_by_seed(other.replace(" ", "-")))) / 3
        assert row[0] == f"`{system}` − `{other}`, UAS"
        assert float(row[heading.index("zh_gsd")].split()[0]) == pytest.approx(lead, abs=0.006)
    assert uas_by_seed("wide") != uas_by_seed("base")
    assert "By look-ahead, not by ensembling, against all three controls: " in controls
    assert [row[0] for row in rows[-3:]] == [f"zh_gsd, seed {seed}" for seed in (1, 2, 3)]

    (run / "zh_gsd/seed-2/parsed/vote.conllu").unlink()
    again = make("reproduce", TREEBANKS=open_treebanks, RUN=run, EPOCHS=1)
    assert again.stderr.count("== parsing") == 1 and again.stdout.endswith(controls)

    result.stdout = (run / "zh_gsd/report.md").read_text("utf-8")
    parses = [run / f"zh_gsd/seed-{seed}/parsed/ch.conllu" for seed in (1, 2, 3)]
    assert len({path.read_bytes() for path in parses}) == 3
    scores = [evaluate(gold, path, "--punct-tags", "PUNCT")["uas"] for path in parses]
    ours, *_, by_seed = table(result, "Table 3")["ch"]
    assert ours.startswith(f"{sum(scores) / 3:.2f} / ")
    assert by_seed == " / ".join(f"{uas:.2f}" for uas in scores)
    assert list(table(result, "Eq. 12")) == ["raw", "softmax", "log", "log-sum"]
    assert len({claim for claim, *_ in table(result, "The paper's claims").values()}) == 5
    if find_spec("matplotlib"):
        picture = run / "zh_gsd" / re.search(r"!\[.*\]\((.*)\)", result.stdout)[1]
        assert {"ch-global on zh_gsd", "log-sum"} <= set(ElementTree.parse(picture).getroot().itertext())
    else:
        assert "plot extra" in result.stderr and "![" not in result.stdout


def test_mistakes_are_named(tmp_path):
    assert "make ptb PTB=DIR" in make("ptb").stderr
    assert "absent: No such file" in make("ptb", PTB=tmp_path / "absent").stderr
    for target in ("ungreedy", "reproduce"):
        assert "make data downloads" in make(target, TREEBANKS=tmp_path).stderr
        assert "cannot serve several" in make(target, TREEBANKS=tmp_path, EMBEDDINGS="vectors").stderr
        assert "ENCODING is for" in make(target, TREEBANKS=tmp_path, ENCODING="UTF-8").stderr
    result = make("ctb", CTB=write_ctb(tmp_path), RUN=tmp_path / "run", ENCODING="UTF-8")
    assert (result.returncode, "chtb_001.fid:6: not UTF-8" in result.stderr) == (2, True)


def table_1(result):
    assert result.returncode == 0, result.stderr
    return cells(result.stdout)


def test_ctb_also_gives_duans_table(evaluate, tmp_path):
    run = tmp_path / "run"
    _, *table = table_1(make("ctb", CTB=write_ctb(tmp_path / "ctb"), RUN=run, EPOCHS=1, PAPER="duan"))
    assert {row[0] for row in table} >= {"Yamada", "Nivre", "PACM", "PAPM", "n-phase"}
    files = run / "data/test.conllu", run / "parsed/PAPM.conllu"
    report = evaluate(*files, "--punct", "ctb")
    assert [cell.split()[0] for cell in table[3][1:4]] == [f"{report[m]:.2f}" for m in ("da", "ra", "cm")]
    difference, _, published, ours, _ = table[6]
    assert (difference, published) == ("`PAPM` − `Yamada`, DA", "+1.54")
    papm, yamada = (float(table[row][1].split()[0]) for row in (3, 0))
    assert float(ours.split()[0]) == pytest.approx(papm - yamada, abs=0.02)


def test_duans_table_is_made_for_both_open_treebanks(open_treebanks, tmp_path):
    table = table_1(make("ungreedy", TREEBANKS=open_treebanks, RUN=tmp_path / "run", EPOCHS=1))
    assert [row[0] for row in table[::17]] == ["zh_gsd test", "en_ewt test"]
