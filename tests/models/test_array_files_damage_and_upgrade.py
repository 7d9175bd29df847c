import json
from dataclasses import replace

import numpy as np
import pytest
from tiny_models import PAPER

from refparse import InputError
from refparse.models import array_files, damage, upgrade
from refparse.models.duan.window_parser import WindowParser
from refparse.models.network import Trained
from refparse.models.tagger import Tagger
from refparse.models.tokenizer import Tokenizer
from refparse.models.vocabulary import Vocabulary


def test_each_row_of_a_matrix_is_packed_by_its_own_step_and_nothing_else_is():
    others = {"vector": np.ones(2), "a.bias": np.ones((1, 2)), "empty": np.ones((2, 0))}
    matrix = np.array([[[254.0, -101.2], [0, 0]]])
    stored = array_files.packed({"cube": matrix, "matrix": matrix[0], **others})
    assert stored["matrix"].tolist() == stored["cube"][0].tolist() == [[127, -51], [0, 0]]
    assert list(stored)[5:] == ["cube/step", "matrix/step"]
    assert array_files.unpacked(stored)["matrix"].tolist() == [[254, -102], [0, 0]]


def test_an_array_file_is_ours_only_if_its_name_fits_its_content(tmp_path):
    path = tmp_path / array_files.name_by_content("ch", {"a": np.ones(2)})
    found = [array_files.is_named_by_its_content(path)]
    for values in (np.zeros(2), np.full(2, 2.0), np.ones(2)):
        array_files.write_arrays(path, {"a": values})
        found.append(array_files.is_named_by_its_content(path))
    assert found == [False, False, False, True]


def test_a_pickle_is_never_read(tmp_path):
    np.savez(tmp_path / "a.npz", a=np.array([None]))
    with pytest.raises(InputError, match="truncated or damaged"):
        array_files.read_arrays(tmp_path / "a.npz")


@pytest.mark.parametrize("stored", [np.ones(3), np.ones(2, int), np.ones(2, bool), np.array([1, np.nan])])
def test_an_array_must_have_its_shape_its_kind_and_finite_values(stored):
    with pytest.raises(InputError):
        array_files.check_fit("file", {"a": stored}, {"a": np.ones(2)})


@pytest.mark.parametrize("share", [-0.1, 0, 1, 1.1])
@pytest.mark.parametrize("place", ["mixings", "betas", "unknown_share"])
def test_a_stored_share_is_from_0_to_1(place, share):
    manifest = upgrade.current_manifest(json.loads((PAPER / "model.json").read_bytes()))
    if place == "mixings":
        manifest["mixings"]["ch-global"]["beta"] = share
    elif place == "betas":
        manifest["betas"] = {"ch-global": {"log": share}}
    else:
        manifest["vocabulary"]["unknown_share"] = share
    if share in (0, 1):
        damage.check_manifest(manifest)
    else:
        with pytest.raises(ValueError):
            damage.check_manifest(manifest)


@pytest.mark.parametrize(
    "change",
    [{"bits": -1}, {"bits": 10**6}, {"bits": True}, {"root_last": 1}, {"hard_kinds": [[1]]}],
    ids=str,
)
def test_a_setting_must_be_of_its_kind_and_size(change):
    usual = WindowParser("yamada")
    for bits in (0, 10**6 - 1):
        damage.check_settings(replace(usual, bits=bits, hard_kinds=[[1, 2]]), usual)
    with pytest.raises(ValueError):
        damage.check_settings(replace(usual, **change), usual)


def test_an_old_manifest_gets_the_plainest_of_each_newer_setting():
    manifest = upgrade.current_manifest({"format": 1, "tags": "gold", "networks": {}, "vocabulary": {}})
    assert (manifest["tags"], manifest["punct"], manifest["no_spaces"]) == ("gold", "keep", False)
    assert (manifest["vocabulary"]["lifts"], manifest["vocabulary"]["unknown_share"]) == (False, 0)
    assert upgrade.tags_of_old_model("gold", has_encoder=True) == "predicted"


