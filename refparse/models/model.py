"""A trained model, and its directory: `model.json` and one `.npz` for each network (docs/models.md)."""

import hashlib
import json
import math
import re
from dataclasses import dataclass, field, fields
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from refparse.corpus.text_files import text_output
from refparse.models.array_files import check_fit, packed, read_arrays, unpacked, write_arrays
from refparse.models.network import Network, Trained
from refparse.models.presets import PRESETS
from refparse.models.systems import READINGS, SYSTEMS, TAG_COLUMNS, TAG_SOURCES, DevChoice, is_reranked
from refparse.models.vocabulary import FIRST_ROW, Vocabulary
from refparse.nn.autodiff import Weights
from refparse.runtime.errors import InputError

# A model is saved in the oldest format that can hold it. Format 2 adds the `best` preset and packed arrays.
# Format 3 adds these names, of networks, settings and the vocabulary's parts. Unset, they are left out.
FORMAT = 3
_NEW_IN_3 = {"contextual", "encoder", "feats", "learns_tags", "lifts", "non_projective", "root_last"}
_NEW_IN_3 |= {"tokenizer"}
MANIFEST = "model.json"
_ARRAY_FILE = re.compile(r"[a-z-]+-[0-9a-f]{16}\.npz")
_MIXINGS = ("mixings", "beam_mixings")


@dataclass
class Model:
    system: str  # the one that was trained, and that parses by default
    preset: str
    tags: str  # "gold" or "predicted": what the parsers were trained on
    tag_column: str
    vocabulary: Vocabulary
    networks: dict[str, Trained] = field(default_factory=dict)
    mixings: dict[str, DevChoice] = field(default_factory=dict)  # by system
    beam_mixings: dict[str, DevChoice] = field(default_factory=dict)  # the best whose terms can be summed
    betas: dict[str, dict[str, float]] = field(default_factory=dict)  # by system, each reading's best
    finished: bool = False
    directory: Path | None = None  # that it was loaded from

    @property
    def systems(self) -> list[str]:
        """Those that it can parse as."""
        return [
            system
            for system, needed in SYSTEMS.items()
            if self.networks.keys() >= set(needed) and (system in self.mixings or not is_reranked(system))
        ]


def save_model(model: Model, directory: Path, packs: bool = False) -> None:
    """Array files are named by their content, so until the manifest is replaced the old model stays whole.

    With `packs`, the networks' weights are rounded to 8 bits.
    """
    vocabulary = _settings(model.vocabulary)
    vocabulary["vectors"] = _store(directory, "vectors", {"vectors": model.vocabulary.vectors})
    networks: dict[str, dict[str, Any]] = {}
    for name, (network, weights, dev) in model.networks.items():
        file_name = _store(directory, name, packed(weights) if packs else weights)
        networks[name] = {"settings": _settings(network), "dev": dev, "file": file_name}
    names = {*vocabulary, *networks, *(name for each in networks.values() for name in each["settings"])}
    manifest = {
        "format": 3 if names & _NEW_IN_3 else 2 if packs or model.preset != "paper" else 1,
        **{key: getattr(model, key) for key in ("system", "preset", "tags", "tag_column", "finished")},
        **{key: {system: each._asdict() for system, each in getattr(model, key).items()} for key in _MIXINGS},
        **({"betas": model.betas} if model.betas else {}),
        "networks": networks,
        "vocabulary": vocabulary,
    }
    with text_output(directory / MANIFEST) as file:
        json.dump(manifest, file, indent=1)
    in_use = {vocabulary["vectors"], *(network["file"] for network in networks.values())}
    for path in directory.iterdir():
        if _ARRAY_FILE.fullmatch(path.name) and path.name not in in_use:
            path.unlink()


def _settings(record: Network | Vocabulary) -> dict[str, Any]:
    values = {each.name: getattr(record, each.name) for each in fields(record)}
    return {name: value for name, value in values.items() if name not in _NEW_IN_3 or value}


def _store(directory: Path, name: str, arrays: Weights) -> str:
    digest = hashlib.sha256()
    for key, array in arrays.items():
        digest.update(f"{key}{array.shape}".encode())
        digest.update(array.tobytes())
    path = directory / f"{name}-{digest.hexdigest()[:16]}.npz"
    write_arrays(path, arrays)
    return path.name


