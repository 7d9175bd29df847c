"""The flags of `refparse train`, and the networks and recipes that they ask for."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from refparse.bundle import ENGLISH
from refparse.models.model import Model, load_model
from refparse.models.presets import PRESETS, Recipe, Recipes, SvmRecipe
from refparse.models.systems import SCORER, is_svm
from refparse.runtime.errors import InputError

CONTEXTUAL_UNITS = 192
FINE_TUNING_RATE = 2e-3


class Options(NamedTuple):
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
    non_projective: bool = False
    encoder: str | None = None
    source: str | None = None  # --from
    columns: str | None = None
    arc_check: bool = False
    no_spaces: bool = False

    @property
    def lifts(self) -> bool:
        """The scorer alone needs no lifting, since it has decoders for trees that cross."""
        return self.non_projective and self.system != SCORER

    @property
    def learns_tags(self) -> bool:
        """Learning tags gains where input has none, and loses where it has gold ones."""
        return self.preset == "best" and (self.tags == "predicted" or bool(self.encoder))

    @property
    def jackknifes(self) -> bool:
        is_joint = self.learns_tags and self.system in (SCORER, "ch", "ch-global")
        return self.tags == "predicted" and not is_joint

    def check(self) -> None:
        if self.multi_root and is_svm(self.system):
            raise InputError(f"--multi-root does not apply to {self.system}, whose trees have one root")
        if self.source and is_svm(self.system):
            raise InputError(f"--from does not apply to {self.system}, which is an SVM")
        if self.arc_check and self.system != "yamada":
            raise InputError("--arc-check needs --system yamada")
        if self.source and (self.encoder or self.embeddings):
            raise InputError("--from keeps its model's --encoder and --embeddings")
        if self.encoder and (self.preset != "best" or is_svm(self.system)):
            raise InputError("--encoder needs --preset best")

    def recipes(self, source: Model | None, learns_tags: bool) -> Recipes:
        preset = PRESETS[self.preset](not self.multi_root, learns_tags)
        return {name: self._adapted(name, recipe, source) for name, recipe in preset.items()}

    def _adapted(self, name: str, recipe: Recipe | SvmRecipe, source: Model | None) -> Recipe | SvmRecipe:
        network: Any = recipe.network
        changes: dict[str, Any] = {"epochs": self.epochs or recipe.epochs}
        if source and name in source.networks and isinstance(recipe, Recipe):
            network, changes["rate"] = source.networks[name].network, FINE_TUNING_RATE
        elif self.encoder and hasattr(network, "contextual"):
            network = replace(network, contextual=CONTEXTUAL_UNITS)
        if name == SCORER:
            network = replace(network, non_projective=self.non_projective and not self.lifts)
        return recipe._replace(network=network, **changes)


def source_model(options: Options) -> Model:
    """The model that --from names. `english` is the bundled one, unless a directory has that name."""
    directory = Path(str(options.source))
    directory = ENGLISH if options.source == "english" and not directory.exists() else directory
    if directory.resolve() == options.model.resolve():
        cause = "--from never changes its model, so --model must name another directory"
        raise InputError(f"{directory}: {cause}")
    model = load_model(directory)
    if any(vars(network).get("single_root") == options.multi_root for network, *_ in model.networks.values()):
        raise InputError(f"{directory}: give --multi-root only if this model was trained with it")
    return model
