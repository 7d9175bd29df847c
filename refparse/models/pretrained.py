"""Frozen contextual word vectors from a Hugging Face model: the only code that uses `transformers`.

A model's *record* of its encoder is a dictionary, stored in `model.json`:

    name              the encoder's name on the hub, or the absolute path of its folder
    revision          its commit on the hub; None for a folder
    digests           the SHA-256 of each of its parts, by which a folder is recognised
    mean, deviation   of each unit in training
"""

import hashlib
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from refparse.runtime.batching import batches_by_length
from refparse.runtime.errors import InputError

# Layers are averaged between these shares of the encoder's depth, since syntax lies in the middle.
LOWEST_LAYER = 1 / 3
HIGHEST_LAYER = 3 / 4
MAX_WINDOW = 512  # pieces that are read at once
MAX_PIECES_OF_A_WORD = 16
BATCH_PIECES = 2000

EncoderRecord = dict[str, Any]


def identified(name: str) -> EncoderRecord:
    """Loads an encoder for training, checks that it works, and returns its record."""
    _loaded.cache_clear()  # a folder may have changed since it was last loaded
    if Path(name).is_dir():
        name = str(Path(name).resolve())
        revision = None
    else:
        revision = _latest_revision(name)
    encoder = _loaded(name, revision)
    with _refusing_errors(name):
        last_piece = max(encoder.tokenizer.get_vocab().values())
        encoder.of_parts([np.full(encoder.window, last_piece)])  # so that no sentence can fail later
    return {"name": name, "revision": revision, "digests": encoder.digests}


def relocated(record: EncoderRecord, folder: Path) -> EncoderRecord:
    """The record of an encoder that now lies in this folder. It is checked when it is first used."""
    if not record:
        raise InputError(f"{folder}: this model was trained without --encoder, so it has no use for one")
    if not folder.is_dir():
        raise InputError(f"{folder}: is not a folder")
    return record | {"name": str(folder.resolve()), "revision": None}


def encoded(record: EncoderRecord, sentences: Sequence[Sequence[str]]) -> list[np.ndarray]:
    """For each sentence, [word, unit]: the mean of each word's pieces. A long sentence is read in parts."""
    encoder = _recorded(record)
    pieces = [encoder.pieces_of(sentence) for sentence in sentences]  # [sentence][word][piece]
    parts = []
    for of_words in pieces:
        of_sentence = np.concatenate(of_words)
        parts += np.array_split(of_sentence, math.ceil(len(of_sentence) / encoder.window))
    piece_vectors = np.concatenate(encoder.of_parts(parts))  # [piece, unit], through all the sentences

    counts = np.array([len(of_word) for of_words in pieces for of_word in of_words])
    first_pieces = np.cumsum(counts) - counts
    word_vectors = np.add.reduceat(piece_vectors, first_pieces) / counts[:, None]
    sentence_ends = np.cumsum([len(sentence) for sentence in sentences])
    return np.split(word_vectors.astype(np.float16), sentence_ends[:-1])


def whole_word_embeddings(record: EncoderRecord) -> tuple[list[str], np.ndarray]:
    """The words that the encoder reads as one piece, and their input embeddings, indexed [word, unit]."""
    encoder = _recorded(record)
    pieces = sorted(set(encoder.tokenizer.get_vocab().values()) - set(encoder.tokenizer.all_special_ids))
    spellings = [encoder.tokenizer.decode([piece]).strip() for piece in pieces]
    piece_of = {
        word: piece
        for word, piece, as_a_word in zip(spellings, pieces, encoder.pieces_of(spellings))
        if as_a_word == [piece] and word.isprintable() and word.split() == [word]
    }
    table = encoder.network.get_input_embeddings().weight.detach().numpy()
    return list(piece_of), table[list(piece_of.values())]


@dataclass
class _Encoder:
    tokenizer: Any
    network: Any  # without the top layers, which are not used
    opening: list[int]  # the special pieces before a text
    closing: list[int]  # and after it

    @cached_property
    def window(self) -> int:
        """How many of a text's pieces it reads at once. A tokenizer may claim more than its network has."""
        limits = [MAX_WINDOW, self.tokenizer.model_max_length]
        positions = getattr(self.network.config, "max_position_embeddings", None)
        if positions and positions > 0:
            # RoBERTa and its kin number their positions from just after the padding's row.
            padding_row = getattr(getattr(self.network, "embeddings", None), "padding_idx", None)
            limits.append(positions if padding_row is None else positions - padding_row - 1)
        return min(limits) - 2  # room for the special pieces

    @cached_property
    def digests(self) -> dict[str, str]:
        """Weights count by their values alone, so it does not matter how their file was saved."""
        embeddings = self.network.get_input_embeddings().weight
        layers = [array for name, array in self.network.named_parameters() if not name.startswith("pooler.")]
        vocabulary = sorted(self.tokenizer.get_vocab().items())
        spelled = self.pieces_of(["Café", "NAÏVE", "don't", "中文"])  # shows any folding of case or accents
        settings = [getattr(self.network.config, name, None) for name in _SETTINGS_WITH_NO_WEIGHTS]
        return {
            "embeddings": _digest_of_weights([embeddings]),
            "layers": _digest_of_weights(layers),
            "tokenizer": hashlib.sha256(json.dumps([vocabulary, spelled]).encode()).hexdigest(),
            "settings": hashlib.sha256(json.dumps(settings).encode()).hexdigest(),
        }

    def pieces_of(self, words: Sequence[str]) -> list[list[int]]:
        spaced = [f" {word}" for word in words]  # a byte-pair piece holds the space before it
        found = self.tokenizer(spaced, add_special_tokens=False, split_special_tokens=True)["input_ids"]
        return [pieces[:MAX_PIECES_OF_A_WORD] or [self.tokenizer.unk_token_id or 0] for pieces in found]

    def of_parts(self, parts: Sequence[np.ndarray]) -> list[np.ndarray]:
        """For each run of pieces, [piece, unit]: the mean of the middle layers."""
        import torch

        found = {}
        for rows in batches_by_length([len(part) for part in parts], BATCH_PIECES):
            texts = [torch.tensor([*self.opening, *parts[row], *self.closing]) for row in rows]
            padded = torch.nn.utils.rnn.pad_sequence(texts, batch_first=True, padding_value=-1)
            is_text = (padded >= 0).long()
            with torch.inference_mode():
                output = self.network(padded.clamp(min=0), attention_mask=is_text, output_hidden_states=True)
            lowest = math.ceil(len(output.hidden_states) * LOWEST_LAYER / HIGHEST_LAYER)
            means = torch.stack(output.hidden_states[lowest:]).float().mean(0).numpy()  # [text, piece, unit]
            for row, vectors in zip(rows, means):
                found[row] = vectors[len(self.opening) :][: len(parts[row])]
        return [found[row] for row in range(len(parts))]


