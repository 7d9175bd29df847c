"""All that opens what earlier releases stored: models in formats 1 to 3, and checkpoints in 1 and 2.

The rest of the package knows only the current formats. `tests/stored/` has a sample of each older one.

    model format        what it brought
    2                   the `best` preset, and packed arrays
    3                   networks that learn tags, crossing arcs, encoders and tokenizers
    4                   no rare words and no addresses; digests of an encoder; every key is always written

    checkpoint format   what it brought
    2                   networks that learn tags, and composed accents
    3                   no rare words and no addresses; --no-spaces as a field
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from refparse.corpus.spacing import composed
from refparse.corpus.typography import with_plain_marks
from refparse.corpus.word_vectors import read_word_vectors
from refparse.models.duan.pair_svm import Svm
from refparse.models.network import Trained
from refparse.models.privacy import COMMON_VECTORS, has_address
from refparse.models.systems import TOKENIZER
from refparse.models.vocabulary import FIRST_ROW, Vocabulary, feature_counts, normalised
from refparse.models.zhou.embedding import WORD_TABLE

MODEL_FORMAT = 4
CHECKPOINT_FORMAT = 3

_HAS_SHAPES = re.compile(r"\d?c ")  # a tokenizer's feature
_SHAPE_OF_ADDRESS = re.compile(r"c [^c\s]*(?:a://|a@a)[^c\s]*")

# ======== Models


def current_manifest(stored: dict[str, Any]) -> dict[str, Any]:
    """The content of a `model.json`, with every key that the current format has."""
    if stored["format"] == MODEL_FORMAT:
        return stored
    unset = {"feats": [], "lemmas": [], "lifts": False, "encoder": {}, "lacks": [], "unknown_share": 0.0}
    vocabulary = unset | stored["vocabulary"]
    manifest: dict[str, Any] = {"betas": {}, "punct": "keep", "no_spaces": False} | stored
    manifest["vocabulary"] = vocabulary
    if vocabulary["encoder"]:
        vocabulary["encoder"] = _current_encoder(vocabulary["encoder"])
    manifest["tags"] = tags_of_old_model(stored["tags"], has_encoder=bool(vocabulary["encoder"]))
    if TOKENIZER in manifest["networks"]:
        _rename_tokenizer_features(manifest["networks"][TOKENIZER]["settings"])
    return manifest


def _rename_tokenizer_features(tokenizer: dict[str, Any]) -> None:
    """Curly quotes are now read as plain ones, and all addresses alike.

    What was learned of the old reading goes to the new, unless a commoner feature has that name already.
    """
    features = tokenizer["features"]
    taken = set(features)
    for row, feature in enumerate(features):
        renamed = feature if tokenizer["cuts_anywhere"] else with_plain_marks(feature)
        if _HAS_SHAPES.match(feature):
            renamed = _SHAPE_OF_ADDRESS.sub("c <aa>", renamed)
        if renamed not in taken:
            features[row] = renamed
            taken.add(renamed)


def tags_of_old_model(tags: str, has_encoder: bool) -> str:
    """With an encoder the networks learned tags, but the model said `gold` unless it was told otherwise."""
    return "predicted" if has_encoder else tags


def _current_encoder(record: dict[str, Any]) -> dict[str, Any]:
    """A folder's `revision` was the SHA-256 of its embeddings. A commit on the hub is shorter."""
    if len(record["revision"]) == 64:
        return record | {"revision": None, "digests": {"embeddings": record["revision"]}}
    return record | {"digests": {}}


def without_private_words(
    vocabulary: Vocabulary, networks: Mapping[str, Trained]
) -> tuple[Vocabulary, dict[str, Trained]]:
    """An older model's vocabulary and networks, less its addresses and the words that were seen only once.

    That takes no treebank: a spelling feature was kept only if it was seen twice, and each word is one.
    """
    features = [each for each in vocabulary.features if not has_address(each)]
    seen_twice = {each.removeprefix("w ") for each in features if each.startswith("w ")}
    has_svm = any(isinstance(each.network, Svm) for each in networks.values())
    words, word_rows = _kept(vocabulary.words, seen_twice, keeps_places=has_svm)
    features, feature_rows = _kept(vocabulary.features, set(features), keeps_places=has_svm)

    common = set(vocabulary.pretrained[:COMMON_VECTORS])
    keys = [key for key in vocabulary.pretrained if key in common or key.lower() in seen_twice]
    keys = [key for key in keys if not has_address(key)]
    vectors = vocabulary.vectors[_rows_of(keys, vocabulary.pretrained)]

    cleaned = {}
    for name, trained in networks.items():
        if name == TOKENIZER:
            cleaned[name] = _tokenizer_without_private_words(trained, seen_twice)
        elif isinstance(trained.network, Svm):
            cleaned[name] = trained
        else:
            cleaned[name] = _with_rows(trained, feature_rows if trained.network.spelling else word_rows)
    return replace(vocabulary, words=words, features=features, pretrained=keys, vectors=vectors), cleaned


