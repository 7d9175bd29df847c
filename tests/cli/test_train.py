import json
import shutil
import subprocess
import sys

import pytest

import refparse
from refparse import train as train_command
from refparse.bundle import DATA
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.sentences import Analysis
from refparse.inference.one_network import annotated
from refparse.models.model import load_model
from refparse.training.checkpoint import Checkpoint
from refparse.training.task import Task

pytestmark = pytest.mark.slow

TREE = [(2, "a"), (0, "top"), (4, "a"), (2, "b"), (4, "c")]


@pytest.fixture
def train(small_treebank, tmp_path):
    """Trains in this process, and returns the exit status."""
    return lambda *flags, model="model": train_command.main(
        [*small_treebank, "--model", str(tmp_path / model), "--epochs", "1", "--jobs", "1", *map(str, flags)]
    )


def manifest(directory):
    """It names each array file by its content, so equal manifests mean equal weights."""
    return json.loads((directory / "model.json").read_text())


def stop_before_checkpoint(monkeypatch, name):
    save = Checkpoint.save

    def stopping(checkpoint, path):
        if path.name.startswith(f"{name}."):
            raise KeyboardInterrupt
        save(checkpoint, path)

    monkeypatch.setattr(Checkpoint, "save", stopping)


def write_trees(path, *trees):
    """Penn2Malt's columns, from lists of (head, label)."""
    blocks = ["".join(f"w{i}\tT{i}\t{head}\t{label}\n" for i, (head, label) in enumerate(t)) for t in trees]
    path.write_text("\n".join(blocks))
    return ["--train", path, "--dev", path]


def test_the_networks_learn_the_sample(sample_model):
    networks = manifest(sample_model)["networks"]
    assert networks["scorer"]["dev"]["uas"] > 70 and networks["tagger"]["dev"]["tags"] > 70


@pytest.mark.parametrize("flags", [[], ["--preset", "best", "--tags", "predicted"]])
def test_a_treebank_with_no_tags_gets_no_tag_accuracy(train, tmp_path, capsys, flags):
    (path := tmp_path / "untagged").write_text("a\t_\t2\tx\nb\t_\t0\troot\n\n" * 3)
    assert train("--train", path, "--dev", path, "--system", "scorer", *flags) == 0
    log, networks = capsys.readouterr().err, manifest(tmp_path / "model")["networks"]
    assert "UAS" in log and "TAGS" not in log and ("dev has no tags" in log) == (not flags)
    assert not any("tags" in network["dev"] for network in networks.values())


def test_the_transition_parser_learns_a_tree_by_heart(train, tmp_path):
    assert train(*write_trees(tmp_path / "one", *[TREE] * 200), "--system", "base", "--epochs", 12) == 0
    parse = refparse.load(tmp_path / "model").parse([f"w{i}" for i in range(5)], [f"T{i}" for i in range(5)])
    assert list(zip(parse.heads, parse.labels)) == TREE


def test_a_killed_run_resumes_to_the_same_weights_under_any_hash_seed(command, small_treebank, tmp_path):
    flags = [*small_treebank, "--system", "base-global", "--epochs", "3", "--jobs", "2"]
    assert command("train", *flags, "--model", tmp_path / "whole", PYTHONHASHSEED="1").returncode == 0
    arguments = [sys.executable, "-m", "refparse.train", *flags, "--model", tmp_path / "killed"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, encoding="utf-8", cwd=DATA.parent) as process:
        assert "words/s" in next(line for line in process.stderr if line.startswith("base epoch 1/3: loss"))
        process.kill()
    assert not manifest(tmp_path / "killed")["finished"]
    resumed = command("train", *flags, "--model", tmp_path / "killed", "--resume", PYTHONHASHSEED="2")
    assert "scorer epoch" not in resumed.stderr and "base epoch 1/3" not in resumed.stderr
    assert manifest(tmp_path / "killed") == manifest(tmp_path / "whole")


def test_a_finished_run_can_be_made_longer(train, tmp_path):
    assert train("--system", "scorer", "--epochs", 2, model="at once") == 0
    assert train("--system", "scorer") == train("--system", "scorer", "--epochs", 2, "--resume") == 0
    assert manifest(tmp_path / "model") == manifest(tmp_path / "at once")


def test_the_seed_changes_the_weights(train, tmp_path):
    assert train("--system", "scorer") == train("--system", "scorer", "--seed", 2, model="other") == 0
    first, second = (manifest(tmp_path / name)["networks"] for name in ("model", "other"))
    assert all(first[name]["file"] != second[name]["file"] for name in first)


