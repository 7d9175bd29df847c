import json
import shutil
import tracemalloc
from collections import Counter
from pathlib import Path
from statistics import median

import pytest
from stored.tiny_presets import tiny

import refparse
from refparse import parse, train
from refparse.bundle import DATA, ENGLISH
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.sentences import Analysis
from refparse.corpus.trees import is_projective
from refparse.inference.building import build
from refparse.inference.request import Request
from refparse.inference.svm_decoder import WindowHypotheses
from refparse.metrics.attachment import attachment_scores
from refparse.models.model import load_model
from refparse.models.presets import PRESETS
from refparse.plain import duan, zhou
from refparse.search.beam import PolicyHypotheses
from refparse.training.progress import Progress
from refparse.training.treebank import Treebank
from refparse.transitions.future_reward import CubicRewards

pytestmark = pytest.mark.slow

DEV, STORED = DATA / "sample" / "dev.conllu", Path(__file__).parents[1] / "stored"


@pytest.fixture(scope="module")
def svm_model(tmp_path_factory):
    directory = tmp_path_factory.mktemp("svm")
    for system in ("nivre", "n-phase"):
        assert (
            train.main(["--model", str(directory), "--system", system, "--epochs=2", "--jobs=1", "--resume"])
            == 0
        )
    return directory


def parsed(model, tmp_path, *flags, source=DEV):
    assert parse.main([*map(str, [source, "--model", model, "-o", tmp_path / "out", *flags])]) == 0
    return [(sentence.heads(), sentence.labels) for sentence in read_treebank(tmp_path / "out")]


@pytest.mark.parametrize("search", ["greedy", "pacm", "papm"])
@pytest.mark.parametrize("system", ["yamada", "nivre", "n-phase", "ch-global"])
def test_each_search_gives_good_labelled_single_rooted_trees(
    svm_model, sample_model, tmp_path, system, search
):
    model = sample_model if system == "ch-global" else svm_model
    trees = parsed(model, tmp_path, "--system", system, "--search", search)
    for heads, labels in trees:
        assert is_projective(heads) and [head == 0 for head in heads] == [label == "root" for label in labels]
        assert heads.count(0) == 1
    scores = attachment_scores(read_treebank(DEV), trees)
    assert scores.uas > 70 and (system == "ch-global" or scores.las > 70)


@pytest.mark.parametrize("search", ["pacm", "papm"])
def test_with_reward_alone_a_beam_finds_the_scorers_tree(sample_model, tmp_path, search):
    found = parsed(sample_model, tmp_path, "--search", search, "--beam", 2, "--beta", 0)
    assert [heads for heads, _ in found] == [
        heads for heads, _ in parsed(sample_model, tmp_path, "--system=scorer")
    ]


@pytest.mark.parametrize("search", ["greedy", "pacm", "papm"])
@pytest.mark.parametrize("system", ["yamada", "nivre", "n-phase", "ch-global"])
def test_plain_gives_the_same_trees(tmp_path, system, search):
    flags = ["--system", system, "--search", search, "--jobs=1", *["--beam=2"] * (search != "greedy")]
    fast, plain = (
        parsed(STORED / "format-1/model", tmp_path, *flags, *more, source=STORED / "trees.conllu")
        for more in ([], ["--plain"])
    )
    assert fast == plain


def test_the_arc_check_is_trained_only_on_request(svm_model, small_treebank, tmp_path):
    assert "arc-check" not in load_model(svm_model).networks
    flags = [*small_treebank, f"--model={tmp_path / 'm'}", "--epochs=1", "--jobs=1", "--arc-check"]
    assert train.main([*flags, "--system=nivre"]) == 2 and train.main([*flags, "--system=yamada"]) == 0
    checked, unchecked = (
        parsed(tmp_path / "m", tmp_path, "--search=pacm", *f) for f in ([], ["--no-arc-check"])
    )
    assert checked != unchecked


