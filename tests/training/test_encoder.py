"""`--encoder`, with tiny encoders that are made here."""

import hashlib
import io
import json
import shutil
import string
from pathlib import Path

import numpy as np
import pytest

import refparse
from refparse import parse
from refparse.models import pretrained
from refparse.models.model import load_model

pytestmark = pytest.mark.slow

transformers = pytest.importorskip("transformers")
torch = pytest.importorskip("torch")

PIECES = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", *string.ascii_lowercase]
PIECES += [f"##{letter}" for letter in string.ascii_lowercase]
SIZES = {"hidden_size": 8, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 8}
FLAGS = ["--preset=best", "--system=scorer", "--encoder=encoder"]


def saved_encoder(folder, kind="bert", **settings):
    """Its tokenizer claims to read 512 pieces."""
    Path(folder).mkdir()
    Path(folder, "vocab.txt").write_text("\n".join(PIECES))
    tokenizer = transformers.BertTokenizerFast.from_pretrained(folder, model_max_length=512)
    tokenizer.save_pretrained(folder)
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(PIECES), **settings or SIZES)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return Path(folder)


@pytest.fixture
def encoder(tmp_path):
    return saved_encoder(tmp_path / "encoder")


def edit_weights(folder, change):
    from safetensors.torch import load_file, save_file

    weights = {name: array.clone() for name, array in load_file(folder / "model.safetensors").items()}
    change(weights)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def without_tokenizer(folder):
    for path in (*folder.glob("*token*"), *folder.glob("vocab*")):
        path.unlink()


def without_a_matrix(folder):
    edit_weights(folder, lambda weights: weights.pop("encoder.layer.1.output.dense.weight"))


def truncated(folder):
    path = folder / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-999])


def with_too_few_rows(folder):
    name = "embeddings.word_embeddings.weight"
    edit_weights(folder, lambda weights: weights.update({name: weights[name][:-1].clone()}))
    edit_json(folder / "config.json", vocab_size=len(PIECES) - 1)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (without_tokenizer, "cannot be used"),
        (without_a_matrix, "lacks weights, such as encoder.layer.1.output.dense.weight"),
        (truncated, "cannot be used"),
        (with_too_few_rows, "cannot be used"),
        (lambda folder: edit_json(folder / "config.json", hidden_size=16), "cannot be used"),
    ],
)
def test_a_damaged_encoder_is_refused_before_anything_is_written(train, encoder, capsys, damage, message):
    damage(encoder)
    assert train(*FLAGS) == 2
    assert message in capsys.readouterr().err
    assert not Path("model").exists()


def test_weights_that_are_never_read_may_be_missing(encoder):
    whole = pretrained.identified(str(encoder))
    edit_weights(encoder, lambda weights: weights.pop("pooler.dense.weight"))
    assert pretrained.identified(str(encoder)) == whole


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("t5", {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 4, "num_heads": 2}),
        ("longformer", SIZES | {"attention_window": [4] * 4, "max_position_embeddings": 34}),
        ("bert", SIZES | {"max_position_embeddings": 20}),
        ("roberta", SIZES | {"max_position_embeddings": 20}),
    ],
)
def test_other_kinds_of_encoder_read_sentences_of_any_length(tmp_path, kind, settings):
    record = pretrained.identified(str(saved_encoder(tmp_path / "encoder", kind, **settings)))
    long, short = pretrained.encoded(record, [["geese", "honk"] * 70, ["dogs", "bark"]])
    assert long.shape == (140, 8) and np.isfinite(long).all()
    (alone,) = pretrained.encoded(record, [["dogs", "bark"]])
    np.testing.assert_allclose(short, alone, atol=0.01)
    assert not np.allclose(short[0], short[1], atol=0.01)