def test_another_system_joins_a_model_and_shares_its_scorer(train, tmp_path, capfd):
    assert train() == 0
    capfd.readouterr()
    assert train("--system", "base-global", "--resume") == 0
    log = capfd.readouterr().err
    assert "base epoch" in log and "scorer epoch" not in log and "ch-global: choosing" not in log
    assert load_model(tmp_path / "model").systems == ["scorer", "base", "ch", "base-global", "ch-global"]


def test_the_best_epoch_is_kept(train, tmp_path, monkeypatch):
    scores = iter([50.0, 70.0, 60.0] * 3)
    monkeypatch.setattr("refparse.training.task.Task.score_on_dev", lambda *_: {"uas": next(scores)})
    assert train("--system", "scorer", "--epochs", 3) == 0
    scores = iter([50.0, 70.0] * 3)
    assert train("--system", "scorer", "--epochs", 2, model="two") == 0
    three, two = (manifest(tmp_path / name)["networks"] for name in ("model", "two"))
    assert (three["tagger"], three["scorer"]) == (two["tagger"], two["scorer"])


def test_an_unfinished_run_is_usable_and_is_not_lost_by_accident(train, tmp_path, monkeypatch, capfd):
    with monkeypatch.context() as patch:
        stop_before_checkpoint(patch, "ch")
        assert train() == 130
    assert load_model(tmp_path / "model").systems == ["scorer"]
    with pytest.raises(refparse.InputError, match="training is unfinished"):
        refparse.load(tmp_path / "model")
    assert train() == train("--resume", "--seed", 5) == 2
    log = capfd.readouterr().err
    assert "stopped; to go on from the last finished epoch, give the same flags and --resume" in log
    assert "give --resume, or --overwrite" in log
    assert "had another --seed; repeat the flags that began it, which checkpoint/train.json lists" in log
    assert train("--overwrite", "--system", "base") == 0
    assert load_model(tmp_path / "model").systems == ["base"]


def test_a_finished_model_stays_until_the_next_run_finishes(train, tmp_path, monkeypatch):
    assert train("--system", "base") == 0
    before = manifest(tmp_path / "model")
    stop_before_checkpoint(monkeypatch, "ch")
    assert train("--overwrite") == 130
    assert manifest(tmp_path / "model") == before and load_model(tmp_path / "model").systems == ["base"]


def test_resuming_without_a_checkpoint_keeps_the_model(train, tmp_path):
    assert train("--system", "scorer") == 0
    shutil.rmtree(tmp_path / "model" / "checkpoint")
    assert train("--system", "base", "--resume") == 2
    assert load_model(tmp_path / "model").systems == ["scorer"]


@pytest.mark.parametrize(
    ("name", "content"), [("run.json", b"{"), ("run.json", b'{"format": 1}'), ("scorer.state.npz", b"PK")]
)
def test_a_damaged_checkpoint_is_refused_by_name(train, tmp_path, capfd, name, content):
    assert train("--system", "scorer") == 0
    (tmp_path / "model" / "checkpoint" / name).write_bytes(content)
    assert train("--system", "scorer", "--resume") == 2
    assert f"{name}: is " in capfd.readouterr().err


def test_jackknifing_resumes_and_never_tags_a_sentence_it_trained_on(train, tmp_path, monkeypatch):
    (path := tmp_path / "words").write_text("\n".join(f"{word}\tT\t0\troot\n" for word in "abcdefghij"))
    flags = "--train", path, "--dev", path, "--system", "scorer", "--tags", "predicted"
    unseen, tagged, lesson = [], [], Task.lesson

    def spying_lesson(task, network):
        if "fold" in task.name:
            seen = set(task.train.every("words"))
            unseen.extend(set("abcdefghij") - seen)
        return lesson(task, network)

    def spying_tag(model, tagger, sentences):
        assert not any(sentence.tags for sentence in sentences)
        tagged.extend(sentences[0].words if len(sentences) == 1 else [])
        return annotated(model, tagger, sentences)

    monkeypatch.setattr(Task, "lesson", spying_lesson)
    monkeypatch.setattr("refparse.training.jackknife.annotated", spying_tag)
    with monkeypatch.context() as patch:
        stop_before_checkpoint(patch, "tagger-fold-4")
        assert train(*flags) == 130
    assert train(*flags, "--resume") == 0
    assert unseen == list("abcddefghij") and tagged == list("abcdefghij")


@pytest.mark.parametrize("preset", ["paper", "best"])
@pytest.mark.parametrize("multi_root", [False, True])
def test_awkward_trees_are_used_and_counted(train, tmp_path, capfd, multi_root, preset):
    crossing, two_roots = [(3, "x"), (4, "x"), (0, "TOP"), (3, "x")], [(0, "TOP"), (0, "TOP")]
    flags = write_trees(tmp_path / "trees", *[crossing, two_roots, two_roots, [(0, "TOP")]] * 100)
    flags += ["--preset", preset, *["--multi-root"] * multi_root]
    assert train(*flags, "--system", "base-global", "--epochs", 3) == 0
    assert "100 non-projective and 200 with several roots" in capfd.readouterr().err
    parse = refparse.load(tmp_path / "model").parse(["w0", "w1"], ["T0", "T1"])
    assert sorted(parse.labels) == (["TOP", "TOP"] if multi_root else ["TOP", "x"])