def read_versioned(path: Path, newest: int = FORMAT) -> dict[str, Any]:
    """A JSON object whose `format` this release knows."""
    try:
        content = json.loads(path.read_bytes())
        version = content["format"]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: is truncated, damaged, or not refparse's ({error})") from None
    if version not in range(1, newest + 1):
        cause = f"has format {version!r}, and this refparse reads up to {newest}"
        raise InputError(f"{path}: {cause}; upgrade refparse")
    return content


def load_model(directory: Path) -> Model:
    path = directory / MANIFEST
    if not path.is_file():
        raise InputError(f"{directory}: no model here ({MANIFEST} is missing); make one with refparse train")
    manifest = read_versioned(path)
    try:
        return _model_of(manifest, directory)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, MemoryError) as error:
        raise InputError(f"{path}: is damaged ({type(error).__name__}: {error})") from None


def _model_of(manifest: dict[str, Any], directory: Path) -> Model:
    vocabulary = _vocabulary_of(manifest["vocabulary"], directory)
    settings = {key: manifest[key] for key in ("system", "preset", "tags", "tag_column", "finished")}
    model = Model(**settings, vocabulary=vocabulary, betas=manifest.get("betas", {}), directory=directory)
    for key, system in product(_MIXINGS, manifest["mixings"]):
        getattr(model, key)[system] = mixing = DevChoice(**manifest[key][system])
        if mixing.reading not in READINGS or not 0 <= mixing.beta <= 1:
            raise ValueError(f"{system} has no such mixing as {mixing}")
    for key, choices in (("system", SYSTEMS), ("tags", TAG_SOURCES), ("tag_column", TAG_COLUMNS)):
        if manifest[key] not in choices:
            raise ValueError(f"{key} is none of {', '.join(choices)}")
    if not all(0 <= beta <= 1 for betas in model.betas.values() for beta in betas.values()):
        raise ValueError("a β is not from 0 to 1")
    recipes = PRESETS[model.preset](True)
    for name, stored in manifest["networks"].items():
        network, path = type(recipes[name].network)(**stored["settings"]), directory / stored["file"]
        weights = unpacked(read_arrays(path))
        _check_settings(network, recipes[name].network)
        no_draws: Any = _NoDraws(2 * sum(array.size for array in weights.values()))
        check_fit(path, weights, network.initial_weights(no_draws, vocabulary))
        model.networks[name] = Trained(network, weights, stored["dev"])
    return model


def _vocabulary_of(stored: dict[str, Any], directory: Path) -> Vocabulary:
    for key in (each.name for each in fields(Vocabulary) if each.type == list[str]):
        if not (isinstance(names := stored.get(key, []), list) and set(map(type, names)) <= {str}):
            raise TypeError(f"the vocabulary's {key} are not a list of strings")
    arrays: dict[str, Any] = read_arrays(path := directory / stored["vectors"])
    vocabulary = Vocabulary(**stored | arrays)
    shape = FIRST_ROW + len(vocabulary.pretrained), arrays["vectors"].shape[-1]
    check_fit(path, arrays, {"vectors": np.broadcast_to(0.0, shape)})
    return vocabulary


def _check_settings(network: Any, preset: Any) -> None:
    for key, value in vars(network).items():
        kind = type(getattr(preset, key))
        if kind is list and set(map(type, value)) - {str}:
            raise ValueError(f"{key} must be strings")
        if kind in (bool, int, str) and (type(value) is not kind or (kind is int and not 0 <= value < 10**6)):
            raise ValueError(f"{key} cannot be {value!r:.40}")
        if kind is tuple and any(list(map(type, pair)) != [int, int] for pair in value):
            raise ValueError(f"{key} must be pairs of whole numbers")


@dataclass
class _NoDraws:
    """Stands for the generator where only the weights' shapes are wanted: real draws take most of a load."""

    weights_left: int  # damaged sizes are stopped by this; it is generous, as some draws are thrown away

    def normal(self, _: float, __: float, shape: tuple[int, ...]) -> np.ndarray:
        self.weights_left -= math.prod(shape)
        if self.weights_left < 0:
            raise ValueError("the stored weights do not fit these sizes")
        return np.zeros(shape, np.float32)

    uniform = normal
