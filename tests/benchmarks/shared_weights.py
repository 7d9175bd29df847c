"""Figure 3's other reading, against `ch`: python tests/benchmarks/shared_weights.py TREEBANK RUN

There the three abstractors share their weights. The runs are short, and keep their last epoch. So dev is as
unseen as test, and both are scored.
"""

import os
import sys
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import autograd.numpy as anp
import numpy as np

from refparse.inference.one_network import annotated
from refparse.metrics.punctuation import WITHOUT_PUNCT
from refparse.models.model import Model
from refparse.models.presets import PAPER_PARSER
from refparse.models.zhou.stack_parser import StackParser
from refparse.recipes.pooling import Gains, pooled
from refparse.recipes.side_by_side import side_by_side
from refparse.training.loop import train_network
from refparse.training.task import Task
from refparse.training.treebank import Treebank

EPOCHS = 12
SEEDS = (1, 2, 3, 4, 5)


def tied(weights):
    """Every abstractor reads the first one's weights. Only theirs have three axes."""
    return {name: anp.concatenate([w[:1]] * 3) if anp.ndim(w) == 3 else w for name, w in weights.items()}


class Tied(StackParser):
    def targets(self, weights, *rest, **named):
        return super().targets(tied(weights), *rest, **named)

    def loss(self, weights, *rest, **named):
        return super().loss(tied(weights), *rest, **named)

    def live(self, weights, *rest):
        return super().live(tied(weights), *rest)


PARSERS = {"ch": StackParser(), "tied": Tied()}


def right_heads(folder, name, seed, run):
    """For each sentence of dev and test: how many heads are right, and how many are scored."""
    train, dev, test = (
        Treebank.read(folder / f"{split}.conllu", "upos") for split in ("train", "dev", "test")
    )
    model = Model("ch", "paper", "gold", "upos", train.vocabulary())
    task = Task(name, model, train, train.part([]), WITHOUT_PUNCT, seed)
    recipe = PAPER_PARSER._replace(network=PARSERS[name], epochs=EPOCHS)
    *_, last = train_network(task.lesson(recipe.network), recipe, run / f"{folder.name}-{name}-{seed}.npz")
    parses = annotated(model, last, dev.unparsed() + test.unparsed())
    counts = []
    for gold, parse in zip(dev.sentences + test.sentences, parses):
        is_scored = np.logical_not(WITHOUT_PUNCT.left_out(gold))
        is_right = np.equal(parse.heads, gold.heads())[is_scored]
        counts.append((is_right.sum(), len(is_right)))
    return np.transpose(counts)


if __name__ == "__main__":
    treebank, run = map(Path, sys.argv[1:])
    run.mkdir(parents=True, exist_ok=True)
    runs = {
        f"{name} {seed}": partial(right_heads, treebank, name, seed, run)
        for name in PARSERS
        for seed in SEEDS
    }
    counts = side_by_side(runs, 2)
    gains = np.array([counts[f"tied {seed}"][0] - counts[f"ch {seed}"][0] for seed in SEEDS])
    _, words = counts["ch 1"]
    print("shared − separate, UAS:", pooled([Gains(gains, words)]))
