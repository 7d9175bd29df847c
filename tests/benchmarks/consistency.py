"""Counts the sentences of a treebank on which a trained `ch-global` model disagrees with itself.

python tests/benchmarks/consistency.py MODEL TREEBANK
"""

import sys
from pathlib import Path

from refparse.corpus.trees import ROOT, word_on_cycle
from refparse.inference.building import build, with_mixing
from refparse.inference.request import Request
from refparse.models.model import load_model
from refparse.models.systems import READINGS
from refparse.search.mixing import Mixing
from refparse.training.treebank import Treebank

LITERAL_EVERY = 8  # the literal engine is O(n⁴), so it gets a sample


def main(directory, path):
    model = load_model(Path(directory))
    treebank, reranked = Treebank.read(path, model.tag_column), build(model, Request(system="ch-global"))
    everything, outputs, failures = range(len(treebank)), [], 0

    def parse(pipeline, indices=everything):
        outputs.extend(parses := pipeline.parse(treebank.part(indices).unparsed()))
        return parses

    def compare(name, these, those):
        nonlocal failures
        failures += (different := sum(this != that for this, that in zip(these, those, strict=True)))
        print(f"{name}: {different} of {len(these)} differ", flush=True)

    usual, greedy, scorer = (
        parse(reranked),
        parse(build(model, Request(system="ch"))),
        parse(build(model, Request(system="scorer"))),
    )
    for reading in READINGS:
        one, zero = (with_mixing(reranked, Mixing(reading, beta)) for beta in (1, 0))
        compare(f"{reading}, β = 1, against ch", parse(one), greedy)
        compare(
            f"{reading}, β = 0, against scorer", [p.heads for p in parse(zero)], [p.heads for p in scorer]
        )
    literal = parse(build(model, Request(system="ch-global", engine="literal")), everything[::LITERAL_EVERY])
    compare("literal engine", literal, usual[::LITERAL_EVERY])
    compare("reversed order", parse(reranked, everything[::-1])[::-1], usual)
    compare("alone", [parse(reranked, [index])[0] for index in everything], usual)
    not_trees = sum(each.heads.count(ROOT) != 1 or word_on_cycle(each.heads) is not None for each in outputs)
    print(f"not a single-rooted tree: {not_trees} of {len(outputs)} outputs")
    return int(bool(failures or not_trees))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
