"""`train`'s ways to more accuracy: own tags and FEATS, crossing arcs, an encoder, and fine-tuning."""

import hashlib
import json
import shutil
import sys

import numpy as np
import pytest

import refparse
from refparse import audit, explain, parse, train
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.sentences import Analysis
from refparse.corpus.trees import is_projective
from refparse.inference.building import build
from refparse.inference.request import Request
from refparse.models import pretrained
from refparse.models.model import load_model
from refparse.training.fine_tuning import extended, inherited
from refparse.transitions.arc_eager import Actions

pytestmark = pytest.mark.slow

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
CROSSING = [
    ("Hearings", "NOUN", "Number=Plur", 2, "nsubj"),
    ("began", "VERB", "Tense=Past", 0, "root"),
    ("today", "ADV", "_", 2, "advmod"),
    ("about", "ADP", "_", 5, "case"),
    ("tax", "NOUN", "Number=Sing", 1, "nmod"),
]
WORDS, TAGS, FEATS, HEADS, LABELS = map(list, zip(*CROSSING))


def written(path, rows=CROSSING, copies=400):
    lines = (f"{n}\t{w}\t_\t{t}\t_\t{f}\t{h}\t{r}\t_\t_\n" for n, (w, t, f, h, r) in enumerate(rows, 1))
    path.write_text(("".join(lines) + "\n") * copies, "utf-8")
    return path


def trained(folder, rows=CROSSING, **flags):
    files = written(folder / "train", rows), written(folder / "dev", rows, 2)
    return refparse.train_model(*files, folder / "model", **{"epochs": 3} | flags)


@pytest.fixture(scope="module")
def best(tmp_path_factory):
    trained(folder := tmp_path_factory.mktemp("best"), preset="best", tags="predicted", non_projective=True)
    return folder / "model"


@pytest.mark.parametrize("system", ["ch-global", "scorer"])
def test_each_system_predicts_tags_feats_and_a_crossing_arc(best, system):
    found = refparse.load(best, system=system).parse(WORDS)
    assert (found.tags, found.feats, found.heads, found.labels) == (TAGS, FEATS, HEADS, LABELS)
    assert "tagger" not in load_model(best).networks


def test_predicted_tags_and_feats_are_written_and_given_ones_are_kept(best, tmp_path):
    wrong = written(tmp_path / "in", [(word, "NOUN", "Tense=Past", "_", "_") for word in WORDS], 1)
    for flags, expected in ((["--tags=gold"], (["NOUN"] * 5, ["Tense=Past"] * 5)), ([], (TAGS, FEATS))):
        assert parse.main([str(wrong), f"--model={best}", f"--output={tmp_path / 'out'}", *flags]) == 0
        (sentence,) = read_treebank(tmp_path / "out")
        assert (sentence.tags(), sentence.column("feats")) == expected


def test_given_feats_reach_the_scorer(best):
    given = [Analysis(WORDS, TAGS, feats=feats) for feats in ((), FEATS)]
    without, with_feats = build(load_model(best), Request()).scored(given).scores
    assert not np.allclose(without.arcs, with_feats.arcs)


def test_a_kept_head_is_not_moved(best):
    found = refparse.load(best).parse(WORDS, heads=[None] * 4 + [2])
    assert found.heads[4] == 2


def test_a_reranked_system_lifts_nothing_so_its_parser_alone_is_projective(best):
    assert not load_model(best).vocabulary.lifts
    assert is_projective(refparse.load(best, system="ch").parse(WORDS).heads)


def test_the_k_best_trees_may_cross(best):
    first, second = refparse.load(best).k_best(WORDS, 2)
    assert (first.heads, first.labels) == (HEADS, LABELS)
    assert first.probability > 0.5 > second.probability


def test_a_trace_has_the_steps_of_the_projective_tree_and_passes_its_audit(best, tmp_path):
    trace = tmp_path / "trace.jsonl"
    source = written(tmp_path / "in", copies=1)
    assert (
        parse.main([str(source), f"--model={best}", f"--output={tmp_path / 'out'}", f"--trace={trace}"]) == 0
    )
    (sentence,) = read_treebank(tmp_path / "out")
    assert sentence.heads() == HEADS
    assert audit.main(["trace", str(trace), f"--model={best}"]) == 0


def test_explain_shows_the_steps_before_heads_are_moved(best, capfd):
    assert explain.main([*WORDS, f"--model={best}"]) == 0
    assert "step 1  stack [ROOT]" in capfd.readouterr().out


def test_a_parser_with_no_scorer_lifts_arcs_and_its_model_goes_on_lifting(tmp_path):
    assert trained(tmp_path, system="base", non_projective=True).parse(WORDS, TAGS).heads == HEADS
    parser = trained(tmp_path, system="base-global", non_projective=True, resume=True)
    assert load_model(tmp_path / "model").vocabulary.lifts
    assert parser.parse(WORDS, TAGS).heads == HEADS

    with_a_kept_head = parser.parse(WORDS, TAGS, heads=[None] * 4 + [2])
    assert with_a_kept_head.heads[4] == 2
    assert with_a_kept_head.labels == LABELS


