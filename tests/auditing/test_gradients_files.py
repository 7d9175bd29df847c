"""`audit gradients`, on refparse's own file for two short sentences, and on damaged copies of it."""

import json

import numpy as np
import pytest
from tiny_models import BEST, PAPER
from treebank_text import conllu, saved

from refparse import InputError, audit
from refparse.auditing import gradients
from refparse.models.array_files import read_arrays

OWLS = ("Owls", "NOUN", "_", 2, "nsubj")
HUNT = ("hunt", "VERB", "_", 0, "root")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """A folder with a treebank, whose second tree has two roots, and the scorer's gradients on it."""
    folder = tmp_path_factory.mktemp("gradients")
    treebank = saved(folder / "trees", conllu([OWLS, HUNT], [HUNT, HUNT]))
    np.savez(folder / "own.npz", **gradients.PlainTraining(PAPER, str(treebank)).gradients("scorer"))
    return folder


@pytest.fixture
def port(exported, tmp_path):
    """The arguments that audit a copy of that file with these arrays in it. None leaves one out."""

    def arguments(changes):
        arrays = read_arrays(exported / "own.npz") | changes
        np.savez(tmp_path / "port.npz", **{name: each for name, each in arrays.items() if each is not None})
        return tmp_path / "port.npz", PAPER, str(exported / "trees")

    return arguments


def test_the_largest_error_is_placed_and_is_measured_against_the_largest_value(exported, port):
    own = read_arrays(exported / "own.npz")
    output = own["scorer/output"].copy()
    output[1, 2] += 5
    changes = {"scorer/output": output, "scorer/loss": own["scorer/loss"].reshape(1, 1)}
    report = gradients.audit_gradients(*port(changes), tolerance=0.25)
    (differing,) = (array for array in report.arrays if array.differs)
    assert (differing.name, differing.where) == ("scorer/output", [1, 2])
    assert differing.tolerance == pytest.approx(abs(own["scorer/output"]).max() / 4)
    assert (report.sentences, report.replaced_trees, report.networks_left_out) == (2, 1, ["base", "ch"])


def test_a_gradient_of_zero_still_has_some_room():
    assert gradients.scale_of(np.zeros(2)) == 1e-3


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"tagger/loss": 0}, "the model has no 'tagger/loss'"),
        ({"scorer/output": None}, "scorer/output is missing"),
        ({"scorer/loss": "high"}, "must hold real numbers"),
        ({"scorer/loss": [1, 2]}, r"has the shape \(2,\), not \(\)"),
        ({"scorer/loss": []}, r"has the shape \(0,\), not \(\)"),
        ({"scorer/output": [1]}, r"has the shape \(1,\), not \(2, 4\)"),
    ],
)
def test_a_file_that_does_not_fit_the_model_is_bad_input(port, changes, says):
    with pytest.raises(InputError, match=says):
        gradients.audit_gradients(*port(changes), tolerance=0.25)


def test_only_the_paper_s_networks_and_sentences_of_up_to_100_words_are_audited(tmp_path):
    with pytest.raises(InputError, match="--preset paper"):
        gradients.PlainTraining(BEST, "")
    with pytest.raises(InputError, match="past the limit of 100;"):
        gradients.PlainTraining(PAPER, str(saved(tmp_path / "long", conllu([HUNT] * 101))))


@pytest.mark.parametrize(
    ("flags", "tolerance"),
    [
        ([], 2e-4),
        (["--precision=bfloat16"], 0.25),
        (["--precision=float16"], 0.1),
        (["--precision=float64"], 1e-9),
        (["--tolerance=0.5"], 0.5),
    ],
)
def test_the_command_s_tolerance_goes_by_the_precision(monkeypatch, capsys, flags, tolerance):
    def stand_in(path, model, treebank, tolerance):
        return gradients.GradientReport("", 1, [gradients.ComparedArray("", 1, tolerance, [], 1, 0)], [], 0)

    monkeypatch.setattr(gradients, "audit_gradients", stand_in)
    assert audit.main(["gradients", "port.npz", "--data=trees", "--json", *flags]) == 1
    assert json.loads(capsys.readouterr().out)["arrays"][0]["tolerance"] == tolerance
