"""Parsers that Zhou et al. did not try, each of which could explain one of their gains in another way.

`ch` has more weights than `base`, so its gain might come from size. `wide` is a `base` with as many.

`ch-global` has two networks, so its gain might come from ensembling, and not from looking ahead. Three
controls join two networks with no future reward. Like β, their settings are chosen by UAS on dev, and each
has at least as many to choose from as β has.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from refparse.batch import best_trees
from refparse.charts.semirings import MAX, log_sum_exp
from refparse.corpus.sentences import EMPTY, Analysis, write_sentences
from refparse.corpus.text_files import text_output
from refparse.inference.batches import in_batches
from refparse.inference.building import build
from refparse.inference.pipeline import Pipeline
from refparse.inference.request import Request
from refparse.metrics.punctuation import KEEP
from refparse.models.model import load_model
from refparse.models.presets import PAPER_PARSER
from refparse.models.zhou.stack_parser import StackParser
from refparse.recipes.experiment import Experiment
from refparse.search.mixing import GREEDY, Mixing
from refparse.search.reranking import Parses, Policy
from refparse.search.rewards import Rewards
from refparse.training.beta_search import BETAS
from refparse.training.loop import train_network
from refparse.training.task import Task
from refparse.training.treebank import Treebank
from refparse.transitions.arc_eager import LEFT_ARC, RIGHT_ARC

Trees = list[list[int]]  # the heads of each sentence

# ======== Size

WIDE = StackParser(abstractors=1, lstm=171, hidden=300)


def run_wide(experiment: Experiment) -> None:
    """Trains `wide` as `train` does `base`, keeping its best epoch on dev, and parses the test set."""
    model = load_model(experiment.model)
    train = Treebank.read(experiment.split("train"), model.tag_column)
    dev = Treebank.read(experiment.split("dev"), model.tag_column)
    task = Task("wide", model, train, dev, KEEP, experiment.seed, experiment.settings.jobs)
    task.rare_words = train.words_outside(model.vocabulary)
    recipe = PAPER_PARSER._replace(network=WIDE, epochs=experiment.settings.epochs or PAPER_PARSER.epochs)

    # It goes with the model's own checkpoints, so that deleting the model starts it afresh too.
    checkpoint = experiment.model / "checkpoint" / "wide.npz"
    *_, best = train_network(task.lesson(WIDE), recipe, checkpoint)
    with_wide_as_base = replace(model, networks=model.networks | {"base": task.without_rare_words(best)})
    write = partial(experiment.write_parse, with_wide_as_base, Request(system="base"))
    experiment.make("wide", write, inputs=[checkpoint])


# ======== Ensembling


@dataclass
class Networks:
    """What the controls draw on."""

    ch: Pipeline
    scorer: Pipeline
    other_scorer: Pipeline  # trained with another seed


def _matrices(scorer: Pipeline, sentences: Sequence[Analysis]) -> list[np.ndarray]:
    """For each sentence, the scores of its arcs: (head, dependent)."""
    return [scores.matrix(MAX) for scores in scorer.scored(sentences).scores]


def _best_trees(matrices: Sequence[np.ndarray]) -> Trees:
    return [tree.heads for tree in best_trees(matrices)]


def vote(networks: Networks, sentences: Sequence[Analysis], bonuses: Sequence[float]) -> Iterator[Trees]:
    """The scorer's best tree, once each arc of `ch`'s finished tree has been given a bonus."""
    matrices = _matrices(networks.scorer, sentences)
    votes = []  # like the matrices: 1 for each of ch's arcs
    for matrix, parse in zip(matrices, networks.ch.parse_batch(sentences)):
        has_arc = np.zeros_like(matrix)
        has_arc[parse.heads, range(1, len(matrix))] = 1
        votes.append(has_arc)
    for bonus in bonuses:
        yield _best_trees([matrix + bonus * has_arc for matrix, has_arc in zip(matrices, votes)])


def two_scorers(
    networks: Networks, sentences: Sequence[Analysis], shares: Sequence[float]
) -> Iterator[Trees]:
    """The best tree under a weighted mean of two scorers. A share is the weight of the other seed's."""
    pairs = list(zip(_matrices(networks.scorer, sentences), _matrices(networks.other_scorer, sentences)))
    for share in shares:
        yield _best_trees([(1 - share) * own + share * other for own, other in pairs])


class ArcMixing(NamedTuple):
    form: str  # of the arc's score: a key of ARC_FORMS
    mixing: Mixing

    def __str__(self) -> str:
        return f"{self.form}, {self.mixing.reading}, β {self.mixing.beta:g}"


def log_odds(matrix: np.ndarray) -> np.ndarray:
    """For each arc, log p - log (1 - p), where p is its softmax among its dependent's possible heads.

    A tree has one arc into each word, so a CRF's scores mean nothing until they are compared in this way.
    """
    scores = matrix.astype(np.float64)
    np.fill_diagonal(scores, -np.inf)  # no word heads itself
    scores[:, 0] = 0  # ROOT has no head, so this column is never read
    p = np.exp(scores - log_sum_exp(scores))
    p = p.clip(1e-12, 1 - 1e-12)
    return np.log(p) - np.log1p(-p)