def test_the_tag_column_is_remembered(train, tmp_path, small_treebank):
    with (path := tmp_path / "both.conllu").open("w", encoding="utf-8") as file:
        for sentence in read_treebank(small_treebank[3]):
            sentence.set_column("xpos", [tag.lower() for tag in sentence.tags()])
            file.write(sentence.text())
    assert train("--train", path, "--dev", path, "--system", "scorer", "--tag-column", "xpos") == 0
    model = load_model(tmp_path / "model")
    assert model.tag_column == "xpos" and "noun" in model.vocabulary.tags


def test_pretrained_vectors_are_stored_and_reach_words_outside_training(train, tmp_path, capfd):
    (vectors := tmp_path / "vectors.txt").write_text("the 1 0 0\nzyzzyva 0 1 0\n")
    assert train("--embeddings", vectors, "--system", "base-global") == 0
    assert "% of the training words" in capfd.readouterr().err
    vectors.unlink()
    vocabulary = load_model(tmp_path / "model").vocabulary
    inputs = vocabulary.inputs([vocabulary.tokens(Analysis(["The", "Zyzzyva", "other"]))])
    assert (inputs.vectors > 0).tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 0]]


def test_vectors_that_cover_nothing_are_refused(train, tmp_path, capfd):
    (vectors := tmp_path / "vectors.txt").write_text("zyzzyva 0 1 0\n")
    assert train("--embeddings", vectors) == 2
    assert "none of the training words" in capfd.readouterr().err and not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ([(0, "root"), (3, "x"), (2, "x")], "trees:2: word 2 is on a cycle"),
        ([(0, "root"), (2, "x")], "trees:2: word 2 is its own head"),
        ([(0, "root"), (7, "x")], "trees:2: HEAD 7 is out of range"),
        ([("_", "x"), ("_", "x")], "trees:1: HEAD is '_'"),
        ([(0, "root")] + [(1, "x")] * 1000, "trees:1: a sentence of 1,001 words"),
        ([], "trees: has no sentences"),
    ],
)
@pytest.mark.parametrize("flag", ["--train", "--dev"])
def test_bad_trees_are_refused_before_anything_is_written(train, tmp_path, capfd, flag, tree, message):
    write_trees(tmp_path / "trees", tree)
    assert train(flag, tmp_path / "trees") == 2
    assert message in capfd.readouterr().err and not (tmp_path / "model").exists()


@pytest.mark.parametrize("preset", ["paper", "best"])
def test_a_tree_is_learned_from_parts_of_it(train, tmp_path, capfd, preset):
    parts = [[arc if i == kept else ("_", "_") for i, arc in enumerate(TREE)] for kept in range(len(TREE))]
    flags = *write_trees(tmp_path / "parts", *parts * 40)[:2], *write_trees(tmp_path / "whole", TREE)[2:]
    assert train(*flags, "--system", "base-global", "--preset", preset, "--epochs", 12) == 0
    assert "800 words have no head" in capfd.readouterr().err
    words, tags = ([f"{letter}{i}" for i in range(5)] for letter in "wT")
    assert refparse.load(tmp_path / "model", system="scorer").parse(words, tags).heads == [2, 0, 4, 2, 4]
    parse = refparse.load(tmp_path / "model").parse(words, tags)
    assert list(zip(parse.heads, parse.labels)) == TREE


@pytest.mark.parametrize("flags", [["--dev"], ["--system", "nivre", "--train"]])
def test_dev_and_the_svms_need_whole_trees(train, tmp_path, capfd, flags):
    write_trees(tmp_path / "trees", [(0, "root"), ("_", "x")])
    assert train(*flags, tmp_path / "trees") == 2 and "trees:2: HEAD is '_'" in capfd.readouterr().err


def test_the_function_trains_as_the_command_does(train, tmp_path, small_treebank):
    _, train_file, _, dev_file = small_treebank
    parser = refparse.train_model(train_file, dev_file, tmp_path / "api", system="scorer", epochs=1, seed=3)
    assert train("--system", "scorer", "--seed", 3) == 0
    assert manifest(tmp_path / "api") == manifest(tmp_path / "model")
    assert parser.parse(["Dogs", "bark"]) == refparse.load(tmp_path / "model").parse(["Dogs", "bark"])
