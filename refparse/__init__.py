"""refparse: a reference dependency parser.

The public API (docs/api.md) is what `__all__` lists, here and in the modules beside this one.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from refparse.runtime.errors import InputError, NoTreeError

if TYPE_CHECKING:
    from refparse import auditing, batch
    from refparse.api.decoders import (
        ACTIONS,
        best_tree,
        entropy,
        future_rewards,
        k_best_trees,
        log_partition,
        marginals,
        rerank,
        sample_trees,
    )
    from refparse.api.experiments import evaluate_files, train_model
    from refparse.api.parser import Parser, load
    from refparse.api.results import Parse
    from refparse.batch import Tree
    from refparse.metrics.attachment import AttachmentScores

__version__ = "0.4.0"
__all__ = [
    "ACTIONS",
    "AttachmentScores",
    "InputError",
    "NoTreeError",
    "Parse",
    "Parser",
    "Tree",
    "auditing",
    "batch",
    "best_tree",
    "entropy",
    "evaluate_files",
    "future_rewards",
    "k_best_trees",
    "load",
    "log_partition",
    "marginals",
    "rerank",
    "sample_trees",
    "train_model",
]
# The modules that hold those names. The first two need no autograd, so they are tried first.
_HOMES = "api.decoders", "batch", "api.parser", "api.experiments"

if not TYPE_CHECKING:  # so that a checker still finds a misspelt name

    def __getattr__(name: str) -> Any:
        # Loaded on first use: the commands must set the BLAS thread count before NumPy is imported.
        if name in ("auditing", "batch"):
            return import_module(f"refparse.{name}")
        if name in __all__:
            for home in _HOMES:
                module = import_module(f"refparse.{home}")
                if hasattr(module, name):
                    return getattr(module, name)
        raise AttributeError(f"module 'refparse' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
