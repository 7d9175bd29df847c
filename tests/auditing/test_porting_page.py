"""docs/porting.md is true: its program gives refparse's rewards, and it names every array and layer."""

import json
import re

import numpy as np
import pytest
from auditing.audit_targets import replay

import refparse
from refparse.auditing.traces.layers import PARSER_LAYERS, SCORER_LAYERS
from refparse.auditing.truth.systems import tree_building

TOTALS = {"max": lambda terms: max(terms, default=-np.inf), "log-sum": np.logaddexp.reduce}


@pytest.fixture(scope="module")
def page(pytestconfig):
    return (pytestconfig.rootpath / "docs/porting.md").read_text("utf-8")


@pytest.mark.parametrize("reward", TOTALS)
@pytest.mark.parametrize("single_root", [True, False])
def test_the_rewards_in_closed_form(page, single_root, reward):
    (program,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    names = {}
    exec(program, names)
    rng = np.random.default_rng(0)
    for words in [1, 2, 3, 3, 4, 4, 5, 7, 9]:
        scores = rng.normal(size=(words + 1, words + 1))
        run, _ = tree_building(single_root).random_run(rng, words)
        for step in range(len(run)):
            expected = refparse.future_rewards(scores, run[:step], single_root=single_root, reward=reward)
            found = names["rewards"](scores, *replay(run[:step]), single_root, TOTALS[reward])
            assert found == pytest.approx(expected)


@pytest.mark.slow
def test_every_layer_and_array_is_named(page, sample_model):
    networks = json.loads((sample_model / "model.json").read_bytes())["networks"]
    for network, layers in (("scorer", SCORER_LAYERS), ("ch", PARSER_LAYERS)):
        for layer in layers:
            assert f"**`{network}/{layer}`**" in page
        with np.load(sample_model / networks[network]["file"]) as arrays:
            for name in arrays:
                assert f"`{name}`" in page or f"`{name.rpartition('.')[0]}.*`" in page
