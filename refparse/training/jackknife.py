"""Jackknifing: tags for the training set that are about as often wrong as the tagger's will be on new text.

The set is cut into folds, and each is tagged by a tagger that was trained on the others.
"""

from dataclasses import replace
from itertools import chain

import numpy as np

from refparse.inference.one_network import annotated
from refparse.models.presets import Recipe
from refparse.models.systems import TAGGER
from refparse.runtime.errors import log
from refparse.training.fine_tuning import extended
from refparse.training.loop import train_network
from refparse.training.run_state import RunState
from refparse.training.task import Task, agreement

FOLDS = 10


def jackknifed_tags(task: Task, recipe: Recipe, state: RunState) -> list[list[str]]:
    """For each training sentence of the tagger's task. The folds that are done are kept in the checkpoint."""
    folds = state.record.folds
    for number, held_out in enumerate(np.array_split(np.arange(len(task.train)), FOLDS), 1):
        fold = replace(task, name=f"{TAGGER}-fold-{number}")
        if number > len(folds):
            folds.append(_tags_of_fold(fold, held_out, recipe, state))
            state.save()
        state.checkpoint(fold.name).unlink(missing_ok=True)
    tags = list(chain(*folds))
    if task.train.has("tags"):
        log.info("jackknifed tags: %.2f%% right", agreement(chain(*tags), task.train.every("tags")))
    return tags


def _tags_of_fold(task: Task, held_out: np.ndarray, recipe: Recipe, state: RunState) -> list[list[str]]:
    rest = task.train.part(np.setdiff1d(np.arange(len(task.train)), held_out))
    # What only the held-out part spells must be unknown, as it will be in new text.
    known = rest.vocabulary()
    source = task.source
    if source and TAGGER in source.networks:  # each fold's tagger starts from the source's
        known = extended(source.vocabulary, known)
        source = replace(source, networks={task.name: source.networks[TAGGER]})
    vocabulary = replace(task.model.vocabulary, features=known.features)
    model = replace(task.model, vocabulary=vocabulary, networks={})

    lesson = replace(task, model=model, train=rest, source=source).lesson(recipe.network)
    *_, best = train_network(lesson, recipe, state.checkpoint(task.name))
    untagged = task.train.part(held_out).unparsed(keeps_tags=False)
    return [list(each.tags) for each in annotated(model, best, untagged)]
