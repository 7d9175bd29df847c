"""Improves NLTK's arc-eager parser by future reward: python rerank_nltk.py TRAIN DEV TEST, all CoNLL-U.

Its SVM and refparse's scorer learn from the same trees. β is chosen on DEV. Needs nltk and scikit-learn.
"""

import pickle
import re
import sys
import tempfile
from functools import cache
from pathlib import Path

import nltk
import numpy as np
from nltk.parse.transitionparser import Configuration, Transition, TransitionParser

import refparse

NAMES = {"SHIFT": "shift", "REDUCE": "reduce", "LEFTARC:ROOT": "left-arc", "RIGHTARC:ROOT": "right-arc"}


def read(path):
    """Each sentence's words, tags and heads, and NLTK's graph of them, with one label for every arc."""
    for block in Path(path).read_text("utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines() if re.match(r"\d+\t", line)]
        words, tags, heads = ([row[column] for row in rows] for column in (1, 3, 6))
        lines = [f"{word}\t{tag}\t{head}\tROOT" for word, tag, head in zip(words, tags, heads)]
        yield words, tags, list(map(int, heads)), nltk.DependencyGraph(lines, cell_separator="\t")


def policy_of(parser, svm, graph):
    """All that `refparse.rerank` needs of a parser: its probabilities after some actions."""

    @cache
    def policy(actions):
        state = Configuration(graph)
        for action in actions:
            transition = getattr(Transition("arc-eager"), action.replace("-", "_"))
            if action.endswith("-arc"):
                transition(state, "ROOT")
            else:
                transition(state)
        known = [parser._dictionary[name] for name in state.extract_features() if name in parser._dictionary]
        features = np.zeros((1, svm.n_features_in_))
        features[0, known] = 1
        names = (NAMES[parser._match_transition[int(number)]] for number in svm.classes_)
        return dict(zip(names, svm.predict_proba(features)[0]))

    return lambda actions: policy(tuple(actions))


def main(train, dev, test, folder):
    np.random.seed(0)
    nltk.data.path.append(folder)  # NLTK writes only inside its data folders
    parser = TransitionParser("arc-eager")
    file = Path(folder, "svm")
    parser.train([graph for *_, graph in read(train)], str(file), verbose=False)
    svm = pickle.loads(file.read_bytes())
    scorer = refparse.train_model(train, dev, Path(folder, "scorer"), system="scorer")

    def cases_of(path):
        """Each sentence's scores, NLTK's policy for it, and its gold heads."""
        return [
            (scorer.scores(words, tags), policy_of(parser, svm, graph), gold)
            for words, tags, gold, graph in read(path)
        ]

    def uas(cases, beta):
        found = [refparse.rerank(scores, policy, beta=beta).heads for scores, policy, _ in cases]
        return 100 * np.mean(np.concatenate(found) == np.concatenate([gold for *_, gold in cases]))

    dev_cases = cases_of(dev)
    beta = max((0.3, 0.5, 0.7, 0.85), key=lambda beta: uas(dev_cases, beta))
    test_cases = cases_of(test)
    return {
        "NLTK": uas(test_cases, 1),
        "the scorer": uas(test_cases, 0),
        f"both, β = {beta}": uas(test_cases, beta),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, score in main(*sys.argv[1:], folder).items():
            print(f"UAS {score:.2f}  {name}")