_SETTINGS_WITH_NO_WEIGHTS = ("model_type", "num_attention_heads", "hidden_act", "layer_norm_eps")


def _digest_of_weights(arrays: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(array.detach().contiguous().numpy())
    return digest.hexdigest()


def _recorded(record: EncoderRecord) -> _Encoder:
    """The very encoder that a model was trained with. A commit on the hub cannot change, but a folder can."""
    name = record["name"]
    if not Path(name).is_dir():
        if record["revision"] is None:
            raise InputError(f"{name}: this model's encoder is no longer here; give its place with --encoder")
        return _loaded(name, record["revision"])
    if not record["digests"]:
        raise InputError(f"{name}: this model knows its encoder only by a commit on the hub, not as a folder")
    encoder = _loaded(name, None)
    changed = [part for part, digest in record["digests"].items() if encoder.digests[part] != digest]
    if changed:
        cause = f"it differs in its {' and '.join(changed)}"
        raise InputError(f"{name}: is not the encoder that this model was trained with: {cause}")
    return encoder


def _latest_revision(name: str) -> str:
    transformers = _transformers(name)
    with _refusing_errors(name):
        config_file = transformers.utils.cached_file(name, "config.json")
    return Path(config_file).parent.name  # the cache names each folder by its commit


@cache
def _loaded(name: str, revision: str | None) -> _Encoder:
    transformers = _transformers(name)
    # Left unset, trust_remote_code asks on standard input whether to run code that the folder names.
    source = {"revision": revision or "main", "trust_remote_code": False}
    with _refusing_errors(name):
        config = transformers.AutoConfig.from_pretrained(name, **source)
        _drop_top_layers(config)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
        # With no files of its own, a tokenizer is made of special pieces and at most a mark for spaces.
        if len(tokenizer.get_vocab().keys() - set(tokenizer.all_special_tokens)) <= 1:
            raise ValueError("it has no tokenizer files, so every word would be unknown")
        network, report = transformers.AutoModel.from_pretrained(
            name, config=config, output_loading_info=True, **source
        )
        missing = sorted(report["missing_keys"])
        _poison(network, missing)

        opening = [tokenizer.cls_token_id]
        closing = [tokenizer.sep_token_id]
        if config.is_encoder_decoder:  # such as T5, whose texts end with a mark of their own
            network = network.get_encoder()
            closing = [tokenizer.eos_token_id]
        opening, closing = ([piece for piece in ends if piece is not None] for ends in (opening, closing))
        encoder = _Encoder(tokenizer, network.float(), opening, closing)

        (trial,) = encoder.of_parts([np.concatenate(encoder.pieces_of(["a", "trial"]))])
        if not np.isfinite(trial).all():
            cause = f"its checkpoint lacks weights, such as {missing[0]}" if missing else "it gives NaN"
            raise ValueError(cause)
    return encoder


def _drop_top_layers(config: Any) -> None:
    depth = config.num_hidden_layers
    kept = math.ceil(depth * HIGHEST_LAYER)
    config.num_hidden_layers = kept
    for name in ("attention_window", "layer_types"):  # these have an entry for each layer
        if isinstance(getattr(config, name, None), list):
            setattr(config, name, getattr(config, name)[:kept])


def _poison(network: Any, missing: Sequence[str]) -> None:
    """Transformers draws missing weights at random. As NaN, those that matter show in any trial.

    Others do not matter: most checkpoints lack a pooler, for one.
    """
    for name, array in network.named_parameters():
        if name in missing:
            array.data.fill_(math.nan)


def _transformers(name: str) -> Any:
    try:
        import transformers
    except ImportError:
        raise InputError(f"the encoder {name} needs transformers: install refparse[encoder]") from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


@contextmanager
def _refusing_errors(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # transformers, torch, safetensors and the hub each have errors of their own
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(f"the encoder {name} cannot be used: {cause}") from None
