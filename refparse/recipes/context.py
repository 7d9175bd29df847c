"""Does context enhancement gain, and by context or by size? Seeds and treebanks are pooled."""

import argparse
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from refparse.inference.one_network import annotated
from refparse.metrics.punctuation import WITHOUT_PUNCT
from refparse.models.model import Model
from refparse.models.presets import PAPER_PARSER
from refparse.models.zhou.stack_parser import StackParser
from refparse.recipes.claims import judged, markdown_table
from refparse.recipes.steps import side_by_side
from refparse.training.loop import train_network
from refparse.training.task import Task
from refparse.training.treebank import Treebank

EPOCHS, SEEDS = {"en_ewt": 5, "zh_gsd": 6, "hu_szeged": 12}, (1, 2, 3, 4, 5)
# `wide` is the control: a `base` with as many weights as `ch`.
PARSERS = {"ch": StackParser(), "base": StackParser(abstractors=1)}
PARSERS["wide"] = StackParser(abstractors=1, lstm=171, hidden=300)


def right_heads(folder: Path, name: str, seed: int, epochs: int, run: Path) -> np.ndarray:
    """[right or scored, sentence]. The last epoch is kept, so dev is as unseen as test, and both count."""
    train, dev, test = (Treebank.read(folder / f"{s}.conllu", "upos") for s in ("train", "dev", "test"))
    model = Model("ch", "paper", "gold", "upos", train.vocabulary())
    task = Task(name, model, train, train.part([]), WITHOUT_PUNCT, seed)
    recipe = PAPER_PARSER._replace(network=PARSERS[name], epochs=epochs)
    *_, last = train_network(task.lesson(recipe.network), recipe, run / f"{folder.name}-{name}-{seed}.npz")
    parses, counts = annotated(model, last, dev.unparsed() + test.unparsed()), []
    for gold, parse in zip(dev.sentences + test.sentences, parses):
        is_right = np.equal(parse.heads, gold.heads())[np.logical_not(WITHOUT_PUNCT.left_out(gold))]
        counts.append((is_right.sum(), len(is_right)))
    return np.transpose(counts)


def pooled(treebanks: Sequence[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, float, float]:
    """From each one's gains [seed, sentence] and words [sentence]: each seed's gain, and a 95% interval.

    Seeds and sentences are crossed random effects. Their interaction is in both variances, and counts once.
    """
    variance, doubt, scale = 0.0, 0.0, 100 / sum(words.sum() for _, words in treebanks)
    for gains, words in treebanks:
        mean, seeds = gains.mean(axis=0), len(gains)
        of_seeds = gains.sum(axis=1).var(ddof=1) / seeds
        variance += np.square(mean - words * mean.sum() / words.sum()).sum()
        variance += max(of_seeds - gains.var(axis=0, ddof=1).sum() / seeds, 0)
        doubt += of_seeds**2 / (seeds - 1)
    # Few seeds call for Student's t: Fisher's series for it, in Satterthwaite's 1 / degrees of freedom.
    t = np.polyval([1.59, 2.56, 2.82, 2.37, 1.96], doubt / variance**2 if variance else 0)
    by_seed = scale * np.sum([gains.sum(axis=1) for gains, _ in treebanks], axis=0)
    return by_seed, by_seed.mean() - t * scale * variance**0.5, by_seed.mean() + t * scale * variance**0.5


def context_report(source: Path, run: Path, options: argparse.Namespace) -> Iterator[str]:
    run.mkdir(parents=True, exist_ok=True)
    names = {name: options.epochs or epochs for name, epochs in EPOCHS.items() if (source / name).is_dir()}
    runs = {
        (name, parser, seed): partial(right_heads, source / name, parser, seed, names[name], run)
        for name, parser, seed in product(names, PARSERS, SEEDS)
    }
    counts, rows = side_by_side(runs, options.jobs), []
    for first, second in (("ch", "base"), ("ch", "wide"), ("wide", "base")):
        each = [
            (np.array([counts[name, first, s][0] - counts[name, second, s][0] for s in SEEDS]), words)
            for name in names
            for _, words in [counts[name, first, SEEDS[0]]]
        ]
        alone = (judged(*pooled([one]))[0] for one in each)
        rows.append([f"`{first}` − `{second}`", *alone, *judged(*pooled(each))])
    yield from ["## Context or size", "", *markdown_table(["UAS", *names, "pooled", "verdict"], rows)]
    yield f"On dev and test, less PUNCT. The 95% intervals cover sentences and {len(SEEDS)} seeds."
