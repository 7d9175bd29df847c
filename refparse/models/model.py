"""A trained model, and its directory: `model.json` and one `.npz` for each network (docs/models.md)."""

import json
from dataclasses import dataclass, field, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from refparse.corpus.text_files import text_output
from refparse.models import array_files, damage, upgrade
from refparse.models.network import Network, Trained
from refparse.models.presets import PRESETS
from refparse.models.pretrained import relocated
from refparse.models.systems import SYSTEMS, DevChoice, is_reranked
from refparse.models.upgrade import MODEL_FORMAT
from refparse.models.vocabulary import FIRST_ROW, Vocabulary
from refparse.nn.autodiff import Weights
from refparse.runtime.errors import InputError

MANIFEST = "model.json"
# The fields of a Model that the manifest holds just as they are.
_PLAIN_FIELDS = ("system", "preset", "tags", "tag_column", "punct", "no_spaces", "finished", "betas")


@dataclass
class Model:
    system: str  # the one that was trained, and that parses by default
    preset: str
    tags: str  # "gold" or "predicted": the tags that it parses with by default
    tag_column: str
    vocabulary: Vocabulary
    networks: dict[str, Trained] = field(default_factory=dict)
    mixings: dict[str, DevChoice] = field(default_factory=dict)  # by system
    beam_mixings: dict[str, DevChoice] = field(default_factory=dict)  # the best whose terms can be summed
    betas: dict[str, dict[str, float]] = field(default_factory=dict)  # by system, each reading's best
    finished: bool = False
    punct: str = "keep"  # the punctuation rule of its dev scores
    no_spaces: bool = False  # whether its tokenizer was trained with --no-spaces
    directory: Path | None = None  # that it was loaded from
    has_private_words: bool = False  # as an earlier release's model may; saving it leaves them out

    def without_private_words(self) -> "Model":
        if not self.has_private_words:
            return self
        vocabulary, networks = upgrade.without_private_words(self.vocabulary, self.networks)
        return replace(self, vocabulary=vocabulary, networks=networks, has_private_words=False)

    @property
    def systems(self) -> list[str]:
        """Those that it can parse as."""
        return [
            system
            for system, needed in SYSTEMS.items()
            if self.networks.keys() >= set(needed) and (system in self.mixings or not is_reranked(system))
        ]


# ======== Saving


def save_model(model: Model, directory: Path, packs: bool = False) -> None:
    """Array files are named by their content, so until the manifest is replaced the old model stays whole.

    With `packs`, the networks' weights and the word vectors are rounded to 8 bits.
    """
    stored_manifest(directory)  # refuses to replace somebody else's
    model = model.without_private_words()
    vocabulary = _fields_of(model.vocabulary)
    vectors = {"vectors": model.vocabulary.vectors}
    vocabulary["vectors"] = _store(directory, "vectors", array_files.packed(vectors) if packs else vectors)
    networks: dict[str, dict[str, Any]] = {}
    for name, (network, weights, dev) in model.networks.items():
        file_name = _store(directory, name, array_files.packed(weights) if packs else weights)
        networks[name] = {"settings": _fields_of(network), "dev": dev, "file": file_name}
    manifest = {
        "format": MODEL_FORMAT,
        **{name: getattr(model, name) for name in _PLAIN_FIELDS},
        "mixings": {system: mixing._asdict() for system, mixing in model.mixings.items()},
        "beam_mixings": {system: mixing._asdict() for system, mixing in model.beam_mixings.items()},
        "networks": networks,
        "vocabulary": vocabulary,
    }
    with text_output(directory / MANIFEST) as file:
        json.dump(manifest, file, indent=1)

    in_use = {vocabulary["vectors"], *(network["file"] for network in networks.values())}
    for path in directory.iterdir():
        if path.name not in in_use and array_files.is_named_by_its_content(path):
            path.unlink()


def _fields_of(record: Network | Vocabulary) -> dict[str, Any]:
    return {each.name: getattr(record, each.name) for each in fields(record)}


def _store(directory: Path, stem: str, arrays: Weights) -> str:
    file_name = array_files.name_by_content(stem, arrays)
    array_files.write_arrays(directory / file_name, arrays)
    return file_name


def stored_manifest(directory: Path) -> dict[str, Any] | None:
    """That of a model which is about to be replaced, in whatever format. None if there is no model."""
    return read_own_json(directory / MANIFEST, keys={"format", "networks", "vocabulary"})


def read_own_json(path: Path, keys: set[str]) -> dict[str, Any] | None:
    """A file that is about to be replaced. Unless it is an object with these keys, it is somebody else's."""
    if not path.exists():
        return None
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        content = None
    if not (isinstance(content, dict) and content.keys() >= keys):
        advice = "refparse will not replace it, so move it or name another directory"
        raise InputError(f"{path}: is truncated, damaged, or not refparse's; {advice}")
    return content


# ======== Loading


def load_model(directory: Path, encoder: str | PathLike[str] | None = None) -> Model:
    """`encoder` is the folder where the model's pretrained encoder now lies, if it has moved."""
    path = directory / MANIFEST
    if not path.is_file():
        raise InputError(f"{directory}: no model here ({MANIFEST} is missing); make one with refparse train")
    stored = read_versioned(path)
    try:
        model = _model_of(upgrade.current_manifest(stored), directory)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, MemoryError) as error:
        raise InputError(f"{path}: is damaged ({type(error).__name__}: {error})") from None
    model.has_private_words = stored["format"] < MODEL_FORMAT
    if encoder is not None:
        model.vocabulary.encoder = relocated(model.vocabulary.encoder, Path(encoder))
    return model


def read_versioned(path: Path, newest: int = MODEL_FORMAT) -> dict[str, Any]:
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


def _model_of(manifest: dict[str, Any], directory: Path) -> Model:
    damage.check_manifest(manifest)
    vocabulary = _vocabulary_of(manifest["vocabulary"], directory)
    plain_fields = {name: manifest[name] for name in _PLAIN_FIELDS}
    model = Model(**plain_fields, vocabulary=vocabulary, directory=directory)
    for system in manifest["mixings"]:
        model.mixings[system] = DevChoice(**manifest["mixings"][system])
        model.beam_mixings[system] = DevChoice(**manifest["beam_mixings"][system])
    recipes = PRESETS[model.preset](True)
    for name, entry in manifest["networks"].items():
        model.networks[name] = _network_of(entry, recipes[name].network, vocabulary, directory)
    return model


def _vocabulary_of(entry: dict[str, Any], directory: Path) -> Vocabulary:
    path = directory / entry["vectors"]
    arrays = array_files.unpacked(array_files.read_arrays(path))
    vocabulary = replace(Vocabulary(**entry), vectors=arrays["vectors"])
    shape = (FIRST_ROW + len(vocabulary.pretrained), vocabulary.vectors.shape[-1])
    array_files.check_fit(path, arrays, {"vectors": np.broadcast_to(0.0, shape)})
    return vocabulary


def _network_of(entry: dict[str, Any], usual: Network, vocabulary: Vocabulary, directory: Path) -> Trained:
    """`usual` is the preset's network of this name, which gives the class."""
    network = type(usual)(**entry["settings"])
    damage.check_settings(network, usual)
    path = directory / entry["file"]
    weights = array_files.unpacked(array_files.read_arrays(path))
    array_files.check_fit(path, weights, damage.expected_weights(network, vocabulary, weights))
    return Trained(network, weights, entry["dev"])
