"""The five systems of the paper's Table 3, and the networks that each one needs."""

from refparse.errors import InputError

SCORER, TAGGER = "scorer", "tagger"
SYSTEMS = {
    "scorer": (SCORER,),
    "base": ("base",),
    "ch": ("ch",),
    "base-global": ("base", SCORER),
    "ch-global": ("ch", SCORER),
}
# Of Eq. 12, which `search.mixing` computes.
READINGS = (
    "raw",  # as printed: the probability, and the best reachable tree's score
    "softmax",  # the probability, and a softmax of those scores over the legal moves
    "log",  # the log-probability, and that score
    "log-sum",  # the log-probability, and log Σ exp(score) over all reachable trees
)
MAX_WORDS = 1000  # in a sentence: the charts take n² memory and n³ time


def is_reranked(system: str) -> bool:
    return len(SYSTEMS[system]) > 1


def check_length(words: int, place: str) -> None:
    if words > MAX_WORDS:
        raise InputError(f"{place}: a sentence of {words:,} words is past the limit of {MAX_WORDS:,}")
