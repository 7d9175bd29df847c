"""The product's networks at a size that can be checked weight by weight, and sentences for them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice, product
from typing import Any

import numpy as np

from refparse.corpus.sentences import Analysis
from refparse.models.best.parser import EncodedParser
from refparse.models.best.scorer import BiaffineScorer
from refparse.models.model import Model
from refparse.models.network import Network, Trained
from refparse.models.systems import DevChoice
from refparse.models.tagger import Tagger
from refparse.models.vocabulary import Inputs, Vocabulary
from refparse.models.zhou.scorer import Scorer
from refparse.models.zhou.stack_parser import StackParser
from refparse.nn.autodiff import Weights
from refparse.plain import zhou

# Some words are known, some only by another case, digit or accent, some have only a vector, and one nothing.
KNOWN = ["a", "an", "and", "ant", "hand", "no0", "café"]
WORDS = [*KNOWN, "An", "HAND", "No7", "cafe\u0301", "Zed", "ZED", "unseen"]
KNOWN_TAGS = ["X", "Y", "Z"]
TAGS = [*KNOWN_TAGS, "unseen"]
PRETRAINED = ["An", "an", "hand", "No7", "café", "Zed", "zed"]
FILLERS = ["".join(each) for each in product("!#$%&+-", repeat=3)]  # so that the words' rows are past 255
VOCABULARY = Vocabulary.of((KNOWN + FILLERS) * 2, KNOWN_TAGS, [(0, "root"), (1, "one"), (1, "two")])
VOCABULARY.pretrained = PRETRAINED
# The first two rows, for an unknown word and for ROOT, are zero.
VOCABULARY.vectors = np.pad(np.random.default_rng(0).normal(size=(len(PRETRAINED), 2)), ((2, 0), (0, 0)))
TAGGER = Tagger(feature=3, lstm=2, layers=2)


def scorer(single_root: bool) -> Scorer:
    return Scorer(single_root, word=3, tag=2, lstm=4, layers=2, distance=2, max_distance=2, hidden=5)


def parser(single_root: bool, abstractors: int) -> StackParser:
    return StackParser(single_root, abstractors, word=3, tag=2, action=2, relation=3, lstm=4, hidden=5)


def biaffine(single_root: bool) -> BiaffineScorer:
    encoder: dict[str, Any] = {"word": 3, "tag": 2, "blstm": 3, "blstm_layers": 2}
    return BiaffineScorer(**encoder, single_root=single_root, arc=5, label=4, pair=3, max_distance=2)


def encoded_parser(single_root: bool) -> EncodedParser:
    return EncodedParser(**asdict(parser(single_root, 1)), blstm=3, blstm_layers=2)


def random_model(rng: np.random.Generator, preset: str, single_root: bool) -> Model:
    networks: dict[str, Network] = {}
    if preset == "best":
        networks["scorer"] = biaffine(single_root)
        networks["ch"] = encoded_parser(single_root)
    else:
        networks["scorer"] = scorer(single_root)
        networks["base"] = parser(single_root, abstractors=1)
        networks["ch"] = parser(single_root, abstractors=3)
    networks["tagger"] = TAGGER
    trained = {name: Trained(network, random_weights(rng, network), {}) for name, network in networks.items()}
    mixings = {"ch-global": DevChoice("log-sum", 0.5)}
    return Model(
        "ch-global", preset, "gold", "upos", VOCABULARY, trained, mixings, beam_mixings=dict(mixings)
    )


def random_weights(rng: np.random.Generator, network: Network, known: Vocabulary = VOCABULARY) -> Weights:
    """In float64, and with no weight at 0, where it could hide a wrong term."""
    initial = network.initial_weights(rng, known)
    return {name: array + rng.normal(0, 0.2, array.shape) for name, array in initial.items()}


def plain_network(network: Network, weights: Weights) -> zhou.Network:
    """The same network, as zhou.py holds it."""
    known = {f"known {name}": items for name, items in vars(VOCABULARY).items()}
    return asdict(network) | known | {"vectors": VOCABULARY.vectors} | weights


def random_sentences(rng: np.random.Generator, lengths: Sequence[int]) -> list[Analysis]:
    """No word comes twice before each has come once."""
    words = _shuffled_again_and_again(rng, WORDS)
    tags = _shuffled_again_and_again(rng, TAGS)
    return [Analysis(list(islice(words, n)), list(islice(tags, n))) for n in lengths]


def _shuffled_again_and_again(rng: np.random.Generator, items: list[str]) -> Iterator[str]:
    while True:
        yield from rng.permutation(items).tolist()


def inputs_of(sentences: Sequence[Analysis], spelling: bool = False) -> Inputs:
    return VOCABULARY.inputs([VOCABULARY.tokens(each, spelling) for each in sentences])


def random_inputs(rng: np.random.Generator, lengths: Sequence[int], spelling: bool = False) -> Inputs:
    """As in training, every tag is known."""
    sentences = []
    for sentence in random_sentences(rng, lengths):
        tags = rng.choice(KNOWN_TAGS, len(sentence.tags)).tolist()
        sentences.append(sentence._replace(tags=tags))
    return inputs_of(sentences, spelling)
