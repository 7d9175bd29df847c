"""The one list of networks: by preset and name, each one's class, its sizes and how it is trained."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from refparse.models.best.parser import EncodedParser
from refparse.models.best.scorer import BiaffineScorer
from refparse.models.duan.arc_check import ArcCheck
from refparse.models.duan.labeller import Labeller
from refparse.models.duan.pair_svm import Svm
from refparse.models.duan.window_parser import NPhaseParser, WindowParser
from refparse.models.network import NeuralNetwork
from refparse.models.tagger import Tagger
from refparse.models.tokenizer import Tokenizer
from refparse.models.zhou.scorer import Scorer
from refparse.models.zhou.stack_parser import StackParser


class Recipe(NamedTuple):
    """A neural network, and how it is trained."""

    network: NeuralNetwork
    epochs: int
    dropout: float
    rate: float = 3e-3  # Adam's, at its peak
    rarity: float = 1.0  # a word seen c times is read as unknown with probability rarity / (rarity + c)
    hides_tags: float = 0.8  # for a network that learns tags, the share of sentences that come without
    explore: float = 0.0  # a transition parser's share of explored steps, after the first epoch


class SvmRecipe(NamedTuple):
    network: Svm
    epochs: int
    cost: float  # C, the weight of the hinge loss against the size of the weights


Recipes = dict[str, Recipe | SvmRecipe]
PAPER_PARSER = Recipe(StackParser(), epochs=20, dropout=0.2, explore=0.9)


def paper_preset(single_root: bool, learns_tags: bool = False) -> Recipes:
    """In the order of training: a network may need those before it. None learns tags."""
    return {
        "tagger": Recipe(Tagger(), epochs=8, dropout=0.3),
        "scorer": Recipe(Scorer(single_root), epochs=20, dropout=0.2),
        "base": PAPER_PARSER._replace(network=StackParser(single_root, abstractors=1)),
        "ch": PAPER_PARSER._replace(network=StackParser(single_root, abstractors=3)),
        "labeller": SvmRecipe(Labeller(spelling=True), epochs=4, cost=0.01),
        "yamada": SvmRecipe(WindowParser("yamada"), epochs=5, cost=0.002),
        "arc-check": SvmRecipe(ArcCheck(), epochs=3, cost=0.002),
        "nivre": SvmRecipe(WindowParser("nivre", root_last=True), epochs=5, cost=0.002),
        "n-phase": SvmRecipe(NPhaseParser("yamada"), epochs=5, cost=0.001),  # it has twice the features
        "tokenizer": Recipe(Tokenizer(), epochs=10, dropout=0.45, rate=1e-2, rarity=4),
    }


def best_preset(single_root: bool, learns_tags: bool = False) -> Recipes:
    """The tagger and the SVMs stay as they are. Here `ch` gets its context from a BLSTM, not from Eq. 7."""
    scorer = Recipe(BiaffineScorer(single_root=single_root), epochs=25, dropout=0.2)
    ch = Recipe(EncodedParser(single_root=single_root), epochs=20, dropout=0.2, rate=4e-3, explore=0.5)
    base = ch._replace(network=EncodedParser(single_root=single_root, blstm_layers=0))
    if learns_tags:  # `base` cannot, since it has no BLSTM
        sizes: dict[str, Any] = {"learns_tags": True, "word": 100, "word_dropout": 0.1}
        scorer = scorer._replace(network=replace(scorer.network, **sizes), epochs=20, dropout=0.25, rate=4e-3)
        ch = ch._replace(network=replace(ch.network, **sizes), epochs=16)
    return paper_preset(single_root) | {"scorer": scorer, "base": base, "ch": ch}


PRESETS: dict[str, Callable[..., Recipes]] = {"paper": paper_preset, "best": best_preset}
