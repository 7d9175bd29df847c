"""A whole training run: the tagger, each network that the system needs, β, and then the tokenizer."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from refparse.inference.one_network import annotated
from refparse.metrics.punctuation import RULES
from refparse.models import upgrade
from refparse.models.model import MANIFEST, Model, save_model
from refparse.models.presets import Recipe, SvmRecipe
from refparse.models.pretrained import identified
from refparse.models.systems import ARC_CHECK, SYSTEMS, TAGGER, TOKENIZER, is_reranked, is_svm
from refparse.models.vocabulary import Vocabulary
from refparse.runtime.errors import InputError, log
from refparse.runtime.locks import locked_folder
from refparse.training import history
from refparse.training.beta_search import choose_mixing
from refparse.training.fine_tuning import extended, source_directory
from refparse.training.jackknife import FOLDS, jackknifed_tags
from refparse.training.loop import train_network
from refparse.training.options import TrainingOptions, checked_options, flag_name
from refparse.training.plan import Plan, make_plan
from refparse.training.pretraining import add_contextual_vectors, add_word_vectors, storable_vectors
from refparse.training.run_state import RunState
from refparse.training.svm import train_svm
from refparse.training.task import Task
from refparse.training.tokenizing import train_tokenizer
from refparse.training.treebank import Treebank

MANY_CROSS = 0.1  # the share of non-projective sentences above which --non-projective is advised


def run_training(options: Mapping[str, Any], changes: Mapping[str, Mapping[str, Any]] = {}) -> Path:
    """The one way in, for the command and for `train_model`. Returns the model's directory.

    `changes` are to the recipes of some networks, such as {"scorer": {"dropout": 0.1}}.
    """
    given = checked_options(options)
    asked = TrainingOptions(**given)
    directory = Path(asked.model)
    if asked.source and source_directory(asked.source).resolve() == directory.resolve():
        cause = "--from never changes its model, so --model must name another directory"
        raise InputError(f"{directory}: {cause}")
    with locked_folder(directory):
        state = RunState(directory, asked.resume, asked.overwrite)
        plan = make_plan(given, state.resumed)
        for name, fields in changes.items():
            plan.recipes[name] = plan.recipes[name]._replace(**fields)
        TrainingRun(plan, state).run()
    return directory


class TrainingRun:
    def __init__(self, plan: Plan, state: RunState) -> None:
        """Reads and checks every input. Nothing is written until `run`."""
        self.plan = plan
        self.options = plan.options
        self.state = state
        self.old_run = state.resumed if state.resumed and state.resumed.is_old else None
        self.history_files = history.writable_history(state.directory)

        self.train, self.dev = self._read_treebanks()
        self.summary = self._summary()
        digests = self._digests()  # of the trees as they were read
        if plan.lifts:
            self.train.lift()
        self.model = Model(
            self.options.system,
            self.options.preset,
            self.options.tags,
            self.train.column_of_its_tags(self.options.tag_column),
            self._vocabulary(),
            punct=self.options.punct,
        )
        if self.old_run:
            self.model.has_private_words = True
            self.model.tags = upgrade.tags_of_old_model(self.model.tags, bool(self.model.vocabulary.encoder))
        self.identity = self._identity() | digests

    def run(self) -> None:
        state = self.state
        state.begin(self.identity, self.options.no_spaces)
        self.model.no_spaces = state.record.no_spaces
        history.record_start(state.folder, self._settings())
        with history.logging_to(state.folder):
            if state.resumed:
                log.info("resuming from the checkpoint: finished epochs are not trained again")
            log.info("%s", self.summary)
            for name in history.HISTORY_FILES:
                if name not in self.history_files:
                    log.info("%s is not refparse's, so it stays; refparse's own is in checkpoint/", name)
            if self.model.vocabulary.encoder:
                add_contextual_vectors(self.model.vocabulary, self.train, self.dev)
            self._train_networks()
            self._choose_mixings()
            self._train_tokenizer()
        self.model.finished = True
        self._save()
        state.record.finished = True
        state.save()
        log.info("%s: saved; it parses as %s", state.directory, ", ".join(self.model.systems))

    # ======== Training

    def _train_networks(self) -> None:
        wanted = self.plan.networks
        if "yamada" in wanted and self.state.checkpoint(ARC_CHECK).exists():  # it must keep up with yamada
            wanted.add(ARC_CHECK)
        for name, recipe in self.plan.recipes.items():
            if name in wanted:
                self._train(name, recipe)
            elif name != TOKENIZER and self.state.checkpoint(name).exists():
                self._train(name, recipe._replace(epochs=0))  # another system's network stays in the model
            if name == TAGGER and self.plan.jackknifes:
                self._use_predicted_tags()

    def _train(self, name: str, recipe: Recipe | SvmRecipe) -> None:
        task = self._task(name)
        path = self.state.checkpoint(name)
        if isinstance(recipe, SvmRecipe):
            bests = train_svm(task, recipe, path)
        else:
            bests = train_network(task.lesson(recipe.network), recipe, path)
        for best in bests:
            self.model.networks[name] = task.without_rare_words(best)
            if not self.state.has_finished_model:  # a finished one stays until this run has its successor
                self._save()

    def _use_predicted_tags(self) -> None:
        recipe: Any = self.plan.recipes[TAGGER]
        self.train.set("tags", jackknifed_tags(self._task(TAGGER), recipe, self.state))
        dev = annotated(self.model, self.model.networks[TAGGER], self.dev.unparsed(keeps_tags=False))
        self.dev.set("tags", [each.tags for each in dev])

    def _choose_mixings(self) -> None:
        for system, needed in SYSTEMS.items():
            if is_reranked(system) and self.model.networks.keys() >= set(needed):
                choose_mixing(self._task(system), self.state)

    def _train_tokenizer(self) -> None:
        recipe = self.plan.recipes[TOKENIZER]
        path = self.state.checkpoint(TOKENIZER)
        best = train_tokenizer(self._task(TOKENIZER), recipe, self.model.no_spaces, path)
        if best:
            self.model.networks[TOKENIZER] = best

    def _task(self, name: str) -> Task:
        return Task(
            name,
            self.model,
            self.train,
            self.dev,
            RULES[self.options.punct],
            self.options.seed,
            self.options.jobs,
            self.plan.source,
            rare_words=self.train.words_outside(self.model.vocabulary),
        )

    def _save(self) -> None:
        save_model(self.model, self.state.directory)
        history.copy_history(self.state.folder, self.state.directory, self.history_files)

    # ======== Reading the inputs

    def _read_treebanks(self) -> tuple[Treebank, Treebank]:
        options = self.options
        assert options.train and options.dev
        allow_gaps = not is_svm(options.system)
        train = Treebank.read(options.train, options.tag_column, allow_gaps, options.columns)
        if train.gaps == train.word_count:
            raise InputError(f"{train.sentences[0].place()}: HEAD is '_', here and on every line")
        if self.plan.jackknifes and len(train) < FOLDS:
            raise InputError(f"{options.train}: jackknifing needs at least {FOLDS} sentences")
        if self.plan.jackknifes and not train.has("tags") and not self.old_run:
            raise InputError(f"{options.train}: has no tags to learn to predict; give --tags gold")
        return train, Treebank.read(options.dev, options.tag_column, columns=options.columns)

    def _summary(self) -> str:
        lines = [f"train: {self.train.summary()}", f"dev: {self.dev.summary()}"]
        if self.train.crossing > MANY_CROSS * len(self.train) and not self.options.non_projective:
            lines.append("many of these trees have crossing arcs; to build them, give --non-projective")
        return "\n".join(lines)

    @property
    def _learns_lemmas(self) -> bool:
        """The networks of a run that an earlier release began have no layer for them."""
        return self.plan.learns_tags and not self.old_run

    def _vocabulary(self) -> Vocabulary:
        options = self.options
        vocabulary = replace(self.train.vocabulary(), lifts=self.plan.lifts)
        vocabulary.lacks = [column for column in ("tags", "feats", "lemmas") if not self.train.has(column)]
        if self.old_run:
            words = self.train.every("words")
            vocabulary = upgrade.vocabulary_of_old_run(self.old_run.begun_in_format, vocabulary, words)
        if self.plan.learns_tags:
            vocabulary.feats = sorted(set(self.train.every("feats")))
        if self._learns_lemmas:
            vocabulary.lemmas = self.train.lemma_rules()
        if self.plan.source:
            return extended(self.plan.source.vocabulary, vocabulary)
        if options.embeddings:
            if self.old_run:
                words = self.train.every("words") + self.dev.every("words")
                vectors = upgrade.vectors_of_old_run(options.embeddings, words)
            else:
                vectors = storable_vectors(options.embeddings, self.train)
            add_word_vectors(vocabulary, vectors, options.embeddings, self.train, self.dev)
        if options.encoder:
            vocabulary.encoder = identified(options.encoder)
        return vocabulary

    # ======== What is recorded of the run

    def _digests(self) -> dict[str, str]:
        trees = ("words", "tags", "heads", "labels")
        digests = {"--train": self.train.digest(trees), "--dev": self.dev.digest(trees)}
        if self.plan.learns_tags:
            digests["FEATS in --train"] = self.train.digest(["feats"])
        if self._learns_lemmas:
            digests["lemmas in --train"] = self.train.digest(["lemmas"])
        return digests

    def _identity(self) -> dict[str, Any]:
        """What a resumed run must share with the one that it continues, by the flag that sets it."""
        options = self.options
        vocabulary = self.model.vocabulary
        plain = ["preset", "seed", "tags", "tag_column", "punct", "multi_root"]
        if self.plan.jackknifes:  # parsers have learned from the folds' tags, so those taggers are final
            plain.append("epochs")
        identity = {flag_name(name): getattr(options, name) for name in plain}
        identity["--embeddings"] = hashlib.sha256(vocabulary.vectors.tobytes()).hexdigest()
        identity |= dict.fromkeys(["--non-projective", "--encoder", "--from"])
        if options.non_projective:
            identity["--non-projective"] = "lifted" if self.plan.lifts else "direct"
        if vocabulary.encoder:
            digests = vocabulary.encoder["digests"]
            identity["--encoder"] = vocabulary.encoder["revision"] or digests["embeddings"]
            identity["content in --encoder"] = digests
        if options.source:
            identity["--from"] = history.fingerprint(source_directory(options.source) / MANIFEST)
        return identity

    def _settings(self) -> dict[str, Any]:
        """For `train.json`: every option, with a name and a digest in place of each path."""
        options = self.options
        settings = asdict(options)
        del settings["model"]
        for name in ("train", "dev", "embeddings"):
            if settings[name]:
                settings[name] = history.fingerprint(settings[name])
        if options.source:
            directory = source_directory(options.source).resolve()
            settings["source"] = history.fingerprint(directory / MANIFEST) | {"name": directory.name}
        encoder = self.model.vocabulary.encoder
        if encoder:
            name = encoder["name"] if encoder["revision"] else Path(encoder["name"]).name
            settings["encoder"] = {
                "name": name,
                "revision": encoder["revision"],
                "digests": encoder["digests"],
            }
        settings["networks"] = {
            name: recipe._asdict() | {"network": asdict(recipe.network)}
            for name, recipe in self.plan.recipes.items()
            if name in self.plan.networks
        }
        return settings
