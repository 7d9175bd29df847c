"""What the user declares about a target. This module needs no NumPy, so that `--help` can import it."""

from collections.abc import Collection
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from pkgutil import iter_modules

from refparse.runtime.errors import MAX_WORDS, InputError

_KIND_MODULES = iter_modules([str(Path(__file__).with_name("kinds"))])
KINDS = tuple(module.name.replace("_", "-") for module in _KIND_MODULES if not module.name.startswith("_"))
PRECISIONS = ("bfloat16", "float16", "float32", "float64")
MOVES = ("arc-eager", "arc-hybrid", "arc-standard")
ROOTS = ("first", "last")
REWARDS = ("max", "log-sum")
# What `--unsupported` can spare a target.
SCORE_BEHAVIOURS = ("ties", "masks", "no-tree", "offsets", "scales", "ignored-cells")
BEHAVIOURS = (*SCORE_BEHAVIOURS, "mixed-lengths", "nan-padding", "large-k", "unchanged-input")


def flag(field: str) -> str:
    return "--" + field.replace("_", "-")


def check_choice(name: str, value: object, known: tuple[str, ...]) -> None:
    if value not in known:
        raise InputError(f"{name} is {value!r}, not one of {', '.join(known)}")


@dataclass(frozen=True)
class Settings:
    """Each field after `kind` is the command's flag of the same name."""

    kind: str
    multi_root: bool = False
    non_projective: bool = False
    batched: bool = False
    padded: bool = False
    precision: str = "float64"
    transposed: bool = False
    weights: bool = False
    linear: bool = False
    log_marginals: bool = False
    reward: str = "max"
    moves: str = "arc-eager"
    root: str = "first"
    strict_no_tree: bool = False
    unsupported: Collection[str] = ()
    max_length: int = 513
    seed: int = 0
    # These two can stop an audit, but they have no say in its cases.
    budget: float = 180.0
    timeout: float = 30.0

    def __post_init__(self) -> None:
        check_choice("KIND", self.kind, KINDS)
        check_choice("--precision", self.precision, PRECISIONS)
        check_choice("--reward", self.reward, REWARDS)
        check_choice("--moves", self.moves, MOVES)
        check_choice("--root", self.root, ROOTS)
        for behaviour in self.unsupported:
            check_choice("--unsupported", behaviour, BEHAVIOURS)
        if self.batched and self.padded:
            raise InputError("give --batched for a list of matrices or --padded for one array, not both")
        if self.strict_no_tree and not self.supports("no-tree"):
            raise InputError("--strict-no-tree does nothing when masks or no-tree is --unsupported")
        if not (isinstance(self.max_length, Integral) and 1 <= self.max_length <= MAX_WORDS):
            raise InputError(
                f"--max-length must be at least 1 and at most {MAX_WORDS}, not {self.max_length!r}"
            )
        if not (isinstance(self.seed, Integral) and self.seed >= 0):
            raise InputError(f"--seed must be a whole number of at least 0, not {self.seed!r}")
        for name, seconds in (("--budget", self.budget), ("--timeout", self.timeout)):
            if not (isinstance(seconds, Real) and seconds > 0):
                raise InputError(f"{name} must be above 0, not {seconds!r}")

    @property
    def tree_set(self) -> dict[str, bool]:
        """The keywords of refparse's decoders."""
        return {"single_root": not self.multi_root, "projective": not self.non_projective}

    @property
    def takes_batches(self) -> bool:
        return self.batched or self.padded

    def supports(self, behaviour: str) -> bool:
        if behaviour == "no-tree" and "masks" in self.unsupported:  # only masks can leave no tree
            return False
        return behaviour not in self.unsupported