def test_the_scorer_decodes_crossing_arcs_directly_and_a_parser_may_join_it(tmp_path, caplog, capsys):
    parser = trained(tmp_path, system="scorer", non_projective=True)
    found = parser.parse(WORDS, TAGS)
    assert found.heads == HEADS and min(found.confidences) > 0.5
    assert not load_model(tmp_path / "model").vocabulary.lifts

    trained(tmp_path, system="base", non_projective=True, resume=True)
    assert "this model's arcs cross by its scorer, so base's will not" in caplog.text
    found = trained(tmp_path, system="base-global", non_projective=True, resume=True).parse(WORDS, TAGS)
    assert (found.heads, found.labels) == (HEADS, LABELS)

    assert parse.main([str(tmp_path / "dev"), f"--model={tmp_path / 'model'}", "--plain"]) == 2
    assert "--plain has no crossing arcs" in capsys.readouterr().err


def test_training_suggests_the_flag_and_leaves_a_record(tmp_path):
    assert trained(tmp_path, system="scorer", epochs=1, seed=7).parse(WORDS, TAGS).heads != HEADS
    shutil.rmtree(tmp_path / "model" / "checkpoint")
    log = (tmp_path / "model" / "train.log").read_text("utf-8")
    assert "give --non-projective" in log and "scorer epoch 1/1" in log
    (run,) = json.loads((tmp_path / "model" / "train.json").read_bytes())
    assert (run["refparse"], run["seed"], run["jobs"]) == (refparse.__version__, 7, 1)
    assert run["train"]["sha256"] == hashlib.sha256((tmp_path / "train").read_bytes()).hexdigest()
    assert run["networks"]["scorer"]["network"]["hidden"] == 200


def test_fine_tuning_learns_new_words_and_labels_and_changes_no_source(best, tmp_path):
    before = {path: path.read_bytes() for path in best.rglob("*") if path.is_file()}
    rows = [("Geese", "BIRD", "_", 2, "agent"), ("honk", "VERB", "_", 0, "TOP")]
    found = trained(tmp_path, rows, source=best, epochs=6).parse(["Geese", "honk"])
    assert (found.tags, found.heads, found.labels) == (["BIRD", "VERB"], [2, 0], ["agent", "TOP"])
    assert before == {path: path.read_bytes() for path in best.rglob("*") if path.is_file()}


@pytest.mark.parametrize("preset", ["paper", "best"])
def test_room_for_new_labels_moves_no_old_weight(best, sample_model, preset):
    source, rng = load_model(best if preset == "best" else sample_model), np.random.default_rng(0)
    new = type(source.vocabulary).of(["zzz"] * 2, ["AAA"], [(0, "TOP"), (1, "agent"), (1, "o")])
    grown = load_model(source.directory)
    grown.vocabulary = vocabulary = extended(source.vocabulary, new)
    for name, (network, weights, _) in source.networks.items():
        initial = network.initial_weights(rng, vocabulary)
        grown.networks[name] = grown.networks[name]._replace(
            weights=inherited(initial, weights, source.vocabulary, vocabulary)
        )
    # The new labels are ruled out again, so the same trees must come.
    old_labels = source.vocabulary.root_labels, source.vocabulary.word_labels
    vocabulary.actions = Actions(*(np.isin(vocabulary.labels, labels) for labels in old_labels))
    for system in ("ch", "ch-global"):
        request = Request(system=system)
        old, found = (build(each, request).parse([Analysis(WORDS, TAGS)]) for each in (source, grown))
        assert old == found


def test_an_encoder_needs_its_extra(tmp_path, capfd, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert train.main([f"--model={tmp_path / 'model'}", "--encoder=any", "--preset=best"]) == 2
    assert "install refparse[encoder]" in capfd.readouterr().err


def test_an_encoder_reads_each_sentence_once_and_is_recorded(tmp_path, monkeypatch):
    pytest.importorskip("transformers")
    read = []
    monkeypatch.setattr(
        "refparse.training.pretraining.encoded", lambda e, s: read.extend(s) or pretrained.encoded(e, s)
    )
    parser = trained(tmp_path, preset="best", encoder=ENCODER, epochs=2, non_projective=True)
    assert len(read) == 402 and parser.parse(WORDS).heads == HEADS
    encoder = load_model(tmp_path / "model").vocabulary.encoder
    assert encoder["name"] == ENCODER and len(encoder["revision"]) == 40


def test_an_encoders_vectors_are_its_middle_layers_at_any_length():
    transformers = pytest.importorskip("transformers")
    encoder, words = pretrained.identified(ENCODER), ["Unbelievably", "geese", "honk"]
    long, short, odd = pretrained.encoded(encoder, [words * 333, words, ["\u200b", "[SEP]", "x" * 5000]])
    pieces = transformers.AutoTokenizer.from_pretrained(ENCODER)(
        words, is_split_into_words=True, return_tensors="pt"
    )
    layers = transformers.AutoModel.from_pretrained(ENCODER)(
        **pieces, output_hidden_states=True
    ).hidden_states
    mean = np.mean([layer[0].detach().numpy() for layer in layers[3:6]], axis=0)
    expected = [mean[np.equal(pieces.word_ids(), word)].mean(axis=0) for word in range(3)]
    np.testing.assert_allclose(short, expected, atol=0.01)
    assert long.shape == (999, 384) and odd.shape == (3, 384) and np.isfinite(np.r_[long, odd]).all()
