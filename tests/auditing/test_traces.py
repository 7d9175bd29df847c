"""`audit trace`, on refparse's own traces and on damaged copies of them."""

import copy
import json
from pathlib import Path

import numpy as np
import pytest

from refparse import InputError, audit, parse, train
from refparse.auditing.traces.tolerances import TraceTolerances
from refparse.auditing.truth.rounding import rounded
from refparse.bundle import ENGLISH

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def traced(sample_model, short_trees, tmp_path_factory):
    folder = tmp_path_factory.mktemp("traces")

    def run(*flags):
        common = [str(short_trees), "--model", str(sample_model), "--jobs", "1", *flags]
        assert parse.main([*common, "-o", str(folder / "traced"), "--trace", str(folder / "trace")]) == 0
        untraced = [word for word in common if word != "--layers"]
        assert parse.main([*untraced, "-o", str(folder / "plain")]) == 0
        assert (folder / "plain").read_bytes() == (folder / "traced").read_bytes()
        return [json.loads(line) for line in (folder / "trace").read_text().splitlines()]

    return run


@pytest.fixture(scope="module")
def trace(traced):
    return traced("--beta", "0.5", "--reading", "log")


@pytest.fixture(scope="module")
def layered(traced):
    return traced("--layers")


@pytest.mark.parametrize(
    "flags",
    [
        "--system scorer --layers",
        "--system ch --layers",
        "--beta 0",
        "--reading log-sum --beta 0.5 --engine literal",
    ],
)
def test_our_own_trace_passes(traced, judged, flags):
    lines = traced(*flags.split())
    report = judged(lines)
    assert (report.verdict, len(report.sentences), report.steps) == ("pass", 3, len(lines) - 4)


