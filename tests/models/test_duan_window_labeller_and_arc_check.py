"""What the SVMs see. Stored models rely on the order of the features and on their hash."""

from math import log

import numpy as np
import pytest

from refparse.corpus.sentences import Analysis
from refparse.models.duan import labeller, pair_svm
from refparse.models.duan.arc_check import RIGHT, WRONG, ArcCheck
from refparse.models.duan.pair_svm import SvmData
from refparse.models.duan.window import Subtree
from refparse.models.duan.window_parser import NPhaseParser, WindowParser
from refparse.models.network import Trained
from refparse.models.vocabulary import Vocabulary
from refparse.plain import duan
from refparse.transitions.arc_eager import GoldTree

LETTERS = list("abcdefghij")
VOCABULARY = Vocabulary(LETTERS, [], LETTERS, ["root"], ["dep"])  # in which word i has the row i + 1
YAMADA = WindowParser("yamada", bits=12)


def inputs_of(*sentences):
    return VOCABULARY.inputs([VOCABULARY.tokens(Analysis(words, words)) for words in sentences])


def data_of(words, heads):
    """With a `yamada` that knows nothing, so that every move tempts it."""
    earlier = {"yamada": Trained(YAMADA, YAMADA.initial_weights(None, VOCABULARY), {})}
    trees = [GoldTree(np.array(each), np.zeros(len(each), int)) for each in heads]
    return SvmData(inputs_of(*words), trees, VOCABULARY, earlier)


