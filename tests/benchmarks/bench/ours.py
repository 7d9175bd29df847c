"""refparse's timed jobs."""

from pathlib import Path

import numpy as np
from timing import least_seconds, serve

import refparse
from refparse.charts.semirings import MAX
from refparse.inference.building import build
from refparse.inference.files import parse_file
from refparse.inference.request import Request
from refparse.models.model import load_model
from refparse.transitions.arc_eager import IDLE, StateBatch
from refparse.transitions.engines import ENGINES


def decode(kind, scores_path, answer_path, projective=True):
    matrices = list(np.load(scores_path))
    decoder = refparse.batch.marginals if kind == "marginals" else refparse.batch.best_trees
    seconds, answers = least_seconds(lambda: decoder(matrices, projective=projective))
    np.save(answer_path, answers if kind == "marginals" else [tree.heads for tree in answers])
    return seconds


def rewards(engine, scores_path, answer_path):
    """Every reward along one random legal run of each sentence."""
    matrices = list(np.load(scores_path))

    def follow():
        states, rng = StateBatch([len(matrix) - 1 for matrix in matrices], True), np.random.default_rng(0)
        future, found = ENGINES[engine](matrices, states, MAX), []
        while (rows := states.unfinished).size:
            found.append(future.rewards()[rows])
            moves = np.full(len(matrices), IDLE)
            moves[rows] = (states.legal()[rows] * rng.uniform(1, 2, (len(rows), 4))).argmax(axis=1)
            future.advance(states.apply(moves))
        return np.concatenate(found)

    seconds, found = least_seconds(follow, repeats=1)
    np.save(answer_path, found)
    return seconds


def follow(is_incremental, scores_path, answer_path):
    """Every reward along each sentence's best run, by the public calls."""
    matrices = list(np.load(scores_path).astype(float))

    def work():
        batch, runs, found = refparse.batch.FutureRewards(matrices), [[] for _ in matrices], []
        while not batch.finished.all():
            again = (list(refparse.future_rewards(*each).values()) for each in zip(matrices, runs))
            found.append(batch.values() if is_incremental else np.array(list(again)))
            best = [
                None if done else refparse.ACTIONS[a] for a, done in zip(found[-1].argmax(1), batch.finished)
            ]
            batch.advance(best)
            runs = [[*run, action] if action else run for run, action in zip(runs, best)]
        return np.array(found)

    seconds, found = least_seconds(work, repeats=1)
    np.save(answer_path, found)
    return seconds


def parse(system, model, source, destination, tags="gold"):
    pipeline = build(load_model(Path(model)), Request(system=system, tags=tags))
    return least_seconds(lambda: parse_file(pipeline, source, destination), repeats=1)[0]


if __name__ == "__main__":
    serve(decode, follow, rewards, parse)
