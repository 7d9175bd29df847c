"""What each recipe runs, where, and in what order, with stand-ins for the training and the reports."""

import argparse
import logging
from pathlib import Path
from types import SimpleNamespace

import pytest
from recipes.small_corpora import write_ctb

from refparse import InputError
from refparse.recipes import experiment, reproduce, side_by_side, table_1
from refparse.recipes.experiment import Experiment
from refparse.recipes.markdown import markdown_table, publish
from refparse.recipes.settings import RecipeSettings, check_treebanks
from refparse.runtime.errors import log


def treebank(folder):
    Path(folder).mkdir(parents=True)
    for split in ("train", "dev", "test"):
        Path(folder, f"{split}.conllu").touch()
    return Path(folder)


def options(**given):
    return argparse.Namespace(**RecipeSettings()._asdict() | given)


@pytest.fixture(autouse=True)
def done(tmp_path, monkeypatch):
    """By kind, the steps that were taken."""
    monkeypatch.chdir(tmp_path)
    steps = SimpleNamespace(trained=[], paired=[], published=[])

    def train_model(train, dev, model, **options):
        steps.trained.append((model.as_posix(), options))

    def report(name, seeds, paper, rule):
        return SimpleNamespace(lines=lambda notes, folder: (paper.name, len(notes), folder.as_posix()))

    monkeypatch.setattr(experiment, "train_model", train_model)
    monkeypatch.setattr(Experiment, "parse", lambda self, requests: None)
    monkeypatch.setattr(reproduce, "requests_of_rows", lambda experiment: {})
    monkeypatch.setattr(reproduce, "run_wide", lambda experiment: None)
    monkeypatch.setattr(
        reproduce, "run_ensembles", lambda own, other: steps.paired.append((own.seed, other.seed))
    )
    monkeypatch.setattr(reproduce, "TreebankReport", report)
    monkeypatch.setattr(reproduce, "controls_report", list)
    monkeypatch.setattr(table_1, "_report", lambda experiment, name, rule: (name, experiment.data.name))
    for recipe in (reproduce, table_1):
        monkeypatch.setattr(
            recipe, "publish", lambda lines, to: steps.published.append((lines, to.as_posix()))
        )
    return steps


def test_each_open_treebank_that_is_there_gets_three_seeds_on_one_core_each(done, caplog, monkeypatch):
    monkeypatch.setattr(reproduce, "side_by_side", lambda runs, jobs: [run() for run in runs.values()])
    treebank("treebanks/zh_gsd")
    reproduce._run(options(corpus="open", jobs=4))
    run = "runs/reproduce/zh_gsd"
    assert [(model, given["seed"], given["jobs"]) for model, given in done.trained[::2]] == [
        (f"{run}/seed-{seed}/model", seed, 1) for seed in (1, 2, 3)
    ]
    assert done.paired == [(1, 2), (2, 3), (3, 1)]
    assert done.published == [(("ctb", 1, run), run), (["zh_gsd"], "runs/reproduce/controls")]
    assert [message.split()[1] for message in caplog.messages if "is missing" in message] == [
        "treebanks/en_ewt",
        "treebanks/hu_szeged",
    ]


def test_with_no_open_treebank_the_recipe_says_how_to_get_them():
    with pytest.raises(InputError, match="make data downloads"):
        reproduce._run(options(corpus="open"))


def test_ctb_is_converted_and_trained_as_in_the_paper_and_its_report_notes_odd_counts(done):
    reproduce._run(options(corpus="ctb", source=write_ctb(Path("ldc"))))
    usual = {
        "tags": "gold",
        "punct": "ctb",
        "embeddings": None,
        "epochs": None,
        "seed": 1,
        "jobs": 1,
        "resume": True,
    }
    assert done.trained == [
        ("runs/ctb/model", usual | {"system": name}) for name in ("base-global", "ch-global")
    ]
    assert done.published == [(("ctb", 3, "runs/ctb"), "runs/ctb")]
    assert Path("runs/ctb/data/test.conllu").is_file()


def test_duan_s_table_is_made_on_ctb_or_on_each_folder(done):
    table_1._run(options(treebanks=["ctb"], source=write_ctb(Path("ldc"))))
    table_1._run(options(treebanks=[treebank("a"), treebank("z")]))
    assert [given["punct"] for _, given in done.trained[::2]] == ["ctb", "keep", "keep"]
    assert done.published == [
        (("CTB", "data"), "runs/ctb-duan"),
        (("a", "a"), "runs/ungreedy/a"),
        (("z", "z"), "runs/ungreedy/z"),
    ]


def test_vectors_serve_only_one_treebank():
    folders = [treebank("a"), treebank("b")]
    check_treebanks(folders, RecipeSettings())
    check_treebanks(folders[:1], RecipeSettings(embeddings="vectors"))
    with pytest.raises(InputError, match="cannot serve several"):
        check_treebanks(folders, RecipeSettings(embeddings="vectors"))
    with pytest.raises(InputError, match="ENCODING is for"):
        check_treebanks(folders, RecipeSettings(encoding="UTF-8"))


def test_an_experiment_s_log_grows_only_while_it_runs():
    run = Experiment(Path(), Path("a/b"), RecipeSettings())
    for message in ("one", "two"):
        with run.logging_to_file():
            log.warning(message)
        log.warning("between")
    assert Path("a/b/recipe.log").read_text() == "one\ntwo\n"


def test_a_row_keeps_its_note_and_is_made_again_if_its_file_or_details_change():
    run = Experiment(treebank("data"), Path(), RecipeSettings())
    run.model.mkdir()
    run.manifest.touch()
    notes = iter("abc")

    def note(details):
        run.make("ch, log", lambda path: path.touch() or next(notes), [], details)
        return run.note("ch, log")

    assert [note(1), note(1), note(2)] == ["a", "a", "b"]
    Path("parsed/ch-log.conllu").unlink()
    assert note(2) == "c"


def test_the_digest_of_the_code_feels_any_file(monkeypatch):
    monkeypatch.setattr(experiment.refparse, "__file__", "__init__.py")
    before = experiment._code_digest.__wrapped__()
    Path("a.py").write_text("pass")
    assert experiment._code_digest.__wrapped__() != before


def test_a_report_is_printed_and_saved(capfd):
    for _ in range(2):
        publish(markdown_table(["a", "b"], [["1", "2"]]), Path("x/y"))
    text = "| a | b |\n| --- | --- |\n| 1 | 2 |\n\n"
    assert (Path("x/y/report.md").read_text(), capfd.readouterr().out) == (text, 2 * text)


def test_one_run_needs_no_worker_and_a_worker_s_lines_start_with_its_name(capsys, caplog):
    caplog.set_level(logging.INFO, "refparse")  # so that it is put back
    assert side_by_side.side_by_side({"a": lambda: 7}, jobs=2) == {"a": 7}
    side_by_side._run_in_a_worker(None, ("seed 1", lambda: log.info("done")))
    assert capsys.readouterr().err == "seed 1: done\n"