def _tokenizer_without_private_words(trained: Trained, seen_twice: set[str]) -> Trained:
    """It has a vocabulary of its own, whose features were all seen twice."""
    old: Any = trained.network
    features = [each for each in old.features if not has_address(each)]
    spelled_out = {
        token: words
        for token, words in old.spelled_out.items()
        if all(normalised(word) in seen_twice for word in words) and not has_address(token)
    }
    cleaned = trained._replace(network=replace(old, features=features, spelled_out=spelled_out))
    return _with_rows(cleaned, _rows_of(features, old.features))


def _kept(items: Sequence[str], allowed: set[str], keeps_places: bool) -> tuple[list[str], np.ndarray]:
    """The items that stay, and their old rows.

    An SVM has hashed the numbers of the rows, so in its model an item that goes leaves its place empty.
    """
    if keeps_places:
        return [item if item in allowed else "" for item in items], np.arange(FIRST_ROW + len(items))
    kept = [item for item in items if item in allowed]
    return kept, _rows_of(kept, items)


def _rows_of(kept: Sequence[str], items: Sequence[str]) -> np.ndarray:
    """The rows that stay, of a table that `items` index."""
    row_of = {item: row for row, item in enumerate(items, FIRST_ROW)}
    return np.array([*range(FIRST_ROW), *(row_of[item] for item in kept)])


def _with_rows(trained: Trained, rows: np.ndarray) -> Trained:
    return trained._replace(weights=trained.weights | {WORD_TABLE: trained.weights[WORD_TABLE][rows]})


# ======== Checkpoints. A run that an earlier release began goes on under that release's rules, since its
# ======== tables have a row for every word. Its model loses the private ones whenever it is saved.


def current_run_record(stored: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The content of a checkpoint's `run.json`, with every key that the current format has."""
    if stored["format"] == CHECKPOINT_FORMAT:
        return stored
    identity = dict.fromkeys(["--non-projective", "--encoder", "--from"]) | stored["identity"]
    return stored | {
        "format": CHECKPOINT_FORMAT,
        "begun_in_format": stored["format"],
        "identity": identity,
        "no_spaces": (folder / "tokenizer-unspaced.state.npz").exists(),
    }


def outdated_states(stored_format: int, folder: Path) -> list[Path]:
    """The files of an older checkpoint whose vocabulary is now made otherwise. Those networks start again."""
    if stored_format == CHECKPOINT_FORMAT:
        return []
    pattern = re.compile(r"(tokenizer-(un)?spaced|tagger-fold-\d+)\.state\.npz")
    return [path for path in folder.iterdir() if pattern.fullmatch(path.name)]


def settings_of_old_run(identity: Mapping[str, Any]) -> dict[str, Any]:
    """The settings whose defaults have changed since, as the run had them."""
    return {
        "tags": identity["--tags"],
        "tag_column": identity["--tag-column"],
        "punct": identity["--punct"],
        "non_projective": bool(identity["--non-projective"]),
    }


def old_run_learns_tags(begun_in_format: int) -> bool:
    """Whether its `best` networks could."""
    return begun_in_format > 1


def vocabulary_of_old_run(begun_in_format: int, vocabulary: Vocabulary, words: Sequence[str]) -> Vocabulary:
    """It had every word, and addresses among its features."""
    if begun_in_format > 1:
        words = [composed(word) for word in words]
    features = [feature for feature, count in feature_counts(words).items() if count > 1]
    return replace(vocabulary, words=sorted(set(map(normalised, words))), features=sorted(features))


def vectors_of_old_run(path: str, words: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """It had a vector for every training and dev word."""
    return read_word_vectors(path, {*words, *(word.lower() for word in words)}, COMMON_VECTORS)


def svm_settings(stored: Mapping[str, Any], current: Mapping[str, Any]) -> dict[str, Any]:
    """Those in an SVM's checkpoint. One that is newer than the checkpoint stays off."""
    newer = {name: False for name in ("root_last", "spelling") if name in current}
    return newer | dict(stored)


# ======== The record of training


def start_without_paths(start: dict[str, Any]) -> dict[str, Any]:
    """An entry of `train.json`. It used to have --from, --encoder and a pipe's name as they were given."""
    start = dict(start)
    for key in ("train", "dev", "embeddings", "source", "encoder"):
        value = start.get(key)
        if isinstance(value, str):
            start[key] = {"name": _last_part_if_absolute(value)}
        elif value:
            start[key] = value | {"name": _last_part_if_absolute(value["name"])}
    return start


def log_without_paths(text: str) -> str:
    """A `train.log` used to name an encoder's folder in full."""
    return re.sub(r"(?<=reading the sentences with ).*", lambda name: _last_part_if_absolute(name[0]), text)


def _last_part_if_absolute(name: str) -> str:
    path = PureWindowsPath(name)  # which reads both kinds of slash
    return path.name if path.anchor else name


def is_old_log(first_line: str, starts: Sequence[Mapping[str, Any]]) -> bool:
    """Whether an earlier release wrote a `train.log`, which had no heading then. `starts` lie beside it."""
    return bool(starts) and "machine" not in starts[0] and first_line.startswith("train: ")
