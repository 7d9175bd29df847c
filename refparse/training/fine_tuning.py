"""`--from`: a run that starts from a trained model, its *source*, and keeps that model's settings."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from refparse.bundle import ENGLISH
from refparse.models.model import Model, load_model
from refparse.models.systems import is_svm
from refparse.models.vocabulary import Vocabulary
from refparse.nn.autodiff import Weights
from refparse.runtime.errors import InputError

RATE = 2e-3  # Adam's, at its peak


def source_directory(name: str) -> Path:
    """`english` is the bundled model, unless a directory has that name."""
    return ENGLISH if name == "english" and not Path(name).exists() else Path(name)


def load_source(name: str, encoder: str | None) -> Model:
    """`encoder` is where the source's own encoder now lies."""
    if encoder and not Path(encoder).is_dir():
        raise InputError("--from keeps its model's encoder; --encoder can only name the folder that it is in")
    return load_model(source_directory(name), encoder)


def settings_of(source: Model) -> dict[str, Any]:
    """The options that it was trained with, which the run inherits unless they are given."""
    networks = [each.network for each in source.networks.values()]
    return {
        "system": source.system,
        "preset": source.preset,
        "tags": source.tags,
        "tag_column": source.tag_column,
        "punct": source.punct,
        "no_spaces": source.no_spaces,
        "multi_root": not all(network.single_root for network in networks),
        "non_projective": source.vocabulary.lifts or any(network.non_projective for network in networks),
    }


def refuse_changes(source: Model, given: Mapping[str, Any]) -> None:
    """Some settings are built into the weights."""
    own = settings_of(source)
    place = source.directory
    if is_svm(source.system) and "system" not in given:
        raise InputError(f"{place}: --from cannot fine-tune {source.system}, which is an SVM")
    if given.get("preset", source.preset) != source.preset:
        raise InputError(f"{place}: --from keeps its model's preset, {source.preset}; leave out --preset")
    if "embeddings" in given:
        raise InputError(f"{place}: --from keeps its model's word vectors; leave out --embeddings")
    if given.get("multi_root", own["multi_root"]) != own["multi_root"]:
        raise InputError(f"{place}: give --multi-root only if this model was trained with it")
    if own["non_projective"] and not given.get("non_projective", True):
        raise InputError(f"{place}: --from cannot undo its model's --non-projective")


def refuse_missing_networks(source: Model, system: str, needed: Collection[str]) -> None:
    missing = [name for name in sorted(needed) if name not in source.networks]
    if missing:
        cause = f"has no {' or '.join(missing)} network, which {system} would have to learn from scratch"
        able = ", ".join(source.systems) or "nothing yet"
        raise InputError(f"{source.directory}: {cause}; it parses as {able}")


def extended(old: Vocabulary, new: Vocabulary) -> Vocabulary:
    """New items go last, so that the old ones keep their rows. The new data's commonest root label leads."""
    return replace(
        old,
        words=_union(old.words, new.words),
        features=_union(old.features, new.features),
        tags=_union(old.tags, new.tags),
        feats=_union(old.feats, new.feats),
        lemmas=_union(old.lemmas, new.lemmas),
        word_labels=_union(old.word_labels, new.word_labels),
        root_labels=_union(new.root_labels, old.root_labels),
        lifts=old.lifts or new.lifts,
        lacks=new.lacks,  # the networks will learn that such a column is always empty
        unknown_share=max(old.unknown_share, new.unknown_share),
    )


def _union(first: list[str], then: list[str]) -> list[str]:
    known = set(first)
    return first + [item for item in then if item not in known]


def inherited(initial: Weights, source: Weights, old: Vocabulary, new: Vocabulary) -> Weights:
    """The source's weights, set into `initial`, whose arrays have room for an `extended` vocabulary."""
    # Labels are sorted, so a new one moves the old ones, and their actions with them.
    labels = np.searchsorted(new.labels, old.labels)  # each old label's new number
    shift_and_reduce = [0, 1]
    left_arcs = 2 + labels
    right_arcs = 2 + len(new.labels) + labels
    actions = np.concatenate([shift_and_reduce, left_arcs, right_arcs])
    is_transition_parser = "actions" in source

    for name, array in source.items():
        places = [np.arange(size) for size in array.shape]  # along each axis, where the old entries go
        if name in ("actions", "relations"):  # [abstractor, action, unit]
            places[1] = actions
        elif name.startswith("output.") and is_transition_parser:  # [..., action]
            places[-1] = actions
        elif name.endswith((".label.matrix", ".label.bias")):  # [..., label × unit]
            columns = np.arange(initial[name].shape[-1]).reshape(len(new.labels), -1)
            places[-1] = columns[labels].ravel()
        initial[name][np.ix_(*places)] = array
    return initial
