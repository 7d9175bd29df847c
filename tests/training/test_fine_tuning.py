"""`--from` inherits every setting that is not given, and refuses what it cannot carry over."""

from pathlib import Path

import numpy as np
import pytest

import refparse
from refparse import parse
from refparse.models.model import load_model
from refparse.training.task import Task

pytestmark = pytest.mark.slow


def written(name, upos="VERB", xpos="VB", feats="Mood=Imp"):
    rows = [
        f"{n}\t{word}\t_\t{upos}\t{xpos}\t{feats}\t{n - 1}\tdep\t_\t_\n" for n, word in enumerate("abc", 1)
    ]
    Path(name).write_text(("".join(rows) + "\n") * 10)
    return [f"--train={name}", f"--dev={name}"]


def settings(directory):
    model = load_model(Path(directory))
    networks = {name: each.network for name, each in model.networks.items()}
    own = (model.system, model.preset, model.tags, model.tag_column, model.punct, model.no_spaces)
    return own, model.vocabulary.lifts, model.vocabulary.tags, networks


@pytest.mark.parametrize(
    "flags",
    [
        "--tag-column=xpos --tags=predicted --non-projective --multi-root --punct=ptb --system=base",
        "--preset=best --tags=predicted --no-spaces --system=ch",
        "--system=scorer --non-projective",
    ],
)
def test_every_setting_is_inherited(train, flags):
    trees = written("trees")
    assert train(*trees, "--model=source", *flags.split()) == 0
    assert train(*trees, "--from=source") == 0
    assert settings("model") == settings("source")


def test_a_setting_that_is_given_wins(train):
    trees = written("trees")
    assert train(*trees, "--model=source", "--preset=best", "--tags=predicted") == 0
    assert train(*trees, "--from=source", "--preset=best", "--tags=gold", "--system=scorer") == 0
    model = load_model(Path("model"))
    assert (model.tags, model.systems) == ("gold", ["scorer"])


def test_the_jackknifes_taggers_start_from_the_sources(train, monkeypatch):
    assert train("--model=source", "--system=scorer") == 0
    source = load_model(Path("source")).networks["tagger"].weights
    lesson, starts = Task.lesson, {}

    def spying_lesson(task, network):
        starts[task.name] = lesson(task, network).initial_weights
        return lesson(task, network)

    monkeypatch.setattr(Task, "lesson", spying_lesson)
    assert train(*written("trees"), "--from=source", "--tags=predicted") == 0
    for fold in range(1, 11):
        for name, array in source.items():
            old_part = tuple(map(slice, array.shape))
            np.testing.assert_array_equal(starts[f"tagger-fold-{fold}"][name][old_part], array)


@pytest.mark.parametrize(
    ("of_source", "flags", "message"),
    [
        ("--system=nivre", "", "cannot fine-tune nivre, which is an SVM"),
        ("--system=nivre", "--system=ch-global", "has no ch or scorer network"),
        ("--system=scorer", "--system=base-global", "has no base network"),
        ("--system=scorer", "--system=yamada", "--from does not apply to yamada"),
        ("--system=scorer", "--preset=best", "keeps its model's preset, paper"),
        ("--system=scorer --preset=best", "--preset=paper", "keeps its model's preset, best"),
        ("--system=scorer", "--multi-root", "only if this model was trained with it"),
        ("--system=scorer", "--embeddings=any", "keeps its model's word vectors"),
        ("--system=scorer", "--encoder=any", "keeps its model's encoder"),
        ("--system=scorer", "--encoder=.", "trained without --encoder"),
        ("--system=scorer", "--model=source/", "another directory"),
        ("--system=scorer", "--from=missing", "no model here"),
    ],
)
def test_what_cannot_be_carried_over_is_refused(train, capsys, of_source, flags, message):
    assert train(*written("trees"), "--model=source", *of_source.split()) == 0
    assert train("--from=source", *flags.split()) == 2
    assert message in capsys.readouterr().err
    assert not Path("model").exists()


def test_crossing_arcs_cannot_be_unlearned(train):
    assert train(*written("trees"), "--model=source", "--system=base", "--non-projective") == 0
    with pytest.raises(refparse.InputError, match="cannot undo"):
        refparse.train_model("trees", "trees", "model", source="source", non_projective=False)


@pytest.mark.parametrize("is_fine_tuned", [False, True])
def test_a_model_does_not_claim_a_column_that_its_treebank_lacked(train, is_fine_tuned):
    flags = ["--preset=best", "--tags=predicted", "--system=scorer"]
    if is_fine_tuned:
        assert train(*written("full"), "--model=source", *flags) == 0
        assert refparse.load("source").parse(["a"]).feats == ["Mood=Imp"]
        flags = ["--from=source"]
    assert train(*written("no-feats", feats="_"), "--model=tags", *flags) == 0
    assert train(*written("no-tags", upos="_", xpos="_"), "--model=feats", *flags) == 0
    for column, lacking in (("tags", "feats"), ("feats", "tags")):
        vocabulary = load_model(Path(column)).vocabulary
        assert vocabulary.can_predict(column) and not vocabulary.can_predict(lacking)

    assert parse.main(["no-tags", "--model=tags", "--output=parsed", "--jobs=1"]) == 0
    assert Path("parsed").read_text().count("\tVERB\t_\tMood=Imp\t") == 30
    assert parse.main(["no-feats", "--model=feats", "--output=parsed", "--jobs=1"]) == 0
    assert Path("parsed").read_text().count("\tVERB\tVB\t") == 30
