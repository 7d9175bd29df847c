"""UAS and LAS, Duan et al.'s DA, RA and CM, and F1 by arc length (Zhou et al.'s Table 4) and by label."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from refparse.corpus.sentences import Sentence
from refparse.corpus.trees import NO_HEAD, ROOT
from refparse.metrics.punctuation import KEEP, PunctuationRule

Prediction = tuple[Sequence[int], Sequence[str]]  # heads, labels
LENGTH_BINS = ("root", "1", "2", "3-6", "7+")
ABSENT = ""  # the label, and the length's bin, of an arc that one of the two files lacks


class Attachment(NamedTuple):
    """One word's gold arc beside its predicted one. A file that lacks the word has NO_HEAD and ABSENT."""

    word: int
    gold_head: int
    predicted_head: int
    gold_label: str
    predicted_label: str
    left_out: bool  # by the punctuation rule

    @property
    def has_head(self) -> bool:
        return self.predicted_head == self.gold_head

    @property
    def has_head_and_label(self) -> bool:
        return self.has_head and self.predicted_label == self.gold_label


class AttachmentScores(NamedTuple):
    uas: float
    las: float
    da: float
    ra: float
    cm: float
    sentences: int
    words_scored: int
    words_left_out: int


def attachment_scores(
    gold: Sequence[Sentence], predicted: Sequence[Prediction], punctuation: PunctuationRule = KEEP
) -> AttachmentScores:
    """Scores predictions that were made on the gold sentences' own words. Label subtypes are ignored."""
    pairs = zip(gold, predicted, strict=True)
    return scores_of([attachments_of(sentence, prediction, punctuation) for sentence, prediction in pairs])


def attachments_of(gold: Sentence, predicted: Prediction, punctuation: PunctuationRule) -> list[Attachment]:
    predicted_heads, predicted_labels = predicted
    rows = zip(
        range(1, len(gold) + 1),
        gold.heads(),
        map(int, predicted_heads),
        map(universal, gold.labels),
        map(universal, predicted_labels),
        punctuation.left_out(gold),
        strict=True,
    )
    return [Attachment(*row) for row in rows]


# What each measure counts in one sentence, as right or wrong.
OUTCOMES: dict[str, Callable[[Sequence[Attachment]], list[bool]]] = {
    "uas": lambda words: [word.has_head for word in scored(words)],
    "las": lambda words: [word.has_head_and_label for word in scored(words)],
    "da": lambda words: [word.has_head for word in scored(words) if word.gold_head != ROOT],
    "ra": lambda words: [word.has_head for word in words if word.gold_head == ROOT],
    "cm": lambda words: [all(word.has_head for word in scored(words))],
}


def scores_of(sentences: Sequence[Sequence[Attachment]]) -> AttachmentScores:
    shares = {}
    for measure, outcomes_of in OUTCOMES.items():
        outcomes = Counter(outcome for words in sentences for outcome in outcomes_of(words))
        shares[measure] = percentage(outcomes[True], outcomes.total())
    words_in_all = sum(len(words) for words in sentences)
    words_scored = sum(len(scored(words)) for words in sentences)
    return AttachmentScores(
        **shares,
        sentences=len(sentences),
        words_scored=words_scored,
        words_left_out=words_in_all - words_scored,
    )


def scored(words: Iterable[Attachment]) -> list[Attachment]:
    """The words that the punctuation rule keeps."""
    return [word for word in words if not word.left_out]


def percentage(part: int, whole: int) -> float:
    """A share of nothing is 0, as it is for the official UD scorer."""
    return 100 * part / whole if whole else 0.0


def f1_score(correct: int, gold: int, predicted: int) -> float:
    """The harmonic mean of precision (correct / predicted) and recall (correct / gold), in percent."""
    return percentage(2 * correct, gold + predicted)


def universal(label: str) -> str:
    """The label without its subtype: `nsubj` for `nsubj:pass`."""
    return label.partition(":")[0]


class KindScores(NamedTuple):
    """How well one kind of arc is found: those of one length, or those with one label."""

    gold: int
    predicted: int
    correct: int
    precision: float
    recall: float
    f1: float

    @staticmethod
    def of(gold: int, predicted: int, correct: int) -> "KindScores":
        precision = percentage(correct, predicted)
        recall = percentage(correct, gold)
        return KindScores(gold, predicted, correct, precision, recall, f1_score(correct, gold, predicted))


def scores_by_length(words: Sequence[Attachment]) -> dict[str, KindScores]:
    """An arc is correct if its head is."""
    gold = Counter(_length_bin(each.gold_head, each.word) for each in words)
    predicted = Counter(_length_bin(each.predicted_head, each.word) for each in words)
    correct = Counter(_length_bin(each.gold_head, each.word) for each in words if each.has_head)
    return {name: KindScores.of(gold[name], predicted[name], correct[name]) for name in LENGTH_BINS}


def scores_by_label(words: Sequence[Attachment]) -> dict[str, KindScores]:
    """An arc is correct if its head and its label are."""
    gold = Counter(word.gold_label for word in words)
    predicted = Counter(word.predicted_label for word in words)
    correct = Counter(word.gold_label for word in words if word.has_head_and_label)
    labels = sorted({*gold, *predicted} - {ABSENT})
    return {label: KindScores.of(gold[label], predicted[label], correct[label]) for label in labels}


def _length_bin(head: int, word: int) -> str:
    if head == NO_HEAD:
        return ABSENT
    if head == ROOT:
        return "root"
    length = abs(head - word)
    if length <= 1:
        return "1"
    if length == 2:
        return "2"
    if length <= 6:
        return "3-6"
    return "7+"