def test_a_trace_holds_the_feats_that_the_scorer_read(small_treebank, short_trees, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trees = ["--train", with_feats(small_treebank[1], "train"), "--dev", with_feats(short_trees, "dev")]
    flags = "--preset best --tags predicted --system base-global --epochs 1 --jobs 1 --model model"
    assert train.main([*trees, *flags.split()]) == 0
    for tags in ([], ["--tags", "gold"]):
        assert parse.main(["dev", "--model", "model", "--trace", "trace", "-o", "parsed", *tags]) == 0
        assert audit.main(["trace", "trace", "--model", "model"]) == 0

    header, sentence, *_ = map(json.loads, Path("trace").read_text().splitlines())
    assert "Long=Yes" in sentence.pop("feats")
    Path("trace").write_text(f"{json.dumps(header)}\n{json.dumps(sentence)}\n")
    assert audit.main(["trace", "trace", "--model", "model"]) == 1


def with_feats(treebank, name):
    """A copy in which each word's FEATS say whether it is long."""
    rows = [line.split("\t") for line in Path(treebank).read_text("utf-8").splitlines()]
    for row in rows:
        if row[0].isdecimal():
            row[5] = "Long=Yes" if len(row[1]) > 3 else "Long=No"
    Path(name).write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
    return name


def nudged(value, by=0.01):
    if isinstance(value, dict):
        return {key: nudged(each, by) for key, each in value.items()}
    if isinstance(value, list):
        return [nudged(each, by) for each in value]
    return value + by if isinstance(value, float) else value


@pytest.mark.parametrize(
    ("line", "change", "quantity", "step"),
    [
        (1, lambda line: {"scores": nudged(line["scores"])}, "scores", None),
        (5, lambda line: {"front": line["front"] + 1}, "state", 3),
        (6, lambda line: {"log_probabilities": nudged(line["log_probabilities"])}, "log_probabilities", 4),
        (4, lambda line: {"rewards": nudged(line["rewards"])}, "rewards", 2),
        (4, lambda line: {"rewards": line["rewards"] | {"shift": "nan"}}, "rewards", 2),
        (2, lambda line: {"move": "reduce", "label": None}, "choice", 0),
    ],
)
def test_the_first_difference_is_named(trace, judged, line, change, quantity, step):
    lines = copy.deepcopy(trace)
    lines[line] |= change(lines[line])
    report = judged(lines)
    assert (report.finding["quantity"], report.finding["step"]) == (quantity, step)
    assert f"trace:{line + 1}: sentence 1" in report.as_text()
    assert "1 of 3 sentences differ" in report.as_text()


@pytest.mark.parametrize("bug", [0.2, -0.3])
@pytest.mark.parametrize("quantity", ["scores", "log_probabilities", "rewards"])
def test_a_real_bug_does_not_pass_as_bfloat16s_rounding(trace, judged, quantity, bug):
    lines = copy.deepcopy(trace)
    line = next(line for line in lines if quantity in line)
    line[quantity] = nudged(line[quantity], bug)
    assert judged(lines, "bfloat16").finding["quantity"] == quantity
    assert judged(lines, "bfloat16", tolerance=0.5).verdict == "pass"


@pytest.mark.parametrize("precision", ["bfloat16", "float16", "float32"])
def test_rounded_numbers_pass_and_their_largest_error_is_shown(trace, judged, precision):
    lines = copy.deepcopy(trace)
    for line in lines:
        for key in line.keys() & {"scores", "log_probabilities"}:
            line[key] = rounded(np.array(line[key], float), precision).tolist()
        for move, reward in line.get("rewards", {}).items():
            line["rewards"][move] = float(rounded(np.array(reward, float), precision))
    report = judged(lines, precision)
    assert report.verdict == "pass"
    rewards = json.loads(report.as_json())["compared"]["rewards"]
    assert 0 < rewards["largest_error"] < rewards["tolerance"]
    assert f"{rewards['largest_error']:.2g}" in report.as_text()


@pytest.mark.parametrize("precision", ["float16", "float32"])
def test_a_long_sentences_reward_has_room_for_its_own_additions(precision):
    terms = rounded(np.random.default_rng(0).uniform(4, 8, 900), precision)
    reward = np.cumsum(terms.astype(precision))[-1:].astype(float)
    tolerances = TraceTolerances(precision, given=None)
    assert tolerances.of_array(terms) < abs(reward - terms.sum()) < tolerances.of_summing(reward, terms)


def test_a_trace_of_another_beta_differs_in_a_choice(traced, judged):
    header, *rest = traced("--beta", "1", "--reading", "log")
    assert judged([header | {"beta": 0}, *rest]).finding["quantity"] == "choice"


def test_a_parse_that_stops_early_or_late(trace, judged):
    for lines in (
        trace[:-1],
        trace[:4] + trace[1:],
        trace + trace[-1:],
        trace + trace[1:2],
        trace[:2] + trace[1:],
    ):
        assert judged(lines).finding["quantity"] == "length"


def keeping(lines, *keys):
    header, *rest = lines
    return [header, *({key: line[key] for key in line.keys() & {"words", "tags", *keys}} for line in rest)]


@pytest.mark.parametrize(
    ("keys", "compared"),
    [
        (["rewards"], ["rewards"]),
        (["move"], ["choice"]),
        (["log_probabilities", "front"], ["log_probabilities", "state"]),
    ],
)
def test_every_quantity_is_optional(trace, judged, keys, compared):
    report = judged(keeping(trace, *keys))
    assert (report.verdict, list(report.quantities())) == ("pass", compared)


def test_half_a_scorer_can_be_audited(layered, judged):
    header, sentence, *_ = keeping(layered, "layers")
    sentence["layers"] = {"scorer/blstm.0": sentence["layers"]["scorer/blstm.0"]}
    report = judged([{"trace": 1, "system": header["system"]}, sentence])
    assert (report.verdict, list(report.quantities())) == ("pass", ["scorer/blstm.0"])


def test_layers_may_start_at_a_later_step(layered, judged):
    lines = copy.deepcopy(layered)
    for line in lines:
        if line.get("step", 0) < 3:
            line.pop("layers", None)
    assert judged(lines).verdict == "pass"


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda lines: [], "must start with"),
        (lambda lines: lines[:1], "no sentence"),
        (lambda lines: keeping(lines, "step"), "nothing to compare"),
        (lambda lines: [lines[0] | {"trace": 2}], "trace:1: the trace has version 2"),
        (lambda lines: [lines[0] | {"system": []}], 'trace:1: "system"'),
        (lambda lines: [lines[0] | {"beta": "1"}], "trace:1: .*beta"),
        (lambda lines: [lines[0], lines[2]], 'trace:2: a line with "words"'),
        (lambda lines: [lines[0], lines[1] | {"tags": [1]}], 'trace:2: "words" and "tags"'),
        (lambda lines: [lines[0], lines[1] | {"layers": []}], 'trace:2: "layers" must be an object'),
        (
            lambda lines: [lines[0], lines[1] | {"layers": {"lstm": []}}],
            "trace:2: .*scorer/blstm.0.* not 'lstm'",
        ),
        (lambda lines: [lines[0], lines[1] | {"layers": {"ch/token": [0]}}], r"ch/token must be \d+ by 100"),
        (lambda lines: [*lines[:2], [1]], "trace:3: not a JSON object"),
        (lambda lines: [*lines[:2], lines[2] | {"log_probabilities": [0]}], "trace:3: for this model"),
    ],
)
def test_a_damaged_trace_is_bad_input(trace, judged, damage, says):
    with pytest.raises(InputError, match=says):
        judged(damage(trace))


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--search pacm --trace trace", "only the greedy search"),
        ("--layers", "--layers needs --trace"),
        (f"--trace trace --layers --model={ENGLISH}", "only for the paper preset"),
    ],
)
def test_what_cannot_be_traced(sample_model, short_trees, tmp_path, monkeypatch, capsys, flags, says):
    monkeypatch.chdir(tmp_path)
    assert (
        parse.main([str(short_trees), "--model", str(sample_model), *flags.split(" ", 3), "-o", "parsed"])
        == 2
    )
    assert says in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
