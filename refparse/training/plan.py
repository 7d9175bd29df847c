"""From the options that were given to what a run will train. Options that do not go together are refused."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from refparse.bundle import DATA
from refparse.models import upgrade
from refparse.models.model import Model
from refparse.models.presets import PRESETS, Recipe, Recipes, SvmRecipe
from refparse.models.systems import ARC_CHECK, SCORER, SYSTEMS, TAGGER, is_svm
from refparse.runtime.errors import InputError, log
from refparse.training import fine_tuning
from refparse.training.options import TrainingOptions, flag_name
from refparse.training.run_state import RunRecord

CONTEXTUAL_UNITS = 192  # that an encoder's vectors are mapped to


@dataclass
class Plan:
    options: TrainingOptions  # with every default and inherited setting filled in
    source: Model | None  # that --from names
    recipes: Recipes  # of every network in the preset, in the order of training
    lifts: bool  # whether crossing arcs are lifted

    @property
    def networks(self) -> set[str]:
        """The names of those to train, but for the tokenizer."""
        names = set(SYSTEMS[self.options.system])
        if self.options.system == "n-phase":  # its hard kinds come from Yamada's errors
            names.add("yamada")
        if self.options.arc_check:
            names.add(ARC_CHECK)
        if not all(self.recipes[name].network.learns_tags for name in names):
            names.add(TAGGER)
        return names

    @property
    def jackknifes(self) -> bool:
        """Whether the parsers learn from a tagger's tags, and not from the treebank's."""
        return self.options.tags == "predicted" and TAGGER in self.networks

    @property
    def learns_tags(self) -> bool:
        """Whether the preset's parsing networks predict tags and FEATS themselves."""
        return any(recipe.network.learns_tags for recipe in self.recipes.values())


def make_plan(given: Mapping[str, Any], resumed: RunRecord | None) -> Plan:
    """`resumed` is the record of the run that this one continues, if any."""
    old_run = resumed if resumed and resumed.is_old else None
    source = fine_tuning.load_source(given["source"], given.get("encoder")) if "source" in given else None

    implied: dict[str, Any] = {}  # these yield to the options that were given
    if "train" not in given:
        log.info("training on the embedded sample: a demonstration only")
        implied |= {split: str(DATA / "sample" / f"{split}.conllu") for split in ("train", "dev")}
    if "encoder" in given:
        implied["tags"] = "predicted"
    if source:
        fine_tuning.refuse_changes(source, given)
        implied |= fine_tuning.settings_of(source)
    if old_run:
        implied |= upgrade.settings_of_old_run(old_run.identity)
    elif source:
        source = source.without_private_words()
    options = TrainingOptions(**{**implied, **given})
    _refuse_what_would_do_nothing(options, is_resumed=resumed is not None)

    # Learning tags gains where the input has none, and loses where it has gold ones.
    learns_tags = options.tags == "predicted" or bool(options.encoder)
    if source:
        learns_tags = any(each.network.learns_tags for each in source.networks.values())
    if old_run and not upgrade.old_run_learns_tags(old_run.begun_in_format):
        learns_tags = False
    recipes = PRESETS[options.preset](not options.multi_root, learns_tags)
    plan = Plan(options, source, recipes, _lifts(options, source, resumed))
    plan.recipes = {name: _adapted(plan, name, recipe) for name, recipe in plan.recipes.items()}
    if source and not old_run:
        fine_tuning.refuse_missing_networks(source, options.system, plan.networks)
    return plan


def _lifts(options: TrainingOptions, source: Model | None, resumed: RunRecord | None) -> bool:
    """A scorer can learn crossing arcs as they are, so only a system without one needs them lifted.

    But a model has one set of labels, so one that has begun in either way goes on in that way.
    """
    if not options.non_projective:
        return False
    has_scorer = SCORER in SYSTEMS[options.system]
    way_so_far = resumed.identity["--non-projective"] if resumed else None
    if way_so_far == "direct" and not has_scorer:
        log.warning("warning: this model's arcs cross by its scorer, so %s's will not", options.system)
    if way_so_far:
        return way_so_far == "lifted"
    if source and source.vocabulary.lifts:
        return options.system != SCORER
    return not has_scorer


def _refuse_what_would_do_nothing(options: TrainingOptions, is_resumed: bool) -> None:
    system = options.system
    if is_svm(system):
        unused = ["source", "multi_root"]
        # An SVM may join a model whose networks use these, and a resumed run has to repeat them.
        if not is_resumed:
            unused += ["preset", "embeddings", "encoder"]
        for option in unused:
            if getattr(options, option) != getattr(TrainingOptions, option):
                raise InputError(f"{flag_name(option)} does not apply to {system}, which is an SVM")
    if options.arc_check and system != "yamada":
        raise InputError("--arc-check needs --system yamada")
    if options.encoder and options.preset != "best":
        raise InputError("--encoder needs --preset best")


def _adapted(plan: Plan, name: str, recipe: Recipe | SvmRecipe) -> Recipe | SvmRecipe:
    """The preset's recipe, as the options change it."""
    options = plan.options
    recipe = recipe._replace(epochs=options.epochs or recipe.epochs)
    if isinstance(recipe, SvmRecipe):
        return recipe
    network: Any = recipe.network
    if plan.source and name in plan.source.networks:
        network = plan.source.networks[name].network
        recipe = recipe._replace(rate=fine_tuning.RATE)
    elif options.encoder and hasattr(network, "contextual"):
        network = replace(network, contextual=CONTEXTUAL_UNITS)
    if name == SCORER:
        network = replace(network, non_projective=options.non_projective and not plan.lifts)
    return recipe._replace(network=network)
