"""Each network's sizes and how it is trained."""

from typing import NamedTuple

from refparse.model import Network
from refparse.models.scorer import Scorer
from refparse.models.stack_parser import StackParser
from refparse.models.tagger import Tagger


class Recipe(NamedTuple):
    network: Network
    epochs: int
    dropout: float
    rate: float = 3e-3  # Adam's, at its peak
    rarity: float = 1.0  # a word seen c times is read as unknown with probability rarity / (rarity + c)
    explore: float = 0.9  # after the first epoch


def paper_preset(single_root: bool) -> dict[str, Recipe]:
    return {
        "tagger": Recipe(Tagger(), epochs=8, dropout=0.3),
        "scorer": Recipe(Scorer(single_root), epochs=20, dropout=0.2),
        "base": Recipe(StackParser(single_root, abstractors=1), epochs=20, dropout=0.2),
        "ch": Recipe(StackParser(single_root, abstractors=3), epochs=20, dropout=0.2),
    }


PRESETS = {"paper": paper_preset}
