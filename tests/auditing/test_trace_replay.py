"""One short sentence of a trace, damaged in one place at a time."""

import copy
import json
from math import inf

import numpy as np
import pytest
from tiny_models import PAPER
from treebank_text import saved

from refparse import InputError, parse
from refparse.auditing.traces.audit import audit_trace
from refparse.auditing.traces.format import TraceLine
from refparse.auditing.traces.replay import Measurement, SentenceReplay
from refparse.auditing.traces.tolerances import TraceTolerances
from refparse.inference.building import build
from refparse.inference.request import Request
from refparse.models.model import load_model
from refparse.search.rewards import Rewards

SENTENCE = 1  # the line of the trace
FIRST_STEP = 2


@pytest.fixture(scope="module")
def own_trace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own-trace")
    text = saved(folder / "text", "Owls hunt .\n")
    flags = ["--text", "--system=ch-global", "--reading=log", "--beta=0.5", "--layers", "--jobs=1"]
    files = [f"--model={PAPER}", f"--trace={folder / 'trace'}", f"--output={folder / 'parsed'}"]
    assert parse.main([str(text), *flags, *files]) == 0
    return [json.loads(line) for line in (folder / "trace").read_text().splitlines()]


@pytest.fixture
def layered(own_trace):
    return copy.deepcopy(own_trace)


@pytest.fixture
def lines(layered):
    return [{key: value for key, value in line.items() if key != "layers"} for line in layered]


@pytest.fixture
def audited_lines(tmp_path):
    def run(lines, tolerance=None):
        path = saved(tmp_path / "trace", "".join(json.dumps(line) + "\n" for line in lines))
        return audit_trace(str(path), PAPER, "float32", tolerance)

    return run


def what_differs(report):
    return [report.finding[key] for key in ("quantity", "step", "item")]


def test_a_trace_has_its_steps_in_order_and_layers_of_seven_decimals(layered, audited_lines):
    assert [line["step"] for line in layered[FIRST_STEP:]] == list(range(len(layered) - FIRST_STEP))
    assert (layered[FIRST_STEP]["stack"], layered[FIRST_STEP]["heads"]) == ([0], [-1, -1, -1])
    values = np.array(layered[SENTENCE]["layers"]["scorer/token"])
    assert (values.round(7) == values).all() and (values.round(6) != values).any()
    report = audited_lines(layered)
    assert (report.verdict, report.steps) == ("pass", len(layered) - FIRST_STEP)


@pytest.mark.parametrize(
    ("line", "layer", "index", "item"),
    [
        (SENTENCE, "scorer/blstm.1", (0, 2), "unit 2 of ROOT"),
        (SENTENCE, "ch/context", (2, 3, 1), "unit 1 of word 3 (.) of abstractor 2"),
        (SENTENCE, "ch/token", (2, 0), "unit 0 of word 2 (hunt)"),
        (FIRST_STEP + 1, "ch/buffer.1", (1, 2), "unit 2 of abstractor 1"),
    ],
)
def test_a_layer_s_difference_is_placed(layered, audited_lines, line, layer, index, item):
    values = np.array(layered[line]["layers"][layer])
    values[index] += 1
    layered[line]["layers"][layer] = values.tolist()
    assert what_differs(audited_lines(layered)) == [layer, layered[line].get("step"), item]


@pytest.mark.parametrize(("error", "verdict"), [(0.24, "pass"), (0.26, "fail")])
def test_a_score_may_be_off_by_the_tolerance_and_an_ignored_cell_by_anything(
    lines, audited_lines, error, verdict
):
    lines[SENTENCE]["scores"][2][1] += error
    lines[SENTENCE]["scores"][1][1] = 99
    report = audited_lines(lines[: SENTENCE + 1], tolerance=0.25)
    assert report.verdict == verdict
    assert report.quantities()["scores"]["share_of_tolerance"] == pytest.approx(4 * error, abs=1e-4)


def with_shifted_scores(lines, by, by_rewards):
    """Every arc gains `by`, and every reward `by_rewards`."""
    lines[SENTENCE]["scores"] = (np.array(lines[SENTENCE]["scores"], float) + by).tolist()
    for line in lines[FIRST_STEP:]:
        line["rewards"] = {move: float(reward) + by_rewards for move, reward in line["rewards"].items()}
    return lines


@pytest.mark.parametrize(("by_rewards", "verdict"), [(0, "pass"), (0.27, "pass"), (0.135, "fail")])
def test_a_reward_must_be_near_ours_or_near_that_of_the_trace_s_own_scores(
    lines, audited_lines, by_rewards, verdict
):
    assert audited_lines(with_shifted_scores(lines, 0.09, by_rewards), tolerance=0.1).verdict == verdict


def test_scores_that_differ_excuse_no_reward(lines, audited_lines):
    report = audited_lines(with_shifted_scores(lines, 1, 3))
    assert list(report.sentences[0].differences) == ["scores", "rewards"]


def test_a_wrong_state_ends_the_comparison(lines, audited_lines):
    lines[FIRST_STEP + 1]["front"] = 1
    report = audited_lines(lines)
    assert (what_differs(report), report.steps) == (["state", 1, "front"], 1)
    assert list(report.sentences[0].differences) == ["state"]


