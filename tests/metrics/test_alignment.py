"""Against the official UD scorer, on treebanks whose sentences, tokens and words were cut anew at random."""

import random

import pytest

from refparse.corpus.dependency_files import stream_treebank
from refparse.metrics.morphology import UNIVERSAL_FEATURES
from refparse.metrics.punctuation import KEEP
from refparse.metrics.report import report_of
from refparse.metrics.scorecard import Scorecard

udeval = pytest.importorskip("udtools.udeval")
NAMES = {"Tokens": "tokens_f1", "Sentences": "sentences_f1", "Words": "words_f1"}
NAMES |= {"UPOS": "upos", "UFeats": "feats", "Lemmas": "lemmas", "UAS": "uas", "LAS": "las"}


def tokens_of(block):
    """Each token's form and its words' rows. A row's ID and HEAD name it anywhere in the file."""
    tokens, last = [], 0
    for row in (line.split("\t") for line in block.splitlines() if line[0] != "#"):
        if "-" in row[0]:
            tokens.append((row[1], []))
            last = int(row[0].split("-")[1])
        elif "." not in row[0]:
            if int(row[0]) > last:
                tokens.append((row[1], []))
            tokens[-1][1].append([(id(block), row[0]), *row[1:6], (id(block), row[6]), row[7]])
    return tokens


def recut(tokens, rate, rng):
    def renamed(row, form):
        return [row[0], form, *row[2:]]

    result = []
    for form, rows in tokens:
        change, cut = rng.randrange(6) if rng.random() < rate else None, rng.randint(1, len(form))
        left, right = renamed(rows[0], form[:cut]), renamed(rows[-1], form[cut:])
        if change == 0 and result:  # joined into a word
            before = result.pop()[0]
            result.append((before + form, [renamed(rows[0], before + form)]))
        elif change == 1 and result:  # joined into a multiword token
            before, its_rows = result.pop()
            result.append((before + form, its_rows + rows))
        elif change in (2, 3) and left[1].strip() and right[1].strip():
            result += [(left[1], [left]), (right[1], [right])] if change == 2 else [(form, [left, right])]
        elif change == 4:  # words that are not the token's letters
            result.append(
                (form, [renamed(rows[0], rng.choice("ab")), renamed(rows[-1], rows[-1][1].upper())])
            )
        else:
            result.append((form, rows))
    return result


def written(tokens, rate, rng):
    """Keeps each head that is still in the sentence and closes no cycle, with one root."""
    rows = [row for _, its_rows in tokens for row in its_rows]
    numbers = {row[0]: number for number, row in enumerate(rows, 1)}
    root = next((number for number, row in enumerate(rows, 1) if row[6] not in numbers), 1)
    heads = dict.fromkeys(range(1, len(rows) + 1), root) | {root: 0}
    for number, row in enumerate(rows, 1):
        ancestor = head = rng.randint(1, len(rows)) if rng.random() < rate else numbers.get(row[6], root)
        while ancestor not in (0, number):
            ancestor = heads[ancestor]
        heads[number] = heads[number] if ancestor else head
    lines, number = [], 0
    for form, its_rows in tokens:
        if len(its_rows) > 1:
            lines.append(f"{number + 1}-{number + len(its_rows)}\t{form}" + "\t_" * 8)
        for row in its_rows:
            number += 1
            lemma, tag, feats, label = (
                (rng.choice(rows) if rng.random() < rate else row)[i] for i in (2, 3, 5, 7)
            )
            if rng.random() < rate:
                feats = "|".join(reversed([*feats.split("|"), "Typo=Yes"]))  # neither change counts
                lemma = "_"
            lines.append(f"{number}\t{row[1]}\t{lemma}\t{tag}\t_\t{feats}\t{heads[number]}\t{label}\t_\t_")
    return "\n".join(lines) + "\n\n"


def perturbed(blocks, rate, rng):
    sentences = [[]]
    for block in blocks:
        for token in tokens_of(block):
            if rng.random() < rate / 10:
                sentences.append([])
            sentences[-1].append(token)
        if rng.random() > rate:
            sentences.append([])
    return "".join(written(recut(tokens, rate, rng), rate, rng) for tokens in sentences if tokens)


@pytest.mark.parametrize("rates", [(0, 0.1), (0.3, 0.3)])
@pytest.mark.parametrize("treebank", ["en_ewt", "zh_gsd", "hu_szeged", "la_perseus"])
def test_equals_the_official_scorer(shared, tmp_path, treebank, rates, sentences=150):
    blocks = (shared / "treebanks" / treebank / "test.conllu").read_text("utf-8").split("\n\n")[:sentences]
    gold, predicted, rng = tmp_path / "gold", tmp_path / "predicted", random.Random(0)
    for path, rate in zip((gold, predicted), rates):
        path.write_text(perturbed(blocks, rate, rng), "utf-8")
    official = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in (gold, predicted)))
    report = report_of(stream_treebank(gold), Scorecard(predicted, KEEP))
    expected = {name: 100 * official[theirs].f1 for theirs, name in NAMES.items()}
    if treebank == "zh_gsd":  # it has no lemmas
        assert report["lemmas"] is None
        del expected["lemmas"]
    assert all(0 < score < 99 for score in expected.values())
    assert {name: report[name] for name in expected} == pytest.approx(expected, abs=1e-9)


def test_counts_the_features_that_the_official_scorer_counts():
    assert UNIVERSAL_FEATURES == udeval.UNIVERSAL_FEATURES
