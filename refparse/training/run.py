"""A whole training run: the tagger, each network that the system needs, and then β."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import chain

import numpy as np

from refparse.inference.one_network import annotated
from refparse.metrics.punctuation import RULES
from refparse.models.model import MANIFEST, Model, save_model
from refparse.models.network import Trained
from refparse.models.presets import Recipe, SvmRecipe
from refparse.models.pretrained import identified
from refparse.models.systems import ARC_CHECK, SYSTEMS, TAGGER, TOKENIZER, is_reranked, is_svm
from refparse.models.vocabulary import Vocabulary
from refparse.runtime.errors import InputError, log
from refparse.training.beta_search import choose_mixing
from refparse.training.checkpoint import RunState, copy_history, fingerprint, has_finished_model, recording
from refparse.training.loop import train_network
from refparse.training.options import Options, source_model
from refparse.training.pretraining import add_contextual_vectors, add_word_vectors, extended
from refparse.training.svm import train_svm
from refparse.training.task import Task, agreement
from refparse.training.tokenizing import train_tokenizer
from refparse.training.treebank import Treebank

FOLDS = 10
MANY_CROSS = 0.1  # of the sentences


class TrainingRun:
    def __init__(self, options: Options) -> None:
        """Reads and checks every input before anything is written."""
        options.check()
        self.source = source_model(options) if options.source else None
        self.options = options = options._replace(preset=self.source.preset) if self.source else options
        allows_gaps = not is_svm(options.system)
        self.train = Treebank.read(options.train, options.tag_column, allows_gaps, options.columns)
        if self.train.gaps == len(self.train.every("words")):
            raise InputError(f"{self.train.sentences[0].place()}: HEAD is '_', here and on every line")
        self.dev = Treebank.read(options.dev, options.tag_column, columns=options.columns)
        if options.jackknifes and len(self.train) < FOLDS:
            raise InputError(f"{options.train}: jackknifing needs at least {FOLDS} sentences")
        self.summaries = [f"train: {self.train.summary()}", f"dev: {self.dev.summary()}"]
        if self.train.crossing > MANY_CROSS * len(self.train) and not options.non_projective:
            advice = "many of these trees have crossing arcs; to build them, give --non-projective"
            self.summaries.append(advice)
        digests = {"--train": self.train.digest(), "--dev": self.dev.digest()}
        tag_column = self.train.column_of_its_tags(options.tag_column)
        self.model = Model(options.system, options.preset, options.tags, tag_column, self._vocabulary())
        self.state = RunState(options.model, self._identity() | digests, options.resume, options.overwrite)
        if is_old := self.state.record.format == 1:
            old, vocabulary = self.train.vocabulary(composes=False), self.model.vocabulary
            self.model.vocabulary = replace(vocabulary, words=old.words, features=old.features, feats=[])
        self.recipes = options.recipes(self.source, learns_tags=options.learns_tags and not is_old)
        # A finished model stays in place until this run has one to put there.
        self.saves_as_it_goes = not has_finished_model(options.model)

    def _vocabulary(self) -> Vocabulary:
        options = self.options
        if options.lifts:
            self.train.lift()
        vocabulary = replace(self.train.vocabulary(), lifts=options.lifts)
        if options.learns_tags or (self.source and self.source.vocabulary.feats):
            vocabulary.feats = sorted(set(self.train.every("feats")))
        if options.embeddings:
            add_word_vectors(vocabulary, options.embeddings, self.train, self.dev)
        if options.encoder:
            vocabulary.encoder = identified(options.encoder)
        return extended(self.source.vocabulary, vocabulary) if self.source else vocabulary

    def _identity(self) -> dict[str, object]:
        options, vocabulary = self.options, self.model.vocabulary
        settings = ("preset", "seed", "tags", "tag_column", "punct", "multi_root")
        return {
            **{f"--{name.replace('_', '-')}": getattr(options, name) for name in settings},
            # Parsers learn from the folds' tags, so those taggers cannot be trained on afterwards.
            **({"--epochs": options.epochs} if options.jackknifes else {}),
            "--embeddings": hashlib.sha256(vocabulary.vectors.tobytes()).hexdigest(),
            "--non-projective": ("lifted" if options.lifts else "direct") if options.non_projective else None,
            "--encoder": vocabulary.encoder.get("revision"),
            "--from": fingerprint(f"{self.source.directory}/{MANIFEST}") if self.source else None,
        }

    def run(self) -> None:
        options = self.options
        wanted = {*SYSTEMS[options.system]}
        if options.system == "n-phase":  # its hard kinds come from Yamada's errors
            wanted.add("yamada")
        if "yamada" in wanted and (options.arc_check or self.state.checkpoint(ARC_CHECK).exists()):
            wanted.add(ARC_CHECK)
        if not all(self.recipes[name].network.learns_tags for name in wanted):
            wanted.add(TAGGER)
        files = {name: fingerprint(getattr(options, name)) for name in ("train", "dev", "embeddings")}
        settings = {name: v for name, v in options._asdict().items() if name != "model"} | files
        used = {name: recipe for name, recipe in self.recipes.items() if name in wanted}
        recipes = {name: each._asdict() | {"network": asdict(each.network)} for name, each in used.items()}
        with recording(self.state.folder, settings | {"networks": recipes}):
            log.info("%s", "\n".join(self.summaries))
            self._train_all(wanted)
        self.model.finished = True
        self._save()
        self.state.record.finished = True
        self.state.save()
        log.info("%s: saved; it parses as %s", options.model, ", ".join(self.model.systems))

    def _save(self) -> None:
        save_model(self.model, self.options.model)
        copy_history(self.state.folder, self.options.model)

    def _train_all(self, wanted: set[str]) -> None:
        model = self.model
        if model.vocabulary.encoder:
            add_contextual_vectors(model.vocabulary, self.train, self.dev)
        for name, recipe in self.recipes.items():
            if name in wanted:
                self._train(name, recipe)
            elif self.state.checkpoint(name).exists():  # from another system's run: it stays in the model
                self._train(name, recipe._replace(epochs=0))
            if name == TAGGER and name in wanted and self.options.tags == "predicted":
                self.train.set("tags", self._jackknifed_tags())
                dev = annotated(model, model.networks[TAGGER], self.dev.unparsed(keeps_tags=False))
                self.dev.set("tags", [each.tags for each in dev])
        for system, needed in SYSTEMS.items():
            if is_reranked(system) and model.networks.keys() >= set(needed):
                choose_mixing(self._task(system, model, self.train), self.state)
        # Its checkpoint's name records --no-spaces, so that a run can be resumed with that or without.
        unspaced, spaced = (self.state.checkpoint(f"{TOKENIZER}-{kind}") for kind in ("unspaced", "spaced"))
        path = unspaced if self.options.no_spaces or unspaced.exists() else spaced
        task = self._task(TOKENIZER, model, self.train)
        if best := train_tokenizer(task, self.recipes[TOKENIZER], path == unspaced, path):
            model.networks[TOKENIZER] = best

    def _task(self, name: str, model: Model, train: Treebank) -> Task:
        punctuation, seed, jobs = RULES[self.options.punct], self.options.seed, self.options.jobs
        return Task(name, model, train, self.dev, punctuation, seed, jobs, self.source)

    def _bests(self, task: Task, recipe: Recipe | SvmRecipe) -> Iterator[Trained]:
        """The best network so far, whenever that changes."""
        path = self.state.checkpoint(task.name)
        if isinstance(recipe, SvmRecipe):
            return train_svm(task, recipe, path)
        return train_network(task.lesson(recipe.network), recipe, path)

    def _train(self, name: str, recipe: Recipe | SvmRecipe) -> None:
        for best in self._bests(self._task(name, self.model, self.train), recipe):
            self.model.networks[name] = best
            if self.saves_as_it_goes:
                self._save()

    def _jackknifed_tags(self) -> list[list[str]]:
        """Each tenth of the training set is tagged by a tagger that was trained on the rest."""
        folds, everything = self.state.record.folds, np.arange(len(self.train))
        for number, held_out in enumerate(np.array_split(everything, FOLDS), 1):
            name = f"tagger-fold-{number}"
            if number > len(folds):
                rest = self.train.part(np.setdiff1d(everything, held_out))
                # What only the held-out part spells must be unknown, as it will be in new text.
                vocabulary = replace(self.model.vocabulary, features=rest.vocabulary().features)
                model = replace(self.model, vocabulary=vocabulary, networks={})
                *_, model.networks[TAGGER] = self._bests(self._task(name, model, rest), self.recipes[TAGGER])
                untagged = self.train.part(held_out).unparsed(keeps_tags=False)
                tagged = annotated(model, model.networks[TAGGER], untagged)
                folds.append([list(each.tags) for each in tagged])
                self.state.save()
            self.state.checkpoint(name).unlink(missing_ok=True)
        tags = [sentence for fold in folds for sentence in fold]
        if self.train.has_tags:
            log.info("jackknifed tags: %.2f%% right", agreement(chain(*tags), self.train.every("tags")))
        return tags