def test_an_old_nivre_checkpoint_keeps_its_root_first(svm_model, tmp_path):
    assert load_model(svm_model).networks["nivre"].network.root_last
    model, trees = shutil.copytree(STORED / "format-1/model", tmp_path / "model"), STORED / "trees.conllu"
    flags = [f"--train={trees}", f"--dev={trees}", f"--embeddings={STORED / 'vectors.txt'}", "--epochs=3"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(PRESETS, "paper", tiny(PRESETS["paper"]))
        assert train.main([*flags, f"--model={model}", "--system=nivre", "--jobs=1", "--resume"]) == 0
    assert not load_model(model).networks["nivre"].network.root_last


def test_nivre_can_still_choose_the_root_when_the_input_has_ended():
    state = duan.Nivre.initial(3, root_last=True)
    for move in (zhou.SHIFT, zhou.SHIFT, zhou.RIGHT_ARC):
        state = state.after(move)
    assert state.after(zhou.LEFT_ARC).after(zhou.RIGHT_ARC).tree() == [2, 0, 2]
    assert state.after(zhou.RIGHT_ARC).after(zhou.RIGHT_ARC).tree() == [0, 1, 2]


@pytest.mark.parametrize("system", ["yamada", "nivre", "n-phase", "ch-global"])
def test_papm_scores_about_as_many_states_a_word_in_a_long_sentence(svm_model, monkeypatch, system):
    model, counts = load_model(ENGLISH if system == "ch-global" else svm_model), Counter()

    def count(owner, name):
        method = getattr(owner, name)

        def counted(self, rows, *rest):
            counts[name, length] += len(rows)
            return method(self, rows, *rest)

        monkeypatch.setattr(owner, name, counted)

    count(PolicyHypotheses, "choices"), count(WindowHypotheses, "choices"), count(CubicRewards, "_fill")
    pipeline = build(model, Request(system=system, search="papm"))
    dev = Treebank.read(DEV, "upos")
    for length in (40, 160):
        pipeline.parse([Analysis(dev.every("words")[:length], dev.every("tags")[:length])])
    assert 0 < counts["choices", 160] < 8 * counts["choices", 40]  # a quadratic search would take 16 times
    assert counts["_fill", 160] < 8 * 160  # each costs n², so rivals with the same stack must share it


@pytest.mark.parametrize("system", ["ch", "ch-global"])
def test_a_beams_hypotheses_share_the_charts_and_the_word_vectors(monkeypatch, system):
    branch, allocated, length = PolicyHypotheses.branch, [], 120

    def measured(self, parents, moves):
        tracemalloc.start()
        taken = branch(self, parents, moves)
        allocated.append(tracemalloc.get_traced_memory()[0] / len(parents))
        tracemalloc.stop()
        return taken

    monkeypatch.setattr(PolicyHypotheses, "branch", measured)
    words = Treebank.read(DEV, "upos").every("words")[:length]
    build(load_model(ENGLISH), Request(system=system, search="papm")).parse([Analysis(words)])
    assert median(allocated) < 4 * 100 * length  # bytes: less than one vector of 100 units for each word


def test_the_api_parses_with_an_svm_as_the_command_does(svm_model, tmp_path):
    parser = refparse.load(svm_model)
    parses = [parser.parse(s.words, s.tags()) for s in read_treebank(DEV)]
    assert [(parse.heads, parse.labels) for parse in parses] == parsed(svm_model, tmp_path)
    assert parser.parse(["One"]).labels == ["root"]


def test_an_interrupted_svm_resumes_to_the_same_weights(small_treebank, tmp_path, monkeypatch):
    def run(name):
        return train.main(
            [
                *small_treebank,
                f"--model={tmp_path / name}",
                "--system=n-phase",
                "--epochs=2",
                "--jobs=1",
                "--resume",
            ]
        )

    def stop(progress, *_):
        if progress.name == "n-phase":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Progress, "end_epoch", stop)
        assert run("stopped") == 130
    assert run("stopped") == run("whole") == 0
    stopped, whole = (
        json.loads((tmp_path / name / "model.json").read_text()) for name in ("stopped", "whole")
    )
    assert stopped == whole and whole["networks"]["n-phase"]["settings"]["hard_kinds"]


def test_sentences_of_one_word_can_train_an_svm(tmp_path):
    (path := tmp_path / "words").write_text("a\tX\t0\troot\n\nb\tY\t0\troot\n")
    flags = [
        f"--train={path}",
        f"--dev={path}",
        f"--model={tmp_path / 'm'}",
        "--system=n-phase",
        "--epochs=1",
    ]
    assert train.main([*flags, "--jobs=1"]) == 0
    assert sorted(refparse.load(tmp_path / "m").parse(["a", "b"]).labels) == ["dep", "root"]


def test_a_barren_pass_returns_to_the_likeliest_arc():
    state = duan.Yamada.initial("abcd")
    for p_arc in (0.1, 0.4, 0.2):
        state = state.after(duan.SHIFT, p_arc)
    assert state.kind == ("b", "c") and not state.legal()[duan.SHIFT]


def test_n_phase_puts_a_hard_pair_off_until_the_others_are_done():
    state, built = duan.Yamada.initial((7, 8, 9), [(7, 8), (7, 9)]), []
    while not state.is_final:
        move = duan.RIGHT if state.legal()[duan.RIGHT] else duan.SHIFT
        built += [(state.arc(move), state.phase)] * (move == duan.RIGHT)
        state = state.after(move)
    assert built == [((3, 2), 0), ((3, 1), 2)]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--beam=4"], "--beam needs --search"),
        (["--search=pacm", "--beam=5000"], "past the limit"),
        (["--search=pacm", "--system=scorer"], "needs a transition parser"),
        (["--search=papm", "--reading=raw"], "log or log-sum"),
        (["--search=papm", "--engine=printed-eq8"], "with no --search"),
        (["--search=papm", "--trace=unused"], "only the greedy search"),
    ],
)
def test_flags_that_do_not_fit_are_refused(sample_model, capfd, flags, message):
    assert parse.main([str(DEV), f"--model={sample_model}", *flags]) == 2
    assert message in capfd.readouterr().err
