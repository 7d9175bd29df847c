"""No file of a model holds an address, a word that was seen only once, or a path."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from refparse.corpus.sentences import Analysis
from refparse.models.model import load_model
from refparse.models.privacy import has_address
from refparse.models.vocabulary import Vocabulary, warn_of_unknowns

STORED = Path(__file__).parents[1] / "stored"
ADDRESSES = ["qqann@zzcorp.example", "https://zzsite.example/qqpage", "www.zzhost.example"]
SECRETS = [b"qqann", b"zzcorp", b"zzsite", b"qqpage", b"zzhost", b"xylograph", b"quodlibet"]


def tree(*words):
    """Its last word has no space before it, so that a tokenizer is trained too."""
    rows = []
    for number, word in enumerate([*words, "."], 1):
        misc = "SpaceAfter=No" if number == len(words) else "_"
        rows.append(f"{number}\t{word}\t_\tX\t_\t_\t{number - 1}\tdep\t_\t{misc}\n")
    return "".join(rows) + "\n"


@pytest.fixture
def private(tmp_path):
    """The flags for a treebank in which each address is common, and two words occur once."""
    trees = [tree("write", "to", address) for address in ADDRESSES * 4] + [tree("a", "xylograph")]
    (tmp_path / "train").write_text("".join(trees))
    (tmp_path / "dev").write_text(tree("a", "quodlibet") + trees[0])
    return ["--train", tmp_path / "train", "--dev", tmp_path / "dev"]


def found_in(directory, secrets):
    files = [path for path in Path(directory).rglob("*") if path.is_file()]
    assert {"model.json", "train.json", "train.log", "run.json"} <= {path.name for path in files}
    return [(path.name, secret) for path in files for secret in secrets if secret in path.read_bytes()]


@pytest.mark.parametrize(
    "flags", ["", "--preset=best --tags=predicted", "--system=n-phase", "--system=scorer --tags=predicted"]
)
def test_training_stores_nothing_private(train, private, tmp_path, flags):
    assert train(*private, "--model", tmp_path / "model", *flags.split()) == 0
    assert "tokenizer" in load_model(tmp_path / "model").networks
    assert found_in("model", [*SECRETS, bytes(tmp_path)]) == []
    assert found_in("model", [b"write"])


def test_the_keys_of_vectors_say_nothing_private(train, private, tmp_path, monkeypatch):
    monkeypatch.setattr("refparse.training.pretraining.COMMON_VECTORS", 2)
    keys = ["common", ADDRESSES[0], "unused", "xylograph", "quodlibet", ADDRESSES[1], "write"]
    (tmp_path / "vectors").write_text("".join(f"{key} 1 {row}\n" for row, key in enumerate(keys)))
    assert train(*private, "--system=scorer", "--embeddings", tmp_path / "vectors") == 0
    vocabulary = load_model(tmp_path / "model").vocabulary
    assert vocabulary.pretrained == ["common", "write"]
    assert (vocabulary.vectors[2:, 1] / vocabulary.vectors[2:, 0]).round().tolist() == [0, 6]
    assert found_in("model", [*SECRETS, bytes(tmp_path)]) == []


def test_fine_tuning_stores_nothing_private_of_either_treebank(train, private, tmp_path):
    source = shutil.copytree(STORED / "format-3" / "model", tmp_path / "source")
    manifest = json.loads((source / "model.json").read_text())
    manifest["vocabulary"]["words"][-2:] = ["zymurgy", "bob@zzold.example"]
    manifest["vocabulary"]["features"][-1] = "w bob@zzold.example"
    manifest["vocabulary"]["pretrained"][-1] = "www.zzold.example"
    manifest["networks"]["tokenizer"]["settings"]["features"][-1] = "w bob@zzold.example"
    (source / "model.json").write_text(json.dumps(manifest))
    assert train(*private, "--from", source) == 0
    assert found_in("model", [*SECRETS, b"zymurgy", b"zzold", bytes(tmp_path)]) == []


@pytest.mark.parametrize(
    "text",
    ["a@b.org", "Perry@ENRON", "x...@a.net", "mailto:a@b", "ftp://x", "t.co/x", "пример.рф", "10.0.0.1"],
)
def test_addresses_are_known_in_any_form(text):
    assert has_address(text)


@pytest.mark.parametrize("text", ["@", "e.g.", "U.S.", "3.14", "...", "and/or", "a.m", "12:30"])
def test_ordinary_words_are_not_taken_for_addresses(text):
    assert not has_address(text)


def test_a_small_treebanks_own_language_is_not_taken_for_another():
    rng = np.random.default_rng(0)

    def text(letters):
        """Two words in three are rare."""
        return ["".join(rng.choice(list(letters), 1 if number % 3 == 0 else 9)) for number in range(300)]

    vocabulary = Vocabulary.of(text("abcde"), ["X"], [(0, "root")])
    assert not warn_of_unknowns(vocabulary, [Analysis(text("abcde"))])
    assert warn_of_unknowns(vocabulary, [Analysis(text("vwxyz"))])


def test_training_gives_rare_words_rows_that_the_model_does_not_keep(train, private):
    assert train(*private, "--system=scorer") == 0
    kept = load_model(Path("model")).networks["scorer"].weights["words"]
    with np.load("model/checkpoint/scorer.state.npz") as checkpoint:
        learned = checkpoint["best/words"]
    assert len(learned) == len(kept) + len([*ADDRESSES, "a", "xylograph"])
    np.testing.assert_array_equal(learned[: len(kept)], kept)
