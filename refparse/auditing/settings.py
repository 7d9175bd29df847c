"""What the user declares about a target."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from pkgutil import iter_modules

from refparse.runtime.errors import MAX_WORDS, InputError

KINDS = tuple(each.name.replace("_", "-") for each in iter_modules([str(Path(__file__).with_name("kinds"))]))
# The flags that only some kinds have.
KIND_FLAGS: tuple[str, ...] = ("non_projective", "batched", "padded", "transposed", "weights", "linear")
KIND_FLAGS += ("log_marginals", "moves", "root")
PRECISIONS = ("bfloat16", "float16", "float32", "float64")
MOVES, ROOTS = ("arc-eager", "arc-hybrid", "arc-standard"), ("first", "last")
_OF_SCORES = ("ties", "masks", "no-tree", "offsets", "scales", "ignored-cells")
BEHAVIOURS = (*_OF_SCORES, "mixed-lengths", "nan-padding", "large-k", "unchanged-input")


def flag(field: str) -> str:
    return "--" + field.replace("_", "-")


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
    moves: str = "arc-eager"
    root: str = "first"
    strict_no_tree: bool = False
    unsupported: Collection[str] = ()
    max_length: int = 513
    seed: int = 0
    budget: float = 30.0
    timeout: float = 15.0

    def __post_init__(self) -> None:
        choices = [("KIND", self.kind, KINDS), ("--precision", self.precision, PRECISIONS)]
        choices += [("--moves", self.moves, MOVES), ("--root", self.root, ROOTS)]
        choices += [("--unsupported", each, BEHAVIOURS) for each in self.unsupported]
        for name, value, known in choices:
            if value not in known:
                raise InputError(f"{name} is {value!r}, not one of {', '.join(known)}")
        if self.batched and self.padded:
            raise InputError("give --batched for a list of matrices or --padded for one array, not both")
        if self.max_length > MAX_WORDS:
            raise InputError(f"--max-length must be at most {MAX_WORDS}, not {self.max_length}")
        for field in ("max_length", "budget", "timeout"):
            if not getattr(self, field) > 0:
                raise InputError(f"{flag(field)} must be above 0, not {getattr(self, field)}")

    @property
    def tree_set(self) -> dict[str, bool]:
        """The keywords of refparse's decoders."""
        return {"single_root": not self.multi_root, "projective": not self.non_projective}

    @property
    def takes_batches(self) -> bool:
        return self.batched or self.padded

    def supports(self, behaviour: str) -> bool:
        needs_masks = behaviour == "no-tree" and "masks" in self.unsupported
        return behaviour not in self.unsupported and not needs_masks
