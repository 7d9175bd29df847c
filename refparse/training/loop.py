"""Trains one neural network by gradient descent.

One step is `_train_epoch`'s loop: `epoch.py` makes a batch, `gradients.py` differentiates the network's loss
on it, and `nn/adam.py` moves the weights.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from refparse.models.network import Trained
from refparse.models.presets import Recipe
from refparse.models.zhou.embedding import WORD_TABLE
from refparse.runtime.workers import Workers
from refparse.training.checkpoint import Checkpoint
from refparse.training.epoch import Epoch
from refparse.training.gradients import Learner, batch_gradient
from refparse.training.lesson import Draws, Lesson, improves
from refparse.training.progress import Progress

STEPS_AN_EPOCH = 200  # the aim, as far as a batch's limits allow
FEWEST_BATCH_WORDS = 200
MOST_BATCH_WORDS = 1000
SHARD_WORDS = 100  # with fewer, a worker costs more than it saves
WARM_UP_STEPS = 30
AVERAGE_EVERY = 4  # steps; averaging at each one would take as long as Adam does


def train_network(lesson: Lesson, recipe: Recipe, path: Path) -> Iterator[Trained]:
    """Trains from the checkpoint at `path`, if there is one, and saves it there after each epoch.

    Yields the best network so far whenever that changes, and once at the start if it resumes.
    """
    words = sum(each.length for each in lesson.examples)
    batch_words = int(np.clip(words // STEPS_AN_EPOCH, FEWEST_BATCH_WORDS, MOST_BATCH_WORDS))
    jobs = min(lesson.jobs, batch_words // SHARD_WORDS)
    draws = Draws(lesson.seed, lesson.name)

    learner = Learner.of(recipe, lesson.vocabulary.actions, lesson.initial_weights, jobs)
    checkpoint = Checkpoint(learner.weights.views())
    if path.exists():
        checkpoint.restore(path)
        yield Trained(recipe.network, checkpoint.best, checkpoint.best_dev)

    progress = Progress(lesson.name, recipe.epochs, words, checkpoint.epochs)
    with Workers(jobs, learner) as workers:
        while checkpoint.epochs < recipe.epochs:
            checkpoint.epochs += 1
            epoch = Epoch(lesson.vocabulary, lesson.examples, workers, batch_words, draws, checkpoint.epochs)
            loss = _train_epoch(epoch, checkpoint, batch_words, progress)

            dev = lesson.score_on_dev(checkpoint.average, workers)
            is_best = improves(dev, checkpoint.best_dev)
            if is_best:
                checkpoint.keep_as_best(dev)
            checkpoint.save(path)
            if is_best:
                yield Trained(recipe.network, checkpoint.best, checkpoint.best_dev)
            progress.end_epoch(epoch.number, loss / words, dev, is_best)


def _train_epoch(epoch: Epoch, checkpoint: Checkpoint, batch_words: int, progress: Progress) -> float:
    """Takes one step for each batch, and returns the summed loss."""
    optimiser = checkpoint.optimiser
    total_loss = 0.0
    steps_to_average = 0
    for step, shards in enumerate(epoch.sharded_batches(), 1):
        gradient = batch_gradient(epoch.workers, shards)
        for array in gradient.arrays.values():
            array /= batch_words
        rate = _learning_rate(epoch.recipe, optimiser.steps, epoch.number)
        optimiser.step(gradient.arrays, rate, rows={WORD_TABLE: gradient.word_rows})

        steps_to_average += 1
        if steps_to_average == AVERAGE_EVERY or step == len(epoch.batches):
            checkpoint.update_average(steps_to_average)
            steps_to_average = 0

        total_loss += gradient.loss
        progress.advance(epoch.number, sum(shard.inputs.lengths.sum() for shard in shards))
    return total_loss


def _learning_rate(recipe: Recipe, steps_done: int, epoch: int) -> float:
    """It does not depend on the number of epochs, so a finished run can be made longer."""
    warm_up = min(1, (steps_done + 1) / WARM_UP_STEPS)
    decay = 1 + (epoch - 1) / 10
    return recipe.rate * warm_up / decay
