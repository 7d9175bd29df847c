"""Reads a predicted file beside the gold one, and keeps only what the scores need."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from refparse.corpus.dependency_files import stream_treebank
from refparse.corpus.sentences import Sentence
from refparse.corpus.trees import NO_HEAD, ROOT, word_on_cycle
from refparse.metrics.alignment import Passage, PlacedWord, Span, aligned, passages
from refparse.metrics.attachment import ABSENT, Attachment, f1_score, universal
from refparse.metrics.morphology import COLUMN_MEASURES
from refparse.metrics.punctuation import PunctuationRule

# By the value of --labels: the part of a label that is scored.
LABELS: dict[str, Callable[[str], str]] = {"universal": universal, "whole": lambda label: label}
Partners = dict[PlacedWord, PlacedWord]  # the predicted word that is aligned with each gold one


@dataclass
class Overlap:
    """How many of something the gold file has, how many the prediction has, and how many they share."""

    gold: int = 0
    predicted: int = 0
    shared: int = 0

    def add(self, gold: int, predicted: int, shared: int) -> None:
        self.gold += gold
        self.predicted += predicted
        self.shared += shared

    def add_spans(self, gold: set[Span], predicted: set[Span]) -> None:
        self.add(len(gold), len(predicted), len(gold & predicted))

    @property
    def f1(self) -> float:
        return f1_score(self.shared, self.gold, self.predicted)


@dataclass
class Scorecard:
    """One predicted file's record: the two arcs of each word, and counts. `read` fills it in."""

    path: str | Path
    rule: PunctuationRule
    allow_cycles: bool = False
    labels: str = "universal"
    columns: str | None = None

    def __post_init__(self) -> None:
        self.sentences: list[list[Attachment]] = []  # as the gold file cuts them
        self.spurious: list[Attachment] = []  # of the predicted words that align with no gold word
        self.overlaps = defaultdict[str, Overlap](Overlap)  # of tokens, sentences, words and COLUMN_MEASURES
        self.faults = Counter(several_roots=0, cycles=0)  # how many predicted sentences have each
        self.columns_present: set[str] = set()  # in the predicted file's layout
        self._attachment = cache(Attachment)  # few are distinct, so most words cost one pointer

    def read(self, gold: Iterable[Sentence]) -> Iterator[Sentence]:
        """Gives back each gold sentence once it is scored, so that several files can be read in step."""
        predicted = stream_treebank(self.path, self.columns)
        for gold_passage, predicted_passage in passages(iter(gold), predicted):
            for sentence in gold_passage.sentences:
                sentence.heads()  # refuses a cycle
            for sentence in predicted_passage.sentences:
                self._add_faults(sentence)
                self.columns_present.update(sentence.layout.positions)
            partners = dict(aligned(gold_passage, predicted_passage))
            self._add_gold_words(gold_passage, partners)
            self._add_spurious_words(predicted_passage, partners)
            self._add_overlaps(gold_passage, predicted_passage, partners)
            yield from gold_passage.sentences

    def _add_faults(self, predicted: Sentence) -> None:
        heads = predicted.heads(self.allow_cycles)
        if heads.count(ROOT) > 1:
            self.faults["several_roots"] += 1
        if word_on_cycle(heads) is not None:
            self.faults["cycles"] += 1

    def _add_gold_words(self, gold: Passage, partners: Partners) -> None:
        """Gives each gold word its partner's arc, with the head renumbered as in the gold sentence."""
        scored_part = LABELS[self.labels]
        left_out = [self.rule.left_out(sentence) for sentence in gold.sentences]
        gold_word_at = {(partner.sentence, partner.number): word for word, partner in partners.items()}

        def renumbered_head(word: PlacedWord, partner: PlacedWord) -> int:
            if partner.head == ROOT:
                return ROOT
            head = gold_word_at.get((partner.sentence, partner.head))
            if head is None or head.sentence != word.sentence:
                return NO_HEAD
            return head.number

        for word in gold.words:
            if word.number == 1:
                self.sentences.append([])
            partner = partners.get(word)
            attachment = self._attachment(
                word.number,
                word.head,
                renumbered_head(word, partner) if partner else NO_HEAD,
                scored_part(word.label),
                scored_part(partner.label) if partner else ABSENT,
                left_out[word.sentence][word.number - 1],
            )
            self.sentences[-1].append(attachment)

    def _add_spurious_words(self, predicted: Passage, partners: Partners) -> None:
        scored_part = LABELS[self.labels]
        aligned_words = set(partners.values())
        for word in predicted.words:
            if word not in aligned_words:
                label = scored_part(word.label)
                self.spurious.append(self._attachment(word.number, NO_HEAD, word.head, ABSENT, label, False))

    def _add_overlaps(self, gold: Passage, predicted: Passage, partners: Partners) -> None:
        self.overlaps["tokens"].add_spans(gold.token_spans(), predicted.token_spans())
        self.overlaps["sentences"].add_spans(gold.sentence_spans(), predicted.sentence_spans())
        self.overlaps["words"].add(len(gold.words), len(predicted.words), len(partners))
        for name, measure in COLUMN_MEASURES.items():
            right = sum(measure.is_right(word, partner) for word, partner in partners.items())
            self.overlaps[name].add(len(gold.words), len(predicted.words), right)


def attachments_of_file(gold: list[Sentence], path: Path, rule: PunctuationRule) -> list[list[Attachment]]:
    card = Scorecard(path, rule)
    for _ in card.read(gold):
        pass
    return card.sentences
