"""The fast parsers use these states too, so a claim that the two agree cannot see a fault in them."""

from math import log

import pytest

from refparse.plain import duan
from refparse.plain.duan import LEFT, LEFT_ARC, REDUCE, RIGHT, RIGHT_ARC, SHIFT, Nivre, Option, Yamada


def after(state, *actions):
    for action in actions:
        state = state.after(action)
    return state


def test_yamada_s_window_has_three_words_up_to_the_pair_and_four_from_it():
    start = Yamada.initial("abcdefghij")
    assert start.context() == ((1,), (2, 3, 4, 5), 0)
    assert after(start, *[SHIFT] * 4).context() == ((3, 4, 5), (6, 7, 8, 9), 0)
    assert after(start, *[SHIFT] * 4).kind == ("e", "f")


def test_nivre_s_status_has_a_bit_for_each_of_the_top_three_words():
    state = after(Nivre.initial(10, root_last=False), RIGHT_ARC, RIGHT_ARC, SHIFT, RIGHT_ARC)
    assert (state.context(), state.phase) == (((2, 3, 4), range(5, 9), 0b101), 0)
    assert state.after(SHIFT).context().status == 0b010


@pytest.mark.parametrize(("p_arcs", "focus"), [((0.2, 0.2, 0.1), 0), ((0.2, 0.3, 0.3), 1), ((0, 0, 0.5), 2)])
def test_a_pass_with_no_arc_returns_to_the_first_of_the_likeliest_pairs(p_arcs, focus):
    state = Yamada.initial("abcd")
    for p_arc in p_arcs:
        state = state.after(SHIFT, p_arc)
    assert (state.focus, state.legal()) == (focus, [False, True, True])


def test_a_shift_with_no_probability_counts_as_one_of_0():
    start = Yamada.initial("abc")
    assert start.after(SHIFT).likeliest == (0, 0)
    (option,) = duan.options(lambda state: [0, 0, 0], Yamada.initial("abc", hard_kinds=[("a", "b")]))
    assert (option.after.likeliest, option.reward) == ((0, 0), 0)
    shift, *_ = duan.options(lambda state: [log(0.5), log(0.2), log(0.3)], start)
    assert shift.after.likeliest.p_arc == pytest.approx(0.3)


def test_each_phase_may_attach_one_more_hard_kind():
    state = Yamada.initial("ab", hard_kinds=[("x", "y"), ("a", "b")])
    permitted = []
    for _ in range(3):
        permitted.append((state.phase, state.permitted()[LEFT]))
        state = state.after(SHIFT)
    assert permitted == [(0, False), (1, False), (2, True)]


def test_left_and_right_name_the_head_s_side():
    assert [Yamada.initial("ab").after(action).tree() for action in (LEFT, RIGHT)] == [[0, 1], [2, 0]]


def test_unshift_brings_back_the_topmost_word_with_no_head():
    state = after(Nivre.initial(4, root_last=True), SHIFT, SHIFT, SHIFT, RIGHT_ARC)
    assert (state.stack, list(state.buffer), state.permitted()) == ((0, 1, 2), [3], [True, False, True, True])


def test_nivre_s_oracle_reduces_only_when_the_top_is_in_the_way():
    start = Nivre.initial(4, root_last=False)
    chain = after(start, RIGHT_ARC, RIGHT_ARC)
    assert [chain.oracle(gold) for gold in ([0, 1, 1, 1], [0, 1, 4, 1], [0, 1, 2, 1])] == [
        REDUCE,
        SHIFT,
        RIGHT_ARC,
    ]
    assert start.after(SHIFT).oracle([2, 0, 2, 2]) == LEFT_ARC


def test_a_search_is_greedy_and_ignores_rewards_by_default():
    ways = {
        "": [Option("a", -1, True, reward=-9), Option("b", -2, True)],
        "a": [Option("a.", -5, True)],
        "b": [Option("b.", 0, True)],
    }
    search = duan.ActionSearch(lambda state: ways.get(state, []))
    assert (search.pacm(""), search.papm(""), search._replace(width=2).pacm("")) == ("a.", "a.", "b.")
    assert search.extensions(duan.Hypothesis(""))[0] == ("a", -1, -1, True)
    assert duan.Hypothesis("") == ("", 0, 0, False)


def test_a_phrase_that_ties_with_the_last_in_the_beam_may_still_get_in():
    ways = {"": [Option("a", -2, True, 1), Option("b", -1, False)], "b": [Option("b.", 0, True)]}
    assert duan.ActionSearch(lambda state: ways.get(state, []), beta=0.5).papm("") == "b."
