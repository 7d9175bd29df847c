"""refparse: a reference dependency parser. The names in `__all__` are the public API (docs/api.md)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from refparse.errors import InputError, NoTreeError

if TYPE_CHECKING:
    from refparse import batch
    from refparse.decoders import best_tree, future_rewards, log_partition, marginals
    from refparse.parser import load

__all__ = [
    "InputError",
    "NoTreeError",
    "batch",
    "best_tree",
    "future_rewards",
    "load",
    "log_partition",
    "marginals",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use: the commands must set the BLAS thread count before NumPy is imported.
    if name == "batch":
        return import_module("refparse.batch")
    if name == "load":
        return import_module("refparse.parser").load
    if name in __all__:
        return getattr(import_module("refparse.decoders"), name)
    raise AttributeError(f"module 'refparse' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
