from pathlib import Path

import pytest

import refparse
from refparse import train as train_command
from refparse.models.model import load_model
from refparse.training.options import FLAGS, GROUPS, flag_name


def test_help_lists_each_option_in_its_group_and_names_all_that_is_trained(train, capsys):
    with pytest.raises(SystemExit):
        train("--help")
    shown = capsys.readouterr().out
    assert "tagger" in shown and "tokenizer" in shown
    starts = [shown.index(f"\n{group}:\n") for group in GROUPS]
    assert starts == sorted(starts)
    sections = {group: shown[start:].split("\n\n")[0] for group, start in zip(GROUPS, starts)}
    for option, flag in FLAGS.items():
        assert f"\n  {flag_name(option)}" in sections[flag.group]


def test_the_manual_lists_each_option():
    manual = (Path(__file__).parents[2] / "docs" / "training.md").read_text("utf-8")
    assert [option for option in FLAGS if f"`{flag_name(option)}" not in manual] == []


def test_the_function_takes_every_option(train, small_treebank):
    refparse.train_model(*small_treebank[1::2], "model", system="yamada", arc_check=True, epochs=1)
    assert "arc-check" in load_model(Path("model")).networks


@pytest.mark.parametrize(
    "keywords",
    [
        {"sytsem": "ch"},
        {"system": ["ch"]},
        {"epochs": 0},
        {"epochs": True},
        {"seed": 1.0},
        {"jobs": "2"},
        {"multi_root": "no"},
        {"embeddings": 3},
        {"columns": ["form", "head"]},
        {"resume": True, "overwrite": True},
        {"model": None},
        {"train": b"bytes"},
    ],
    ids=str,
)
def test_the_function_names_a_wrong_argument(train, small_treebank, keywords):
    files = {"train": small_treebank[1], "dev": small_treebank[3], "model": "model"}
    with pytest.raises(refparse.InputError, match=next(iter(keywords))):
        refparse.train_model(**files | keywords)
    assert not Path("model").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--system=yamada --preset=best", "--preset does not apply to yamada"),
        ("--system=nivre --embeddings=any", "--embeddings does not apply to nivre"),
        ("--system=nivre --embeddings=any --resume", "--embeddings does not apply to nivre"),
        ("--system=n-phase --encoder=any", "--encoder does not apply to n-phase"),
        ("--system=nivre --multi-root", "--multi-root does not apply to nivre"),
        ("--arc-check", "--arc-check needs --system yamada"),
        ("--encoder=any", "--encoder needs --preset best"),
        ("--resume --overwrite", "not both"),
        ("--tags=predicted --train=untagged", "has no tags to learn to predict"),
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(train, capsys, flags, message):
    Path("untagged").write_text("a\t_\t0\troot\n\n" * 10)
    assert train(*flags.split()) == 2
    assert message in capsys.readouterr().err
    assert not Path("model").exists()


@pytest.mark.parametrize(("flag", "message"), [("--columns=form,head", "--columns"), ("--dev=any", "both")])
def test_the_embedded_sample_takes_no_flags_about_files(train, capsys, flag, message):
    assert train_command.main([flag]) == 2
    assert message in capsys.readouterr().err


def test_an_svm_may_join_a_model_that_has_vectors(train):
    Path("vectors").write_text("the 1 0\n")
    assert train("--system=scorer", "--embeddings=vectors") == 0
    assert train("--system=nivre", "--embeddings=vectors", "--resume") == 0
    assert load_model(Path("model")).systems == ["scorer", "nivre"]
