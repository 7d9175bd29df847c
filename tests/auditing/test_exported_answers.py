"""An exported case can be judged from its own line, as a project without Python would judge it."""

import json
from functools import partial

import numpy as np
import pytest
from auditing import audit_targets as targets

from refparse.auditing.cases import plan
from refparse.auditing.running.case_files import export
from refparse.auditing.settings import Settings

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture
def exported(tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "CALLS_UP_TO", {3: 60})

    def run(kind, **flags):
        export(str(tmp_path / "cases"), Settings(kind, max_length=3, **flags))
        lines = (tmp_path / "cases").read_text().splitlines()
        return [json.loads(line, parse_constant=pytest.fail) for line in lines]

    return run


def score_of(heads, scores):
    return scores[heads, range(1, len(scores))].sum()


def arc_shares(scores, line):
    samples = np.array(targets.sample(scores, line["count"], line["seed"]))
    return np.pad([(samples == head).mean(axis=0) for head in range(len(scores))], ((0, 0), (1, 0)))


def rewards(scores, line, total=targets.maximum):
    return list(targets.rewards_by_masks(scores, line["actions"], total=total).values())


def constrained(scores, line):
    return score_of(
        targets.constrained(scores, line["required"], list(map(tuple, line["forbidden"]))), scores
    )


@pytest.mark.parametrize(
    ("kind", "flags", "answer"),
    [
        ("best-tree", {}, lambda s, _: score_of(targets.eisner(s), s)),
        ("log-partition", {}, lambda s, _: targets.inside(s)),
        ("log-partition", {"linear": True}, lambda s, _: np.exp(targets.inside(s))),
        ("marginals", {"transposed": True}, lambda s, _: targets.inside_outside(s.T).T),
        ("entropy", {}, lambda s, _: targets.entropy(s)),
        ("k-best", {}, lambda s, line: [score_of(heads, s) for heads in targets.k_best(s, line["k"])]),
        ("constrained", {}, constrained),
        ("sample", {}, arc_shares),
        ("future-rewards", {}, rewards),
        ("future-rewards", {"reward": "log-sum"}, partial(rewards, total=targets.log_sum)),
    ],
)
def test_an_independent_answer_is_within_the_tolerance(exported, kind, flags, answer):
    lines = [line for line in exported(kind, **flags) if line["has_tree"]]
    assert len(lines) > 20
    for line in lines:
        expected = line["expected"]
        expected = np.array(list(expected.values()) if isinstance(expected, dict) else expected, float)
        found = answer(np.array(line["scores"], float), line)
        np.testing.assert_allclose(found, expected, rtol=0, atol=line["tolerance"])
    if kind != "sample":
        assert np.median([line["tolerance"] for line in lines]) < 1e-6


def test_a_batch_has_an_answer_for_each_sentence(exported):
    for line in exported("log-partition", batched=True):
        assert len(line["batch"]) == len(line["expected"]) == len(line["tolerance"]) == len(line["has_tree"])
        for scores, expected, tolerance in zip(line["batch"], line["expected"], line["tolerance"]):
            assert targets.inside(np.array(scores, float)) == pytest.approx(float(expected), abs=tolerance)


def test_an_oracles_answer_is_each_legal_actions_cost(exported):
    for line in exported("oracle"):
        costs = targets.goldberg_nivre(line["gold_heads"], line["actions"])
        assert line["expected"] == {action: cost - min(costs.values()) for action, cost in costs.items()}