@pytest.mark.parametrize(("cuts_anywhere", "quote"), [(False, "w '"), (True, "w ’")])
def test_an_old_tokenizer_s_commonest_feature_takes_the_new_name(cuts_anywhere, quote):
    tokenizer = {"cuts_anywhere": cuts_anywhere, "features": ["w ’", "w ‘", "c a@a.a", "w c a@a"]}
    upgrade._rename_tokenizer_features(tokenizer)
    assert tokenizer["features"] == [quote, "w ‘", "c <aa>", "w c a@a"]


def test_an_old_model_loses_its_rare_words_and_addresses_with_their_rows(monkeypatch):
    monkeypatch.setattr(upgrade, "COMMON_VECTORS", 2)
    features = ["w a@b.org", "w de", "s1 x"]
    keys = ["x", "a@b.org", "rare", "De"]
    known = Vocabulary(["rare", "de"], features, [], [], [], keys, vectors=np.arange(6))
    tokenizer = Tokenizer(features=features, spelled_out={"d": ["de"], "dr": ["de", "rare"], "a@b": ["de"]})
    table = {"words": np.arange(5)}
    networks = {"tagger": Trained(Tagger(), table, {}), "tokenizer": Trained(tokenizer, table, {})}
    known, networks = upgrade.without_private_words(known, networks)
    assert (known.words, known.pretrained, known.vectors.tolist()) == (["de"], ["x", "De"], [0, 1, 2, 5])
    assert [each.weights["words"].tolist() for each in networks.values()] == [[0, 1, 3, 4]] * 2
    assert networks["tokenizer"].network.spelled_out == {"d": ["de"]}


@pytest.mark.parametrize(("version", "accented"), [(1, "e\u0301"), (2, "é")])
def test_an_old_run_keeps_every_word_and_its_own_accents(version, accented):
    known = upgrade.vocabulary_of_old_run(version, Vocabulary([], [], [], [], []), ["e\u0301", "a", "A"])
    assert known.words == ["a", accented]
    assert [feature for feature in known.features if feature.startswith("w ")] == ["w a"]
    assert upgrade.old_run_learns_tags(version) == (version == 2)


def test_only_an_old_checkpoint_s_tokenizers_and_folds_start_again(tmp_path):
    for name in ("tagger-fold-3", "tagger"):
        (tmp_path / f"{name}.state.npz").touch()
    assert upgrade.outdated_states(2, tmp_path) == [tmp_path / "tagger-fold-3.state.npz"]
    assert upgrade.outdated_states(upgrade.CHECKPOINT_FORMAT, tmp_path) == []
    assert upgrade.svm_settings({"bits": 9}, {"bits": 22, "spelling": True}) == {"bits": 9, "spelling": False}


def test_an_old_record_keeps_only_the_last_part_of_an_absolute_path():
    start = {"source": "/a/b", "train": {"name": "C:\\a\\c", "sha256": "0"}, "encoder": "hub/d", "dev": None}
    expected = {
        "source": {"name": "b"},
        "train": {"name": "c", "sha256": "0"},
        "encoder": {"name": "hub/d"},
        "dev": None,
    }
    assert upgrade.start_without_paths(start) == expected
    assert upgrade.log_without_paths("reading the sentences with /a/b") == "reading the sentences with b"


def test_an_old_log_starts_with_the_treebank_and_lies_beside_an_old_record():
    cases = [
        ("train: 3", [{}, {"machine": 1}]),
        ("train: 3", []),
        ("train: 3", [{"machine": 1}]),
        ("mine", [{}]),
    ]
    assert [upgrade.is_old_log(*each) for each in cases] == [True, False, False, False]


def test_an_encoder_s_record_has_each_field_in_its_kind():
    record = {"name": "bert", "revision": None, "digests": {}, "mean": [], "deviation": []}
    damage._check_vocabulary({"unknown_share": 0, "encoder": record})
    with pytest.raises(TypeError, match="the encoder's revision cannot be 3"):
        damage._check_vocabulary({"unknown_share": 0, "encoder": record | {"revision": 3}})
