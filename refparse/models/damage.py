"""Checks on what `model.json` says, so that a damaged one is refused before it can mislead or take long.

Each raises ValueError or TypeError, to which `load_model` adds the file's name.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from refparse.metrics.punctuation import RULES
from refparse.models.network import Network
from refparse.models.systems import READINGS, SYSTEMS, TAG_COLUMNS, TAG_SOURCES
from refparse.models.vocabulary import Vocabulary
from refparse.nn.autodiff import Weights

MAX_SIZE = 10**6  # of any whole number in a network's settings


def check_manifest(manifest: Mapping[str, Any]) -> None:
    choices_of = {"system": SYSTEMS, "tags": TAG_SOURCES, "tag_column": TAG_COLUMNS, "punct": RULES}
    for key, choices in choices_of.items():
        if manifest[key] not in choices:
            raise ValueError(f"{key} is none of {', '.join(choices)}")

    for system in manifest["mixings"]:
        for mixing in (manifest["mixings"][system], manifest["beam_mixings"][system]):
            if mixing["reading"] not in READINGS or not 0 <= mixing["beta"] <= 1:
                raise ValueError(f"{system} has no such mixing as {mixing}")
    for betas in manifest["betas"].values():
        if not all(0 <= beta <= 1 for beta in betas.values()):
            raise ValueError("a β is not from 0 to 1")
    _check_vocabulary(manifest["vocabulary"])


def _check_vocabulary(stored: Mapping[str, Any]) -> None:
    for each in fields(Vocabulary):
        if each.type == list[str] and not _is_list_of_strings(stored.get(each.name, [])):
            raise TypeError(f"the vocabulary's {each.name} are not a list of strings")
    if not 0 <= stored["unknown_share"] <= 1:
        raise ValueError("unknown_share is not from 0 to 1")
    encoder = stored["encoder"]
    if encoder:
        kinds = {"name": str, "revision": str | None, "digests": dict, "mean": list, "deviation": list}
        for key, kind in kinds.items():
            if not isinstance(encoder[key], kind):
                raise TypeError(f"the encoder's {key} cannot be {encoder[key]!r:.40}")


def check_settings(network: Network, usual: Network) -> None:
    """Each setting must be of the kind that it is in `usual`, the preset's network."""
    for name, value in vars(network).items():
        kind = type(getattr(usual, name))
        if kind is list and not _is_list_of_strings(value):
            raise ValueError(f"{name} must be strings")
        if kind is tuple and any(list(map(type, pair)) != [int, int] for pair in value):
            raise ValueError(f"{name} must be pairs of whole numbers")
        if kind in (bool, int, str) and type(value) is not kind:
            raise ValueError(f"{name} cannot be {value!r:.40}")
        if kind is int and not 0 <= value < MAX_SIZE:
            raise ValueError(f"{name} cannot be {value!r:.40}")


def _is_list_of_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def expected_weights(network: Network, vocabulary: Vocabulary, stored: Weights) -> Weights:
    """Zeros, in the shapes that these settings call for. Sizes far past the stored weights are refused."""
    stored_count = sum(array.size for array in stored.values())
    no_draws: Any = _NoDraws(weights_left=2 * stored_count)  # twice, since some draws are thrown away
    return network.initial_weights(no_draws, vocabulary)


@dataclass
class _NoDraws:
    """Stands in for a random generator where only shapes are wanted: real draws would take most of a load."""

    weights_left: int

    def normal(self, _: float, __: float, shape: tuple[int, ...]) -> np.ndarray:
        self.weights_left -= math.prod(shape)
        if self.weights_left < 0:
            raise ValueError("the stored weights do not fit these sizes")
        return np.zeros(shape, np.float32)

    uniform = normal
