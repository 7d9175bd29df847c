"""A whole training run: the tagger, each network that the system needs, and then β."""

import hashlib
import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from refparse.errors import InputError
from refparse.metrics.attachment import attachment_scores
from refparse.metrics.punctuation import RULES
from refparse.model import Model, Trained, save_model
from refparse.pipeline import Pipeline, tag
from refparse.search.mixing import Mixing
from refparse.systems import SCORER, SYSTEMS, TAGGER, is_reranked
from refparse.training.beta_search import scores_by_mixing
from refparse.training.loop import Task, train_network
from refparse.training.presets import PRESETS
from refparse.training.run_state import RunState, has_finished_model
from refparse.training.treebank import Treebank, add_word_vectors, nearest_decodable

log = logging.getLogger("refparse")
FOLDS = 10


class Options(NamedTuple):
    """The flags of `refparse train`."""

    train: str
    dev: str
    model: Path
    system: str
    preset: str
    epochs: int | None
    seed: int
    tags: str
    tag_column: str
    embeddings: str | None
    punct: str
    multi_root: bool
    resume: bool
    overwrite: bool
    jobs: int


class TrainingRun:
    def __init__(self, options: Options) -> None:
        """Reads and checks every input before anything is written."""
        self.options = options
        self.train = Treebank.read(options.train, options.tag_column)
        self.dev = Treebank.read(options.dev, options.tag_column)
        if options.tags == "predicted" and len(self.train.words) < FOLDS:
            raise InputError(f"{options.train}: jackknifing needs at least {FOLDS} sentences")
        log.info("train: %s", self.train.summary())
        log.info("dev: %s", self.dev.summary())
        vocabulary = self.train.vocabulary()
        if options.embeddings:
            add_word_vectors(vocabulary, options.embeddings, self.train, self.dev)
        tag_column = self.train.column_of_its_tags(options.tag_column)
        self.model = Model(options.system, options.preset, options.tags, tag_column, vocabulary)
        self.recipes = PRESETS[options.preset](not options.multi_root)
        self.state = RunState(options.model, self._identity(), options.resume, options.overwrite)
        # A finished model stays in place until this run has one to put there.
        self.saves_as_it_goes = not has_finished_model(options.model)

    def _identity(self) -> dict[str, object]:
        settings = ("preset", "seed", "tags", "tag_column", "punct", "multi_root")
        return {
            **{f"--{name.replace('_', '-')}": getattr(self.options, name) for name in settings},
            "--train": self.train.digest(),
            "--dev": self.dev.digest(),
            "--embeddings": hashlib.sha256(self.model.vocabulary.vectors.tobytes()).hexdigest(),
        }

    def run(self) -> None:
        options, model = self.options, self.model
        self._train(TAGGER)
        if options.tags == "predicted":
            self.train.tags, self.dev.tags = self._jackknifed_tags(), tag(model, self.dev.words)
        for name in self.recipes:
            # A network from another system's run in this directory stays part of the model.
            if name != TAGGER and (name in SYSTEMS[options.system] or self.state.checkpoint(name).exists()):
                self._train(name)
        for system, needed in SYSTEMS.items():
            if is_reranked(system) and model.networks.keys() >= set(needed):
                model.mixings[system] = self._mixing(system)
        model.finished = True
        save_model(model, options.model)
        self.state.record.finished = True
        self.state.save()
        log.info("%s: saved; it parses as %s", options.model, ", ".join(model.systems))

    def _train(self, name: str) -> None:
        is_wanted = name in (TAGGER, *SYSTEMS[self.options.system])
        for best in self._bests(name, name, self.train, None if is_wanted else 0):
            self.model.networks[name] = best
            if self.saves_as_it_goes:
                save_model(self.model, self.options.model)

    def _bests(self, name: str, kind: str, train: Treebank, epochs: int | None = None) -> Iterator[Trained]:
        options, vocabulary, recipe = self.options, self.model.vocabulary, self.recipes[kind]
        recipe = recipe._replace(epochs=(options.epochs or recipe.epochs) if epochs is None else epochs)
        tokens = [
            vocabulary.tokens(*tagged, spelling=kind == TAGGER) for tagged in zip(train.words, train.tags)
        ]
        gold = train.gold_trees(vocabulary)
        if kind == SCORER:  # the oracle needs no such help: it aims at the best reachable tree
            gold = [nearest_decodable(tree, not options.multi_root) for tree in gold]
        task = Task(name, recipe, vocabulary, tokens, gold, lambda trained: self._dev_scores(kind, trained))
        return train_network(task, options.seed, options.jobs, self.state.checkpoint(name))

    def _dev_scores(self, kind: str, trained: Trained) -> dict[str, float]:
        model, dev = replace(self.model, networks={kind: trained}), self.dev
        if kind == TAGGER:
            return {"tags": _agreement(tag(model, dev.words), dev.tags)}
        parses = Pipeline(model, kind).parse(dev.words, dev.tags)
        scores = attachment_scores(dev.sentences, parses, RULES[self.options.punct])
        return {"uas": scores.uas} if kind == SCORER else {"uas": scores.uas, "las": scores.las}

    def _jackknifed_tags(self) -> list[list[str]]:
        """Each tenth of the training set is tagged by a tagger that was trained on the rest."""
        folds, everything = self.state.record.folds, np.arange(len(self.train.words))
        for number, held_out in enumerate(np.array_split(everything, FOLDS), 1):
            name = f"tagger-fold-{number}"
            if number > len(folds):
                *_, best = self._bests(name, TAGGER, self.train.part(np.setdiff1d(everything, held_out)))
                folds.append(
                    tag(replace(self.model, networks={TAGGER: best}), self.train.part(held_out).words)
                )
                self.state.save()
            self.state.checkpoint(name).unlink(missing_ok=True)
        tags = [sentence for fold in folds for sentence in fold]
        log.info("jackknifed tags: %.2f%% right", _agreement(tags, self.train.tags))
        return tags

    def _mixing(self, system: str) -> Mixing:
        known = self.state.record.mixings
        epochs = [self.model.networks[name].dev["epoch"] for name in (TAGGER, *SYSTEMS[system])]
        if system not in known or known[system]["epochs"] != epochs:
            log.info("%s: choosing β on dev", system)
            punctuation = RULES[self.options.punct]
            scores = scores_by_mixing(Pipeline(self.model, system), self.dev, punctuation, self.options.jobs)
            best = max(scores, key=lambda mixing: scores[mixing].uas)
            log.info("%s: %s reading, β %g: dev UAS %.2f LAS %.2f", system, *best, *scores[best][:2])
            grid = [[*mixing, each.uas, each.las] for mixing, each in scores.items()]
            known[system] = {"epochs": epochs, "best": best, "dev": grid}
            self.state.save()
        return Mixing(*known[system]["best"])


def _agreement(these: list[list[str]], those: list[list[str]]) -> float:
    return 100 * float(np.mean([a == b for pair in zip(these, those) for a, b in zip(*pair)]))
