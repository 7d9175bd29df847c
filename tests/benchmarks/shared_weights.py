"""Figure 3's other reading, against `ch`: python tests/benchmarks/shared_weights.py TREEBANK RUN

There the three abstractors share their weights. RUN may be runs/reproduce/context, which has `ch`.
"""

import os
import sys
from functools import partial
from itertools import product
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import autograd.numpy as anp
import numpy as np

from refparse.models.zhou.stack_parser import StackParser
from refparse.recipes.claims import judged
from refparse.recipes.context import EPOCHS, PARSERS, SEEDS, pooled, right_heads
from refparse.recipes.steps import side_by_side


def tied(weights):
    """Every abstractor reads the first one's weights. Only theirs have three axes."""
    return {name: anp.concatenate([w[:1]] * 3) if anp.ndim(w) == 3 else w for name, w in weights.items()}


class Tied(StackParser):
    def targets(self, weights, *rest, **named):
        return super().targets(tied(weights), *rest, **named)

    def loss(self, weights, *rest, **named):
        return super().loss(tied(weights), *rest, **named)

    def live(self, weights, *rest):
        return super().live(tied(weights), *rest)


PARSERS["tied"] = Tied()

if __name__ == "__main__":
    treebank, run = map(Path, sys.argv[1:])
    run.mkdir(parents=True, exist_ok=True)
    keys = product(("tied", "ch"), SEEDS)
    runs = {key: partial(right_heads, treebank, *key, EPOCHS[treebank.name], run) for key in keys}
    counts = side_by_side(runs, 2)
    gains = np.array([counts["tied", seed][0] - counts["ch", seed][0] for seed in SEEDS])
    print("shared − separate, UAS:", judged(*pooled([(gains, counts["ch", SEEDS[0]][1])]))[0])
