"""The one way from words to a tree: tag, score, decode, and finish. `building.build` makes a pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from refparse.corpus.sentences import EMPTY, Analysis
from refparse.inference.batches import Batch, in_batches
from refparse.inference.decoders import Decoder
from refparse.inference.lowering import lowered
from refparse.inference.request import Request
from refparse.inference.tagging import tagged, with_predictions
from refparse.models.crf import Crf
from refparse.models.model import Model
from refparse.models.network import Trained
from refparse.runtime.errors import InputError
from refparse.search.mixing import Mixing


@dataclass(frozen=True)
class Pipeline:
    model: Model
    request: Request
    system: str  # the request's, or else the model's own
    mixing: Mixing  # likewise

    tagger: Trained | None  # None where the parser learns tags itself
    scorer: Trained | None
    parser: Trained  # the network that builds the tree, which for the system `scorer` is the scorer
    builder: Decoder  # the search by which that network builds it
    decoder: Decoder  # the builder, within whatever else is asked for, such as kept heads or confidences

    def parse(self, sentences: Sequence[Analysis]) -> list[Analysis]:
        """Any number of sentences, of any lengths."""
        return in_batches(self.parse_batch, sentences, self.request.width)

    def parse_batch(self, sentences: Sequence[Analysis]) -> list[Analysis]:
        batch = self.scored(sentences)
        parses = self.decoder(batch)
        return self.finished(batch, parses)

    def scored(self, sentences: Sequence[Analysis]) -> Batch:
        """The batch that a decoder takes: tagged, and with the scorer's scores if the system has a scorer."""
        vocabulary = self.model.vocabulary
        if not self.request.keep_heads:
            sentences = [sentence._replace(heads=(), labels=()) for sentence in sentences]
        if self.tagger:
            sentences = tagged(self.tagger, vocabulary, sentences)
        elif not self.parser.network.learns_tags and not all(sentence.tags for sentence in sentences):
            raise InputError("this model's training stopped before it had a tagger; finish it with --resume")

        batch = Batch.of(sentences, vocabulary, self.parser.network)  # a system's networks all read alike
        if not self.scorer:
            return batch
        assert isinstance(self.scorer.network, Crf)
        scored = self.scorer.network.scored(self.scorer.weights, batch.inputs, vocabulary.actions)
        return batch._replace(scores=scored.scores, columns=scored.columns)

    def finished(self, batch: Batch, parses: list[Analysis]) -> list[Analysis]:
        """A decoder's trees, as a user gets them."""
        parses = self.with_own_tags(batch, parses)
        return [self._finished_tree(parse, given) for parse, given in zip(parses, batch.sentences)]

    def with_own_tags(self, batch: Batch, parses: list[Analysis]) -> list[Analysis]:
        """Networks that learn tags have parsed without the missing ones. Now they fill in their columns."""
        network = self.parser.network
        if not network.learns_tags:
            return parses
        logits = batch.columns or network.column_logits(self.parser.weights, batch.inputs)
        return with_predictions(batch, parses, logits)

    def _finished_tree(self, parse: Analysis, given: Analysis) -> Analysis:
        """With lifted arcs lowered, and with any labels that were given."""
        parse = lowered(parse, self.model.vocabulary, given.heads)
        if given.labels:
            labels = [own if kept == EMPTY else kept for kept, own in zip(given.labels, parse.labels)]
            parse = parse._replace(labels=labels)
        columns: dict[str, Any] = {"tags": parse.tags, "feats": parse.feats, "lemmas": parse.lemmas}
        others = (other._replace(**columns) for other in parse.runners_up)
        return parse._replace(runners_up=tuple(self._finished_tree(other, given) for other in others))
