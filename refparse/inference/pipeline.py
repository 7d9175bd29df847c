"""From words to trees, with one of a model's systems."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from refparse.batch import k_best, log_partitions
from refparse.charts.semirings import MAX
from refparse.corpus.sentences import EMPTY, Analysis
from refparse.corpus.trees import NO_HEAD, restored
from refparse.inference.tree_sets import keeping_heads, tree_sets, with_confidences
from refparse.models.model import Model
from refparse.models.network import GREEDY_SEARCH, Batch, Search, Trained
from refparse.models.systems import SCORER, SYSTEMS, TAGGER, is_svm
from refparse.models.zhou.scorer import with_tree
from refparse.runtime.batching import batches_by_length, keep_freed_memory
from refparse.runtime.errors import InputError
from refparse.search.mixing import GREEDY

_Result = TypeVar("_Result")
BATCH_WORDS = 2500


def batches(sentences: Sequence[Analysis], beam: int = 1) -> list[list[int]]:
    return batches_by_length([len(each.words) for each in sentences], BATCH_WORDS / beam, copies=beam)


def in_batches(
    function: Callable[[list[Analysis]], Sequence[_Result]], sentences: Sequence[Analysis], beam: int = 1
) -> list[_Result]:
    """`function` of sentences of about one length at a time, with its results back in their order."""
    keep_freed_memory()
    results: dict[int, _Result] = {}
    for rows in batches(sentences, beam):
        results.update(zip(rows, function([sentences[row] for row in rows])))
    return [results[row] for row in range(len(sentences))]


def annotated(model: Model, trained: Trained, sentences: Sequence[Analysis]) -> list[Analysis]:
    """By one network alone."""
    network, weights, _ = trained
    found = in_batches(lambda some: network.annotate(weights, model.batch(some, network)), sentences)
    return [_unlifted(model, each) for each in found]


def _unlifted(model: Model, parse: Analysis, kept_heads: Sequence[int] = ()) -> Analysis:
    if not (model.vocabulary.lifts and parse.heads):
        return parse
    kept = [word for word, head in enumerate(kept_heads, 1) if head != NO_HEAD]
    heads, labels = restored(parse.heads, parse.labels, kept)
    return parse._replace(heads=heads, labels=labels)


def tagged(model: Model, sentences: Sequence[Analysis]) -> list[Analysis]:
    """With the tagger's tags where there were none."""
    if not (untagged := [sentence for sentence in sentences if not sentence.tags]):
        return list(sentences)
    if TAGGER not in model.networks:
        raise InputError("this model's training stopped before it had a tagger; finish it with --resume")
    found = iter(annotated(model, model.networks[TAGGER], untagged))
    return [sentence if sentence.tags else next(found) for sentence in sentences]


@dataclass(frozen=True)
class Pipeline:
    model: Model
    system: str
    search: Search = GREEDY_SEARCH
    confidence: bool = False

    @classmethod
    def of(cls, model: Model, system: str | None = None) -> Self:
        """The model's own system by default, with the mixing that was chosen for it on dev."""
        system = system or model.system
        if system not in model.systems:
            remedy = "train it" if model.finished else "its training is unfinished: go on with train --resume"
            able = ", ".join(model.systems) or "nothing yet"
            raise InputError(f"this model cannot parse as {system} ({remedy}); it can parse as {able}")
        return cls(model, system, Search(model.mixings.get(system, GREEDY)))

    def searching(self, **changes: Any) -> Self:
        return replace(self, search=self.search._replace(**changes))

    @property
    def parser(self) -> Trained:
        """The network that builds the tree: the transition parser, if the system has one."""
        return self.model.networks[SYSTEMS[self.system][0]]

    def check(self, needs_scorer: bool, keeps_heads: bool) -> None:
        if needs_scorer and SCORER not in SYSTEMS[self.system]:
            cause = "confidences and the k best trees come from the scorer"
            raise InputError(f"{cause}, which {self.system} lacks")
        if keeps_heads and is_svm(self.system):
            raise InputError(f"keeping heads takes future reward, which {self.system} lacks")

    def parse(self, sentences: Sequence[Analysis]) -> list[Analysis]:
        return in_batches(self.parse_batch, sentences, self.search.beam)

    def parse_batch(self, sentences: Sequence[Analysis]) -> list[Analysis]:
        batch = self.scored(sentences)
        if any(sentence.heads for sentence in sentences):
            return self.finished(batch, keeping_heads(self.decode, batch, self.parser.network))
        return self.finished(batch, self.decode(batch))

    def scored(self, sentences: Sequence[Analysis]) -> Batch:
        """Tagged, and with the scorer's scores if the system has one. Its networks read words in one way."""
        if not self.parser.network.learns_tags:
            sentences = tagged(self.model, sentences)
        batch = self.model.batch(sentences, self.parser.network)
        for network, weights, _ in (self.model.networks[name] for name in SYSTEMS[self.system]):
            batch = network.scored(weights, batch)
        return batch

    def decode(self, batch: Batch) -> list[Analysis]:
        return self.parser.network.annotate(self.parser.weights, batch._replace(search=self.search))

    def finished(self, batch: Batch, parses: list[Analysis]) -> list[Analysis]:
        """With any confidences, lifted arcs restored, and the labels that were given."""
        if self.confidence:
            parses = with_confidences(batch, parses, self.parser.network)
        return [
            _with_labels(given.labels, _unlifted(self.model, parse, given.heads))
            for given, parse in zip(batch.sentences, parses)
        ]


def _with_labels(given: Sequence[str], parse: Analysis) -> Analysis:
    labels = [own if kept == EMPTY else kept for kept, own in zip(given, parse.labels)]
    return parse._replace(labels=labels or parse.labels)


def k_best_parses(pipeline: Pipeline, sentences: Sequence[Analysis], k: int) -> list[list[Analysis]]:
    """The scorer's k likeliest trees of each sentence, with their probabilities."""

    def of_batch(some: list[Analysis]) -> list[list[Analysis]]:
        batch = pipeline.scored(some)
        rows = zip(batch.sentences, batch.scores)
        return [_of_sentence(pipeline, batch._replace(sentences=[s], scores=[f]), k) for s, f in rows]

    return in_batches(of_batch, sentences)


def _of_sentence(pipeline: Pipeline, batch: Batch, k: int) -> list[Analysis]:
    (sentence,), (scores,) = batch.sentences, batch.scores
    ((single_root, projective, mask),) = tree_sets([sentence], pipeline.parser.network)
    if not projective:
        cause = "the k best are projective, and this model or these heads are not"
        raise InputError(f"{sentence.place}: {cause}")
    trees = k_best(scores.matrix(MAX) + mask, k, single_root)
    if scores.labels is None and pipeline.system != SCORER:  # the transition parser labels each tree
        parses = replace(pipeline, confidence=False).parse([sentence._replace(heads=t.heads) for t in trees])
    else:
        parses = [with_tree(sentence, tree.heads, scores, batch.vocabulary) for tree in trees]
    copies = batch._replace(sentences=[sentence] * len(trees), scores=[scores] * len(trees))
    parses = pipeline.finished(copies, parses)
    (log_z,) = log_partitions([scores.arcs + mask], single_root=single_root)
    return [p._replace(probability=math.exp(min(t.score - log_z, 0))) for p, t in zip(parses, trees)]
