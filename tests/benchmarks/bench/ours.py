"""refparse's jobs. Each returns its seconds, but for `count_operations`."""

from pathlib import Path

import numpy as np
from timing import least_seconds, read_scores, save_answer, serve

import refparse
from refparse.charts.semirings import MAX
from refparse.inference.building import build
from refparse.inference.files import parse_file
from refparse.inference.request import Request
from refparse.models.model import load_model
from refparse.training.treebank import Treebank
from refparse.transitions.arc_eager import IDLE, StateBatch
from refparse.transitions.engines import ENGINES


def _matrices(scores_path):
    padded, lengths = read_scores(scores_path)
    return [scores[: words + 1, : words + 1] for scores, words in zip(padded, lengths)]


def decode(kind, scores_path, answer_path, projective=True):
    matrices = _matrices(scores_path)
    decoder = refparse.batch.marginals if kind == "marginals" else refparse.batch.best_trees
    seconds, answers = least_seconds(lambda: decoder(matrices, projective=projective))
    if kind == "best trees":
        answers = [tree.heads for tree in answers]
    save_answer(answer_path, answers, [len(matrix) - 1 for matrix in matrices])
    return seconds


def rewards(engine, scores_path, answer_path):
    """Every reward along one random legal run of each sentence."""
    matrices = _matrices(scores_path)

    def work():
        rng = np.random.default_rng(0)
        states = StateBatch([len(matrix) - 1 for matrix in matrices], single_root=True)
        future = ENGINES[engine](matrices, states, MAX)
        found = []
        while states.unfinished.size:
            rows = states.unfinished
            found.append(future.rewards()[rows])
            lots = rng.uniform(1, 2, (len(rows), 4))
            moves = np.full(len(matrices), IDLE)
            moves[rows] = np.where(states.legal()[rows], lots, 0).argmax(axis=1)
            future.advance(states.apply(moves))
        return np.concatenate(found)

    seconds, found = least_seconds(work, repeats=1)
    np.save(answer_path, found)
    return seconds


def follow(way, scores_path, answer_path):
    """Every reward along each sentence's best run, by the public calls: "stepwise", or "afresh"."""
    matrices = [matrix.astype(float) for matrix in _matrices(scores_path)]

    def work():
        batch = refparse.batch.FutureRewards(matrices)
        runs = [[] for _ in matrices]
        found = []
        while not batch.finished.all():
            if way == "stepwise":
                values = batch.values()
            else:
                values = [list(refparse.future_rewards(*each).values()) for each in zip(matrices, runs)]
            found.append(values)
            actions = [None] * len(runs)
            for row in np.flatnonzero(~batch.finished):
                actions[row] = refparse.ACTIONS[np.argmax(values[row])]
                runs[row].append(actions[row])
            batch.advance(actions)
        return np.array(found)

    seconds, found = least_seconds(work, repeats=1)
    np.save(answer_path, found)
    return seconds


def parse(system, model, tags, source, destination):
    pipeline = build(load_model(Path(model)), Request(system=system, tags=tags))
    seconds, _ = least_seconds(lambda: parse_file(pipeline, source, destination), repeats=1)
    return seconds


def parse_text(system, source):
    parser = refparse.load(system=system)
    text = Path(source).read_text("utf-8")
    seconds, _ = least_seconds(lambda: parser.parse_text(text), repeats=1)
    return seconds


def square_product(side):
    matrix = np.ones((side, side), np.float32)
    other = matrix.copy()  # a matrix times itself may take a short cut
    seconds, _ = least_seconds(lambda: matrix @ other, repeats=20)
    return seconds


class CountedWeights(np.ndarray):
    """Weights that count the multiplications and additions of every matrix product that they are in."""

    operations = 0

    def __array_ufunc__(self, ufunc, method, *operands, **options):
        if "out" in options:
            options["out"] = tuple(map(_uncounted, options["out"]))
        result = getattr(ufunc, method)(*map(_uncounted, operands), **options)
        if ufunc is np.matmul:
            CountedWeights.operations += 2 * result.size * operands[0].shape[-1]
        return result


def _uncounted(operand):
    return operand.view(np.ndarray) if isinstance(operand, CountedWeights) else operand


def count_operations(system, directory, source):
    """Those of the networks' matrix products, in parsing a file."""
    model = load_model(Path(directory))
    for trained in model.networks.values():
        for name, array in trained.weights.items():
            trained.weights[name] = array.view(CountedWeights)
    build(model, Request(system=system)).parse(Treebank.read(source, model.tag_column).unparsed())
    return CountedWeights.operations


if __name__ == "__main__":
    serve(decode, follow, rewards, parse, parse_text, square_product, count_operations)
