"""The systems of Zhou et al.'s Table 3 and Duan et al.'s Table 1, and the networks that each one needs."""

from typing import NamedTuple

# Networks that other code asks for by name.
SCORER = "scorer"
TAGGER = "tagger"
TOKENIZER = "tokenizer"
LABELLER = "labeller"
ARC_CHECK = "arc-check"

# Each system's networks. The first is the one that builds the tree.
SYSTEMS = {
    "scorer": (SCORER,),  # the graph-based parser alone
    "base": ("base",),  # the greedy transition parser
    "ch": ("ch",),  # the same with context enhancement
    "base-global": ("base", SCORER),  # "global": reranked by the scorer's future reward
    "ch-global": ("ch", SCORER),
    "yamada": ("yamada", LABELLER),
    "nivre": ("nivre", LABELLER),
    "n-phase": ("n-phase", LABELLER),
}
PRESET_NAMES = ("paper", "best")
TAG_SOURCES = ("gold", "predicted")
TAG_COLUMNS = ("upos", "xpos")

# The ways to read Eq. 12, which `search.mixing` computes.
READINGS = (
    "raw",  # as printed: the probability, and the best reachable tree's score
    "softmax",  # the probability, and a softmax of those scores over the legal moves
    "log",  # the log-probability, and that score
    "log-sum",  # the log-probability, and log Σ exp(score) over all reachable trees
)


class DevChoice(NamedTuple):
    """The reading of Eq. 12, and the β, under which a system did best on dev."""

    reading: str
    beta: float


def is_reranked(system: str) -> bool:
    """Whether the scorer's future reward reranks a transition parser's moves."""
    return SCORER in SYSTEMS[system][1:]


def is_svm(system: str) -> bool:
    return LABELLER in SYSTEMS[system]
