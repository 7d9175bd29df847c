"""Builds the bundled English model. A teacher with a pretrained encoder labels text for a small student.

The student needs only NumPy. Every step keeps its result in the run's folder, so a run can be resumed.
"""

import argparse
from dataclasses import replace
from os.path import expanduser
from pathlib import Path
from typing import Any

from refparse.cli import Arguments, run_command
from refparse.corpus.dependency_files import read_treebank
from refparse.metrics.punctuation import KEEP
from refparse.models.best.parser import EncodedParser
from refparse.models.best.scorer import BiaffineScorer
from refparse.models.model import MANIFEST, Model, load_model, save_model
from refparse.models.presets import Recipe
from refparse.recipes import english_text, teaching
from refparse.training.loop import train_network
from refparse.training.pretraining import add_word_vectors, storable_vectors
from refparse.training.run import run_training
from refparse.training.task import Task
from refparse.training.treebank import Treebank

ENCODER = "FacebookAI/roberta-base"
TEACHER_EPOCHS = 12

# The student has more text than it can learn by heart, so it needs little dropout.
_READER: dict[str, Any] = {"learns_tags": True, "word_dropout": 0.05, "tag_dropout": 0.03, "tag": 32}
SCORER = BiaffineScorer(**_READER, members=1, word=80, blstm=192, arc=200, label=64, pair=32)
PARSER = EncodedParser(**_READER, word=32, blstm=96, blstm_layers=1, lstm=96, hidden=160)
ON_ALL_THE_TREES = {
    "scorer": Recipe(SCORER, epochs=8, dropout=0.1, rate=3e-3, hides_tags=0.75),
    "ch": Recipe(PARSER, epochs=3, dropout=0.05, rate=4e-3, hides_tags=0.75, explore=0.5),
}
ON_THE_TREEBANK_ALONE = {
    "scorer": {"epochs": 3, "dropout": 0.15, "rate": 1e-3, "hides_tags": 0.75},
    "ch": {"epochs": 3, "dropout": 0.1, "rate": 1e-3, "hides_tags": 0.75},
}


def _run(options: argparse.Namespace) -> None:
    run = Path(options.run)
    splits = {split: Path(options.treebank, f"{split}.conllu") for split in ("train", "dev", "test")}
    paragraphs = list(english_text.paragraphs(Path(options.text)))
    run.mkdir(parents=True, exist_ok=True)

    trees = run / "all-trees.conllu"
    vectors = run / "vectors.txt"
    if not trees.exists():
        _teach(paragraphs, splits, run, trees, vectors)
    _train_on_all_the_trees(trees, splits["dev"], vectors, run / "student")

    # This also chooses β and trains the tokenizer. With `gold`, the model reads any tags that it is given.
    files = {
        "train": splits["train"],
        "dev": splits["dev"],
        "source": run / "student",
        "model": run / "model",
    }
    run_training(files | {"tags": "gold", "resume": True}, changes=ON_THE_TREEBANK_ALONE)


def _teach(paragraphs: list[str], splits: dict[str, Path], run: Path, trees: Path, vectors: Path) -> None:
    """Trains the teacher. Writes its word vectors, and the training trees followed by those that it made."""
    import torch

    folder = run / "teacher"
    text = run / "text.conllu"
    with torch.autocast("cpu", torch.bfloat16):  # several times as fast, on a processor that has bfloat16
        if not text.exists():
            files = {"train": splits["train"], "dev": splits["dev"], "model": folder}
            networks = {"preset": "best", "system": "scorer", "encoder": ENCODER, "resume": True}
            run_training(files | networks, changes={"scorer": {"epochs": TEACHER_EPOCHS}})
            known = [sentence for path in splits.values() for sentence in read_treebank(path)]
            teaching.save_sentences(teaching.new_sentences(load_model(folder), paragraphs, known), text)
        teacher = load_model(folder)
        parts = teaching.model_labelled(teacher, text, run / "model-labelled")
    teaching.save_word_vectors(teacher, vectors)
    teaching.join_treebanks([splits["train"], *parts], trees)


def _train_on_all_the_trees(trees: Path, dev_trees: Path, vectors: Path, folder: Path) -> None:
    if (folder / MANIFEST).exists():
        return
    train = Treebank.read(trees, "upos")
    dev = Treebank.read(dev_trees, "upos")
    vocabulary = replace(
        train.vocabulary(), feats=sorted(set(train.every("feats"))), lemmas=train.lemma_rules()
    )
    add_word_vectors(vocabulary, storable_vectors(str(vectors), train), vectors.name, train, dev)

    model = Model("ch-global", "best", "predicted", "upos", vocabulary)
    folder.mkdir(exist_ok=True)
    for name, recipe in ON_ALL_THE_TREES.items():
        lesson = Task(name, model, train, dev, KEEP).lesson(recipe.network)
        *_, model.networks[name] = train_network(lesson, recipe, folder / f"{name}.state.npz")
    save_model(model, folder)


if __name__ == "__main__":
    arguments = Arguments("english", __doc__)
    add = arguments.add_argument
    add("--treebank", type=expanduser, required=True, metavar="DIR", help="UD English-EWT's three splits")
    add("--text", type=expanduser, required=True, metavar="DIR", help="the folder of NLTK's corpora")
    add("--run", type=expanduser, default="runs/english", metavar="DIR", help="where everything goes")
    raise SystemExit(run_command(arguments, _run, None))