def test_the_hash_is_splitmix_of_the_value_the_salt_and_the_slot():
    def plain(value, slot, salt):
        x = (value * 2**16 + salt * 2**8 + slot) * 0x9E3779B97F4A7C15 % 2**64
        return (x ^ x // 2**32) * 0xBF58476D1CE4E5B9 % 2**64 // 2**33

    assert pair_svm.hashed(np.array([[7, -1]]), 31).tolist() == [[plain(7, 1, 0), plain(-1, 2, 0)]]
    assert pair_svm.hashed(np.array([[7], [7]]), 31, np.array([1, 2])).tolist() == [
        [plain(7, 1, 1)],
        [plain(7, 1, 2)],
    ]


def test_a_new_child_is_the_outermost_on_its_side():
    head = Subtree(1, 2).with_child(Subtree(3, 4), on_left=True).with_child(Subtree(5, 6), on_left=True)
    assert head == (1, 2, 6, -1, 5, -1, 4, -1)
    assert head.with_child(Subtree(7, 8), False).with_child(Subtree(9, 10), False) == (
        1,
        2,
        6,
        10,
        5,
        9,
        4,
        8,
    )


def test_less_is_seen_of_a_subtree_the_further_it_is_from_the_pair():
    (window,) = YAMADA.start(inputs_of(LETTERS))
    assert window.features()[19:26] == (-1,) * 7
    for _ in range(3):
        window = window.after(duan.SHIFT)
    pair = (5, 5, *[-1] * 6, 6, 6, *[-1] * 6)
    assert window.features()[2:] == (1, *pair, 3, 3, 4, 4, -1, -1, -1, 7, 7, -1, -1, -1, 8, 8, 9)


@pytest.mark.parametrize("parser", [YAMADA, WindowParser("nivre")], ids=["yamada", "nivre"])
def test_a_window_is_the_same_step_by_step_as_from_its_state_and_distances_stop_at_6(parser):
    (first,) = parser.start(inputs_of(LETTERS))
    assert not first.follows_an_arc
    distances = set()
    for heads in ([0] + [1] * 9, [10] * 9 + [0]):
        for window, _ in parser.decisions(first, GoldTree(np.array(heads), None)):
            assert first.moved_to(window.state).features() == window.features()
            distances.add(window.features()[2])
    assert max(distances) == 6


def test_an_arc_s_features_for_its_label():
    words = list(range(10, 20))
    tags = list(range(20, 30))
    features = list(labeller._features(words, tags, [8, 4, 4, 8, 4, 4, 8, 0, 1]))
    assert features[3] == (0, -4, True, 14, 18, 12, 13, 11, 17, 24, 28, 22, 23, 21, 27, 26, 20, 23, 25)
    assert features[8] == (0, 5, False, 19, 11, -1, -1, -1, -1, 29, 21, -1, -1, -1, -1, -1, 28, 28, -1)
    assert (features[0][1], features[7][16]) == (-5, -1)


def test_the_labeller_reads_a_word_s_last_two_and_three_letters():
    known = Vocabulary.of(["barked"] * 2, ["X"], [(0, "root")])
    inputs = known.inputs([known.tokens(Analysis(["barked"]), spelling=True)])
    read = inputs.words[1, [labeller.WHOLE_WORD, *labeller.ENDINGS]]
    assert [known.features[row - 2] for row in read] == ["w barked", "s2 ed", "s3 ked"]


def test_the_arc_check_learns_from_the_oracle_s_arcs_and_from_tempting_wrong_ones():
    check = ArcCheck(bits=12)
    data = data_of(["abc"], [[2, 0, 2]])
    examples = check.examples(data)
    (start,) = YAMADA.start(data.inputs)
    right_move = start.state.oracle([2, 0, 2])
    arcs = np.flatnonzero(YAMADA.builds_arc)
    assert examples.gold.tolist() == [RIGHT if move == right_move else WRONG for move in arcs]
    assert (
        examples.hashes.tolist()
        == check.hashes(np.array([start.after(move).features() for move in arcs])).tolist()
    )


@pytest.mark.parametrize(("lead", "examples"), [(2.5, 2), (2.7, 1)])
def test_a_wrong_arc_tempts_within_a_margin_that_grows_with_the_sharpness(monkeypatch, lead, examples):
    data = data_of(["abc"], [[2, 0, 2]])
    data.earlier["yamada"].weights["sharpness"] *= 2

    def log_probabilities(self, weights, windows):
        return [np.where(np.arange(3) == each.state.oracle([2, 0, 2]), -1, -1 - lead) for each in windows]

    monkeypatch.setattr(WindowParser, "log_probabilities", log_probabilities)
    assert len(ArcCheck(bits=12).examples(data).gold) == examples


def test_the_arc_check_s_verdict_is_a_softmax_of_its_sharpened_scores(monkeypatch):
    monkeypatch.setattr("refparse.models.duan.arc_check.class_scores", lambda *_: np.array([[log(3), 0]]))
    weights = {"table": None, "sharpness": 2}
    assert ArcCheck().log_probability_right(weights, list(YAMADA.start(inputs_of("ab")))) == pytest.approx(
        [log(0.9)]
    )


def test_n_phase_puts_off_the_three_pairs_of_tags_with_the_most_wrong_arcs(monkeypatch, caplog):
    caplog.set_level("INFO", "refparse")
    (start,) = YAMADA.start(inputs_of("ab"))
    leftward = np.eye(3)[start.state.oracle([2, 0])]
    monkeypatch.setattr(WindowParser, "log_probabilities", lambda self, weights, windows: [leftward])
    wrong = ["ab"] * 4 + ["cd"] * 3 + ["ef"] * 2 + ["gh"]
    data = data_of([*wrong, *["ij"] * 5], [[0, 1]] * 10 + [[2, 0]] * 5)
    assert NPhaseParser("yamada").fitted(data).hard_kinds == [[6, 7], [4, 5], [2, 3]]
    assert caplog.messages == ["n-phase puts off: e f, c d, a b"]


def test_each_phase_has_a_copy_of_the_weights_beside_the_shared_one():
    features = np.array([[1, 2]])
    hashes = WindowParser("yamada", 12, hard_kinds=[[2, 3]]).hashes(features, np.array([2]))
    assert hashes[0].tolist() == [pair_svm.hashed(features, 12, salt)[0].tolist() for salt in (0, 3)]
