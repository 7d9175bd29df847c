"""Everything `evaluate` says about a pair of files, as plain data."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, tee
from pathlib import Path
from typing import Any

from refparse.corpus.dependency_files import stream_treebank
from refparse.corpus.sentences import EMPTY, Sentence
from refparse.corpus.text_files import name_of
from refparse.corpus.trees import NO_HEAD, ROOT, word_on_cycle
from refparse.metrics import attachment
from refparse.metrics.alignment import Passage, aligned, passages
from refparse.metrics.attachment import Attachment, percentage, scored, scores_of, universal
from refparse.metrics.punctuation import PunctuationRule
from refparse.runtime.errors import InputError, log

LABELS: dict[str, Callable[[str], str]] = {"universal": universal, "whole": str}
Report = dict[str, Any]
_PLAIN_LABELS = {"dep", "root"}  # what a parser without labels writes, if not EMPTY
UNITS = ("tokens", "sentences", "words")


@dataclass
class Scorecard:
    """What is kept of a predicted file as it is read beside the gold: each word's two arcs, and counts."""

    path: str | Path
    rule: PunctuationRule
    allow_cycles: bool = False
    labels: str = "universal"
    columns: str | None = None

    def __post_init__(self) -> None:
        self.sentences: list[list[Attachment]] = []  # the gold ones
        self.spurious: list[Attachment] = []  # of the predicted words that align with no gold word
        self.shared, self.totals = Counter[str](), Counter[str]()  # by measure: F1 is 2 shared / total
        self.faults = Counter[str]()  # of the predicted sentences
        self._attachment = cache(Attachment)  # few are distinct, so most words cost one pointer

    def read(self, gold: Iterable[Sentence]) -> Iterator[Sentence]:
        """Gives back each gold sentence once it is scored, so that several files can be read in step."""
        for ours, theirs in passages(iter(gold), stream_treebank(self.path, self.columns)):
            for sentence in ours.sentences:
                sentence.heads()  # refuses a cycle
            self._add_arcs(ours, theirs)
            for (unit, expected), found in zip(ours.spans().items(), theirs.spans().values()):
                self.shared[unit] += len(expected & found)
                self.totals[unit] += len(expected) + len(found)
            for heads in (sentence.heads(self.allow_cycles) for sentence in theirs.sentences):
                self.faults.update(several_roots=heads.count(ROOT) > 1, cycles=bool(word_on_cycle(heads)))
            yield from ours.sentences

    def _add_arcs(self, ours: Passage, theirs: Passage) -> None:
        partners, scored_as = dict(aligned(deque(ours.words), deque(theirs.words))), LABELS[self.labels]
        gold_numbers = {(g.sentence, p.sentence, p.number): g.number for g, p in partners.items()}
        for word, left_out in zip(ours.words, chain(*map(self.rule.left_out, ours.sentences))):
            if word.number == 1:
                self.sentences.append([])
            head, label = NO_HEAD, ""
            if partner := partners.get(word):
                key, label = (word.sentence, partner.sentence, partner.head), partner.label
                head = ROOT if partner.head == ROOT else gold_numbers.get(key, NO_HEAD)
            labels = scored_as(word.label), scored_as(label)
            self.sentences[-1].append(self._attachment(word.number, word.head, head, *labels, left_out))
        for w in {*theirs.words} - {*partners.values()}:
            self.spurious.append(self._attachment(w.number, NO_HEAD, w.head, "", scored_as(w.label), False))
        self.shared.update(words=len(partners), upos=sum(g.tag == p.tag for g, p in partners.items()))
        self.totals.update(dict.fromkeys(("words", "upos"), len(ours.words) + len(theirs.words)))


def attachments_of_file(gold: list[Sentence], path: Path, rule: PunctuationRule) -> list[list[Attachment]]:
    card = Scorecard(path, rule)
    deque(card.read(gold), maxlen=0)
    return card.sentences


def report_of(gold: Iterable[Sentence], card: Scorecard, *others: Scorecard) -> Report:
    rule, upos, xpos = card.rule, set[str](), set[str]()
    for sentence, *_ in zip(*map(Scorecard.read, (card, *others), tee(gold, 1 + len(others))), strict=True):
        upos.update(sentence.column("upos"))
        xpos.update(sentence.tags("xpos"))
    if not (words := scored(chain(*card.sentences))):
        raise InputError(f"{sentence.source}: no word is left to score by a rule that {rule.description}")
    _warn_of_idle_tags(rule, upos | xpos, sentence.source)
    f1 = {name: percentage(2 * card.shared[name], total) for name, total in card.totals.items()}
    if min(f1[unit] for unit in UNITS) < 100:
        log.warning("note: the tokens differ, or the sentences do: UAS, LAS and UPOS are F1 of aligned words")
    words += card.spurious
    total = sum(bool(word.gold_label) + bool(word.predicted_label) for word in words)  # of both files' words
    pairs = Counter((word.gold_label, word.predicted_label) for word in words)
    labelled = _has_labels(card)
    comparisons = {str(each.path): _comparison(card, each, _has_labels(each) & labelled) for each in others}
    return {
        **scores_of(card.sentences)._asdict(),
        "uas": percentage(2 * sum(word.has_head for word in words), total),
        "las": percentage(2 * sum(word.has_head_and_label for word in words), total),
        "upos": None if upos == {EMPTY} else f1["upos"],
        **{f"{unit}_f1": f1[unit] for unit in UNITS},
        "labels": card.labels,
        "punctuation": rule.name,
        "punctuation_rule": rule.description,
        **{f"predicted_with_{fault}": int(count) for fault, count in card.faults.items()},
        "by_length": {kind: row._asdict() for kind, row in attachment.scores_by_length(words).items()},
        "by_label": {kind: row._asdict() for kind, row in attachment.scores_by_label(words).items()},
        "confusions": [[a, b, count] for (a, b), count in pairs.most_common() if a and b and a != b],
        **({"comparison": comparisons[str(others[-1].path)], "comparisons": comparisons} if others else {}),
    }


def _warn_of_idle_tags(rule: PunctuationRule, present: set[str], source: str) -> None:
    """A rule for another tag set, or a misspelt tag, would quietly score the punctuation."""
    absent = [tag for tag in rule.tags if tag not in present]
    if absent and (rule.name == "tags" or len(absent) == len(rule.tags)):
        log.warning("warning: no word of %s has the tag %s", source, " or ".join(map(repr, absent)))


def _has_labels(card: Scorecard) -> bool:
    words = set(chain(*card.sentences))
    gold, predicted = {word.gold_label for word in words}, {word.predicted_label for word in words}
    if is_unlabelled := predicted <= {*_PLAIN_LABELS, EMPTY, ""} and not gold <= _PLAIN_LABELS:
        log.warning("warning: %s has no labels, so its LAS means nothing", name_of(card.path))
    return not is_unlabelled


def _comparison(card: Scorecard, other: Scorecard, has_labels: bool) -> Report:
    from refparse.metrics.bootstrap import paired_bootstrap  # the only part that needs NumPy

    for each in (card, other):
        if 2 * each.shared["words"] < each.totals["words"]:
            raise InputError(f"{name_of(each.path)}: its words are not the gold ones, which --compare needs")
    differences = paired_bootstrap(card.sentences, other.sentences, ["uas", "las"] if has_labels else ["uas"])
    scores = scores_of(other.sentences)
    return {name: {"other": getattr(scores, name)} | row._asdict() for name, row in differences.items()}