@pytest.mark.parametrize(
    ("change", "part"),
    [
        (
            lambda folder: edit_weights(folder, lambda w: w["encoder.layer.2.output.dense.bias"].add_(1)),
            "layers",
        ),
        (lambda folder: edit_json(folder / "config.json", num_attention_heads=4), "settings"),
        (lambda folder: edit_json(folder / "tokenizer_config.json", do_lower_case=False), "tokenizer"),
    ],
)
def test_a_folder_that_has_changed_is_refused(encoder, change, part):
    record = pretrained.identified(str(encoder))
    change(encoder)
    pretrained._loaded.cache_clear()  # as in a new process
    with pytest.raises(refparse.InputError, match=f"differs in its {part}"):
        pretrained.encoded(record, [["geese"]])


def test_a_folders_own_code_is_never_offered_or_run(train, encoder, monkeypatch, capsys):
    assert train(*FLAGS) == 0
    (encoder / "own.py").write_text("open('ran', 'w')\n")
    auto_map = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    edit_json(encoder / "config.json", model_type="own", auto_map=auto_map)
    pretrained._loaded.cache_clear()
    monkeypatch.setattr("sys.stdin", io.StringIO("Yes\n" * 3))
    with pytest.raises(refparse.InputError, match="cannot be used"):
        refparse.load("model").parse(["geese"])
    assert not Path("ran").exists() and capsys.readouterr().out == ""


def test_training_loads_it_once_and_records_no_path(train, encoder, tmp_path, monkeypatch):
    load, loaded = transformers.AutoModel.from_pretrained, []

    def spying_load(name, **keywords):
        loaded.append(name)
        return load(name, **keywords)

    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", spying_load)
    assert train(*FLAGS, f"--encoder={encoder}") == 0
    assert len(loaded) == 1
    assert all(str(tmp_path) not in path.read_text("utf-8") for path in Path("model").rglob("train.*"))


@pytest.mark.parametrize(("flags", "tags"), [([], "predicted"), (["--tags=gold"], "gold")])
def test_its_model_reads_the_inputs_tags_only_if_told_to(train, encoder, flags, tags):
    assert train(*FLAGS, *flags) == 0
    assert load_model(Path("model")).tags == tags
    Path("input").write_text("1\tgeese\t_\tMINE\t_\t_\t_\t_\t_\t_\n\n")
    assert parse.main(["input", "--output=parsed", "--jobs=1"]) == 0
    assert ("MINE" in Path("parsed").read_text()) == (tags == "gold")


def test_a_moved_folder_can_be_named(train, encoder, capsys):
    assert train(*FLAGS) == 0
    expected = refparse.load("model").scores(["geese", "honk"])
    shutil.move(encoder, "moved")
    Path("input").write_text("geese honk\n")
    command = ["input", "--text", "--output=parsed", "--jobs=1"]
    assert parse.main(command) == 2
    assert "give its place with --encoder" in capsys.readouterr().err
    assert parse.main([*command, "--encoder=moved"]) == 0
    np.testing.assert_array_equal(refparse.load("model", encoder="moved").scores(["geese", "honk"]), expected)
    assert train("--from=model", "--model=tuned", "--encoder=moved") == 0
    assert train(*FLAGS, "--encoder=moved", "--resume") == 0
    assert refparse.load("tuned").parse(["geese"]).heads == refparse.load("model").parse(["geese"]).heads


def test_an_earlier_releases_record_of_a_folder_still_serves(train, encoder):
    assert train(*FLAGS, "--tags=gold") == 0
    expected = refparse.load("model").scores(["geese", "honk"])
    manifest = json.loads(Path("model/model.json").read_text())
    record = manifest["vocabulary"]["encoder"]
    embeddings = transformers.AutoModel.from_pretrained(encoder).get_input_embeddings().weight
    record["revision"] = hashlib.sha256(embeddings.detach().numpy()).hexdigest()
    del record["digests"]
    Path("model/model.json").write_text(json.dumps(manifest | {"format": 3}))
    np.testing.assert_array_equal(refparse.load("model").scores(["geese", "honk"]), expected)
    assert load_model(Path("model")).tags == "predicted"

    other = saved_encoder("other", **SIZES | {"initializer_range": 0.5})
    with pytest.raises(refparse.InputError, match="differs in its embeddings"):
        refparse.load("model", encoder=other).parse(["geese"])