def test_an_unknown_label_is_no_legal_action(lines, audited_lines):
    step = next(line for line in lines if line.get("label"))
    ours = f"{step['move']} {step['label']}"
    step["label"] = "zzz"
    finding = audited_lines(lines).finding
    assert (finding["quantity"], finding["found"], finding["expected"]) == (
        "choice",
        f"{step['move']} zzz",
        ours,
    )


def test_without_moves_the_replay_takes_refparse_s_own(lines, audited_lines):
    for line in lines[FIRST_STEP:]:
        del line["move"]
    assert audited_lines(lines).verdict == "pass"


@pytest.mark.parametrize("beta", [-0.1, 1.1, True])
def test_a_header_s_beta_is_a_number_from_0_to_1(lines, audited_lines, beta):
    with pytest.raises(InputError, match='"beta" from 0 to 1'):
        audited_lines([lines[0] | {"beta": beta}, *lines[1:]])


@pytest.mark.parametrize(
    ("line", "change", "says"),
    [
        (0, {"trace": 0}, "has version 0"),
        (0, {"reading": "loud"}, '"reading" must be'),
        (0, {"system": "nivre"}, '"system" is'),
        (SENTENCE, {"words": [], "tags": []}, "one string for each word"),
        (SENTENCE, {"tags": ["X"]}, "one string for each word"),
        (SENTENCE, {"tags": "abc"}, "one string for each word"),
        (FIRST_STEP, {"rewards": [0, 0, 0, 0]}, "must be 4 numbers"),
    ],
)
def test_a_damaged_line_is_bad_input(lines, audited_lines, line, change, says):
    lines[line] |= change
    with pytest.raises(InputError, match=says):
        audited_lines(lines)


def test_two_measurements_keep_the_larger_error_and_the_nearer_miss():
    assert Measurement(1, 2, 0.5).merged(Measurement(3, 30, 0.1)) == (3, 30, 0.5)


def replay_of(fields, **request):
    pipeline = build(load_model(PAPER), Request(**request))
    line = TraceLine("trace:2", {"words": ["Owls"], "tags": ["NOUN"]} | fields)
    return SentenceReplay(pipeline, None, TraceTolerances("float16", 0.5), line)


@pytest.mark.parametrize(("lead", "is_close"), [(0.39, True), (0.41, False)])
def test_two_actions_are_close_within_twice_the_error(lead, is_close):
    replay = replay_of({}, system="ch")
    log_p = np.full(len(replay.names), -inf)
    log_p[[0, -2, -1]] = [-1 - lead, -1, -1 - lead]  # Shift, and two labels of Right-Arc
    ranked, close = replay._ranked_actions(log_p, np.full(len(log_p), 0.2), None, 0)
    assert ranked == [len(log_p) - 2, len(log_p) - 1, 0]
    assert close[[0, -2, -1]].tolist() == [is_close, True, is_close]


@pytest.mark.parametrize(("lead", "is_close"), [(4.1, True), (4.2, False)])
def test_the_errors_of_both_terms_count_by_their_weights(lead, is_close):
    replay = replay_of({}, system="ch-global", reading="log", beta=0.25)
    log_p = np.full(len(replay.names), -inf)
    log_p[[0, -1]] = -1
    rewards = Rewards(np.array([[0, -inf, -inf, lead]]), None)
    _, close = replay._ranked_actions(log_p, np.full(len(log_p), 0.2), rewards, reward_error=2)
    assert close[0] == is_close  # 0.75 × lead against 0.25 × 0.4 + 0.75 × 4


def test_a_port_s_choice_gets_only_the_slack_that_its_own_numbers_show():
    expected = np.array([-1.0, -2.0])
    assert replay_of({}, system="ch")._compare_log_probabilities(expected).tolist() == [0.5, 0.5]
    replay = replay_of({"log_probabilities": [-1.0, -2.25]}, system="ch")
    assert replay._compare_log_probabilities(expected) == pytest.approx([0.253, 0.253])


def test_a_reward_s_slack_is_its_own_error_or_else_all_that_is_allowed():
    rewards = Rewards(np.array([[-inf, -inf, -inf, 64.0]]), None)
    silent = replay_of({}, system="ch-global")
    assert silent._compare_rewards(rewards) == pytest.approx(0.5 + abs(silent.best_trees_scores[0]) / 2**11)
    given = {"shift": "nan", "reduce": "-inf", "left-arc": "-inf", "right-arc": 64.25}
    assert replay_of({"rewards": given}, system="ch-global")._compare_rewards(rewards) == pytest.approx(
        0.003, abs=1e-5
    )
    replay = replay_of({"rewards": given | {"shift": "-inf"}}, system="ch-global")
    assert replay._compare_rewards(rewards) == pytest.approx(0.25 + 64.25 / 2**11 + 0.003)
    assert replay.compared["rewards"].tolerance == pytest.approx(0.5 + 64.25 / 2**11)


@pytest.mark.parametrize("text", ["{", "[" * 9999], ids=["cut short", "too deep"])
def test_a_line_that_is_not_json_is_bad_input(tmp_path, text):
    with pytest.raises(InputError, match="trace:1: not a JSON object"):
        audit_trace(str(saved(tmp_path / "trace", text)), PAPER, "float32")


def test_a_step_has_both_layers_of_each_stack_and_the_state(layered):
    stacks = [f"ch/{stack}.{layer}" for stack in ("stack", "buffer", "history") for layer in (0, 1)]
    assert list(layered[FIRST_STEP]["layers"])[:7] == [*stacks, "ch/state"]
