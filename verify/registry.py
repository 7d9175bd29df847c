"""Every claim, in the order of the report."""

from importlib import import_module

from .claim import Claim

MODULES = [
    "enumerators",
    "transition_system",
    "theorem",
    "charts",
    "floating_point",
    "nonprojective",
    "reranking",
    "oracle",
    "gradients",
    "stack_lstm",
    "long_sentences",
    "window_systems",
    "beams",
]

CLAIMS: dict[str, Claim] = {
    claim.name: claim for module in MODULES for claim in import_module(f".{module}", __package__).CLAIMS
}
