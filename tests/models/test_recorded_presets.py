"""The presets' sizes, recipes and initial weights, with which the manual's accuracies were measured."""

from dataclasses import replace

import numpy as np
import pytest
from recorded.compare import expect_recorded

from refparse.models.presets import PRESETS, Recipe
from refparse.models.vocabulary import Vocabulary

VARIANTS = {"paper": ("paper", False), "best": ("best", False), "best, learning tags": ("best", True)}


@pytest.mark.parametrize("variant", VARIANTS)
def test_recipes_and_initial_weights(variant):
    preset, learns_tags = VARIANTS[variant]
    vocabulary = Vocabulary.of(["dogs", "bark"] * 2, ["NOUN", "VERB"], [(0, "root"), (2, "nsubj")])
    papers = PRESETS["paper"](True)
    found = {}
    for name, recipe in PRESETS[preset](True, learns_tags).items():
        if preset != "paper" and recipe == papers[name]:
            continue
        found[name] = repr(recipe)
        if isinstance(recipe, Recipe):
            weights = recipe.network.initial_weights(np.random.default_rng(0), vocabulary)
            for array, values in weights.items():
                found[f"{name}/{array} {values.shape}"] = round(float(np.abs(values).sum(dtype=float)), 3)
    expect_recorded("presets", variant, found, abs=0.002)


def test_the_initial_map_from_an_encoder():
    vocabulary = Vocabulary.of(["dogs"] * 2, ["NOUN"], [(0, "root")])
    vocabulary.encoder = {"mean": [0.0] * 12}
    network = replace(PRESETS["best"](True, True)["ch"].network, contextual=8)
    values = network.initial_weights(np.random.default_rng(0), vocabulary)["contextual"]
    expect_recorded(
        "presets", "encoder", {str(values.shape): round(float(np.abs(values).sum()), 3)}, abs=0.002
    )
