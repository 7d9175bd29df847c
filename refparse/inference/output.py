"""The way out: writes a parse into its sentence's lines, and takes out what described the old tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from refparse.corpus.sentences import EMPTY, Analysis, Sentence
from refparse.models.model import Model
from refparse.runtime.errors import log

CONFIDENCE = "Confidence"
# UD wants these comments once, and a further tree of a sentence starts no paragraph.
_SAID_ONCE = ("newdoc", "newpar", "parallel_id", "global.columns")


@dataclass
class Writer:
    model: Model
    keeps_cells: bool = False  # whether a tag, FEATS or lemma that is there stays, whatever was predicted

    # What `report` tells.
    given_tags: int = 0
    predicted_tags: int = 0
    empty_nodes: int = 0

    def written(self, sentence: Sentence, given: Analysis, parse: Analysis) -> Iterator[Sentence]:
        """The sentence with its tree. With the k best trees, a copy of it for each."""
        self._write_predictions(sentence, given, parse)
        self._forget_the_old_tree(sentence)
        for rank, tree in enumerate([parse, *parse.runners_up], 1):
            copy = sentence.copy() if parse.runners_up else sentence
            write_tree(copy, tree, rank)
            yield copy

    def _write_predictions(self, sentence: Sentence, given: Analysis, parse: Analysis) -> None:
        """A column that the model cannot predict is left alone."""
        if not self.model.vocabulary.can_predict("tags"):
            return
        is_predicted = [tag == EMPTY for tag in given.tags or [EMPTY] * len(sentence)]
        self.predicted_tags += is_predicted.count(True)
        self.given_tags += is_predicted.count(False)
        if any(is_predicted):
            self._fill(sentence, self.model.tag_column, parse.tags, is_predicted)
            if parse.feats:
                self._fill(sentence, "feats", parse.feats, is_predicted)
            if parse.lemmas:
                self._fill(sentence, "lemma", parse.lemmas, is_predicted)

    def _fill(self, sentence: Sentence, column: str, values: Sequence[str], is_predicted: list[bool]) -> None:
        cells = sentence.column(column)
        for word, value in enumerate(values):
            if is_predicted[word] and not (self.keeps_cells and cells[word] != EMPTY):
                cells[word] = value
        sentence.set_column(column, cells)

    def _forget_the_old_tree(self, sentence: Sentence) -> None:
        # DEPS holds the enhanced graph, which was built on the old tree. Empty nodes exist only in it.
        sentence.set_column("deps", [EMPTY] * len(sentence))
        self.empty_nodes += sentence.remove_empty_nodes()
        sentence.remove_misc(CONFIDENCE)
        sentence.remove_comments("rank", "probability")

    def report(self) -> None:
        """Says whose tags the trees rest on, which is worth several points, and what was removed."""
        if self.given_tags and self.predicted_tags:
            log.info("tags: the input's, and the model's own for the %d with none", self.predicted_tags)
        elif self.given_tags:
            log.info("tags: the input's (--tags predicted uses the model's own)")
        elif self.predicted_tags:
            log.info("tags: the model's own")
        if self.empty_nodes:
            nodes = f"{self.empty_nodes:,} empty node{'' if self.empty_nodes == 1 else 's'}"
            log.warning("warning: the enhanced graph described the old trees; it is gone, with its %s", nodes)


def write_tree(sentence: Sentence, tree: Analysis, rank: int) -> None:
    sentence.set_tree(tree.heads, tree.labels)
    if tree.confidences is not None:
        sentence.set_misc(CONFIDENCE, [f"{confidence:.4f}" for confidence in tree.confidences])
    if tree.probability is not None:
        _write_rank(sentence, rank, tree.probability)


def _write_rank(sentence: Sentence, rank: int, probability: float) -> None:
    if rank > 1:
        sentence.remove_comments(*_SAID_ONCE)
        sentence.extend_comment("sent_id", f"-rank{rank}")  # UD wants no id twice
    sentence.add_comments({"rank": rank, "probability": f"{probability:.6g}"})
