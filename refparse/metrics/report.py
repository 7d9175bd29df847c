"""Everything `evaluate` says about a pair of files, as plain data. docs/evaluation.md lists the keys."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, tee
from typing import Any

from refparse.corpus.sentences import EMPTY, Sentence
from refparse.corpus.text_files import name_of
from refparse.metrics.attachment import (
    ABSENT,
    Attachment,
    KindScores,
    f1_score,
    scored,
    scores_by_label,
    scores_by_length,
    scores_of,
)
from refparse.metrics.morphology import COLUMN_MEASURES
from refparse.metrics.punctuation import PunctuationRule
from refparse.metrics.scorecard import Scorecard
from refparse.runtime.errors import InputError, log

ScoreReport = dict[str, Any]
UNITS = ("tokens", "sentences", "words")
_PLAIN_LABELS = {"dep", "root"}  # what a parser without labels writes, if not EMPTY


def report_of(gold: Iterable[Sentence], card: Scorecard, *others: Scorecard) -> ScoreReport:
    """Fills in the cards, and reports on the first. It is compared with each of the others."""
    gold_tags: set[str] = set()
    filled_columns: set[str] = set()
    for sentence in _read_in_step(gold, [card, *others]):
        gold_name = sentence.source
        gold_tags.update(sentence.column("upos"), sentence.column("xpos"))
        filled_columns.update(_filled_columns(sentence))

    rule = card.rule
    gold_words = scored(chain.from_iterable(card.sentences))
    if not gold_words:
        raise InputError(f"{gold_name}: no word is left to score by a rule that {rule.description}")
    _warn_of_idle_tags(rule, gold_tags, gold_name)
    if any(card.overlaps[unit].f1 < 100 for unit in UNITS):
        log.warning("note: the tokens differ, or the sentences do: the scores are F1 of aligned words")

    words = gold_words + card.spurious
    report: ScoreReport = scores_of(card.sentences)._asdict()
    report |= _uas_and_las(words)
    for name, measure in COLUMN_MEASURES.items():
        can_be_scored = measure.column in filled_columns and measure.column in card.columns_present
        report[name] = card.overlaps[name].f1 if can_be_scored else None
    for unit in UNITS:
        report[f"{unit}_f1"] = card.overlaps[unit].f1
    report["labels"] = card.labels
    report["labelled"] = _check_labels(card, gold_name)
    report["punctuation"] = rule.name
    report["punctuation_rule"] = rule.description
    for fault, count in card.faults.items():
        report[f"predicted_with_{fault}"] = count
    report["by_length"] = _as_plain_data(scores_by_length(words))
    report["by_label"] = _as_plain_data(scores_by_label(words))
    report["confusions"] = _confusions(words)

    for other in others:
        are_labelled = report["labelled"] and _check_labels(other, gold_name)
        report["comparison"] = _comparison(card, other, are_labelled)
        report.setdefault("comparisons", {})[str(other.path)] = report["comparison"]
    return report


def _read_in_step(gold: Iterable[Sentence], cards: Sequence[Scorecard]) -> Iterator[Sentence]:
    """Each gold sentence, once every card has scored it. So the gold file is read once, and never held."""
    copies = tee(gold, len(cards))
    readers = [card.read(copy) for card, copy in zip(cards, copies)]
    for same_sentence in zip(*readers, strict=True):
        yield same_sentence[0]


def _filled_columns(sentence: Sentence) -> list[str]:
    columns = (measure.column for measure in COLUMN_MEASURES.values())
    return [column for column in columns if set(sentence.column(column)) != {EMPTY}]


def _uas_and_las(words: Sequence[Attachment]) -> dict[str, float]:
    """As F1. Where the two files have the same words, that is the share of them that is right."""
    gold = sum(word.gold_label != ABSENT for word in words)
    predicted = sum(word.predicted_label != ABSENT for word in words)
    right_heads = sum(word.has_head for word in words)
    right_arcs = sum(word.has_head_and_label for word in words)
    return {"uas": f1_score(right_heads, gold, predicted), "las": f1_score(right_arcs, gold, predicted)}


def _as_plain_data(scores: dict[str, KindScores]) -> dict[str, dict[str, float]]:
    return {kind: row._asdict() for kind, row in scores.items()}


def _confusions(words: Sequence[Attachment]) -> list[list[str | int]]:
    """[gold label, predicted label, count] for each pair that differs, commonest first."""
    pairs = Counter((word.gold_label, word.predicted_label) for word in words)
    return [
        [gold, predicted, count]
        for (gold, predicted), count in pairs.most_common()
        if gold != predicted and ABSENT not in (gold, predicted)
    ]


def _warn_of_idle_tags(rule: PunctuationRule, gold_tags: set[str], gold_name: str) -> None:
    """A rule for another tag set, or a misspelt tag, would quietly score the punctuation."""
    absent = [tag for tag in rule.tags if tag not in gold_tags]
    is_users_own = rule.name == "tags"
    if absent and (is_users_own or len(absent) == len(rule.tags)):
        log.warning("warning: no word of %s has the tag %s", gold_name, " or ".join(map(repr, absent)))


def _check_labels(card: Scorecard, gold_name: str) -> bool:
    """Whether both files have labels to compare. Warns if one has none."""
    words = set(chain.from_iterable(card.sentences))
    gold = {word.gold_label for word in words}
    predicted = {word.predicted_label for word in words} - {ABSENT}
    if gold | predicted <= _PLAIN_LABELS:  # a treebank may have no other labels
        return True
    if predicted <= {*_PLAIN_LABELS, EMPTY}:
        log.warning("warning: %s has no labels, so its LAS means nothing", name_of(card.path))
        return False
    if gold <= {*_PLAIN_LABELS, EMPTY}:
        log.warning("warning: %s has no labels, so LAS against it means nothing", gold_name)
        return False
    return True


def _comparison(card: Scorecard, other: Scorecard, are_labelled: bool) -> ScoreReport:
    """By measure: the other file's score, and the paired bootstrap's verdict on the difference."""
    from refparse.metrics.bootstrap import paired_bootstrap  # the only part that needs NumPy

    for each in (card, other):
        if each.overlaps["words"].f1 < 100:
            raise InputError(f"{name_of(each.path)}: its words are not the gold ones, which --compare needs")
    measures = ["uas", "las"] if are_labelled else ["uas"]
    differences = paired_bootstrap(card.sentences, other.sentences, measures)
    other_scores = scores_of(other.sentences)._asdict()
    return {name: {"other": other_scores[name], **differences[name]._asdict()} for name in measures}