ARC_FORMS: dict[str, Callable[[np.ndarray], np.ndarray]] = {"score": np.asarray, "log-odds": log_odds}


class CurrentArcParses(Parses):
    """Algorithm 3, where a move's reward is the score of the arc that it builds, or 0 if it builds none."""

    def __init__(self, policy: Policy, matrices: Sequence[np.ndarray], mixing: Mixing) -> None:
        super().__init__(policy, scores=(), mixing=mixing, engine="cubic")
        self.matrices = matrices

    def terms(self, rows: np.ndarray) -> tuple[np.ndarray, Rewards]:
        states = self.policy.states
        log_p = self.policy.log_probabilities(rows)  # (rows, actions)
        is_legal = np.isfinite(log_p) @ self.policy.actions.of_move.T  # (rows, moves)
        rewards = np.zeros(is_legal.shape)
        for index, (row, s, b) in enumerate(zip(rows, states.top[rows], states.front[rows])):
            rewards[index, LEFT_ARC] = self.matrices[row][b, s]
            rewards[index, RIGHT_ARC] = self.matrices[row][s, b]
        return log_p, Rewards(np.where(is_legal, rewards, -np.inf), label_terms=None)


def current_arc(
    networks: Networks, sentences: Sequence[Analysis], settings: Sequence[ArcMixing]
) -> Iterator[Trees]:
    """`ch`, with the scorer's opinion of the arc at hand in place of the future reward."""
    matrices = _matrices(networks.scorer, sentences)
    in_form = {name: [form(matrix) for matrix in matrices] for name, form in ARC_FORMS.items()}
    batch = networks.ch.scored(sentences)
    parser = networks.ch.parser
    assert isinstance(parser.network, StackParser)
    for form, mixing in settings:
        policy = parser.network.live(parser.weights, batch.inputs, batch.vocabulary.actions)
        yield [tree.heads for tree in CurrentArcParses(policy, in_form[form], mixing).greedy()]


class Control(NamedTuple):
    # It parses one batch under each of the settings, so that the networks need run only once.
    decode: Callable[[Networks, Sequence[Analysis], Sequence[Any]], Iterator[Trees]]
    settings: Sequence[Any]  # of two that tie on dev, the earlier is chosen


_BONUSES = [0.0, *np.geomspace(0.1, 100, 31).round(2).tolist()]
_SHARES = sorted((step / 32 for step in range(33)), key=lambda share: abs(share - 0.5))
_ARC_MIXINGS = [
    ArcMixing(form, Mixing(reading, beta))
    for form in ARC_FORMS
    for reading in ("raw", "softmax", "log")  # `log-sum` is `log`, where there are no trees to sum over
    for beta in BETAS
]
ENSEMBLES = {
    "vote": Control(vote, _BONUSES),
    "two scorers": Control(two_scorers, _SHARES),
    "current arc": Control(current_arc, [*_ARC_MIXINGS, ArcMixing("score", GREEDY)]),
}


def run_ensembles(experiment: Experiment, other_seed: Experiment) -> None:
    """Tunes each control on dev, and parses the test set with it. Each row's note is its setting."""
    model = load_model(experiment.model)
    networks = Networks(
        ch=build(model, Request(system="ch")),
        scorer=build(model, Request(system="scorer")),
        other_scorer=build(load_model(other_seed.model), Request(system="scorer")),
    )

    def tune_and_write(control: Control, path: Path) -> str:
        dev = Treebank.read(experiment.split("dev"), model.tag_column)
        test = Treebank.read(experiment.split("test"), model.tag_column)
        setting = best_on_dev(control, networks, dev)
        (trees,) = trees_by_setting(control._replace(settings=[setting]), networks, test.unparsed())
        for sentence, heads in zip(test.sentences, trees):
            sentence.set_tree(heads, labels=[EMPTY] * len(heads))
        with text_output(path) as output:
            write_sentences(test.sentences, output)
        return str(setting)

    for row, control in ENSEMBLES.items():
        inputs = [experiment.split("dev"), other_seed.manifest]
        experiment.make(row, partial(tune_and_write, control), inputs)


def best_on_dev(control: Control, networks: Networks, dev: Treebank) -> Any:
    """The setting that gives most words their gold heads. Punctuation counts, as it does in choosing β."""
    gold = np.array(dev.every("heads"))
    right = [
        (np.concatenate(trees) == gold).sum() for trees in trees_by_setting(control, networks, dev.unparsed())
    ]
    return control.settings[int(np.argmax(right))]


def trees_by_setting(control: Control, networks: Networks, sentences: Sequence[Analysis]) -> list[Trees]:
    def parse_batch(batch: list[Analysis]) -> list[tuple[list[int], ...]]:
        by_setting = control.decode(networks, batch, control.settings)
        return list(zip(*by_setting))

    by_sentence = in_batches(parse_batch, sentences)
    return [list(trees) for trees in zip(*by_sentence)]
