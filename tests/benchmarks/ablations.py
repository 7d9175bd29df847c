"""What each part of `best` is worth on dev: python tests/benchmarks/ablations.py TREEBANK RUN EPOCHS

Trains on 2,000 sentences spread evenly over TREEBANK/train.conllu. Checkpoints stay in RUN.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from refparse.inference.building import build
from refparse.inference.pipeline import Pipeline
from refparse.inference.request import Request
from refparse.metrics.punctuation import KEEP
from refparse.models.array_files import read_arrays
from refparse.models.best.scorer import BiaffineScorer
from refparse.models.model import Model
from refparse.models.presets import PRESETS
from refparse.models.systems import DevChoice
from refparse.search.mixing import Mixing
from refparse.training.beta_search import scores_by_mixing
from refparse.training.loop import train_network
from refparse.training.task import Task
from refparse.training.treebank import Treebank

SENTENCES = 2000
MIXINGS = [Mixing("log-sum", beta) for beta in (0.2, 0.35, 0.5, 0.65)]


class UnlabelledRewards(Pipeline):
    def scored(self, sentences):
        batch = super().scored(sentences)
        return batch._replace(scores=[each._replace(labels=None) for each in batch.scores])


class BiaffineAlone(BiaffineScorer):
    def _pair_scores(self, weights, x, padded):
        return 0


def main(treebank, run, epochs):
    train, dev = (Treebank.read(treebank / f"{split}.conllu", "upos") for split in ("train", "dev"))
    train = train.part(range(0, len(train), max(len(train) // SENTENCES, 1))[:SENTENCES])
    model = Model("ch-global", "best", "gold", "upos", train.vocabulary())
    run.mkdir(parents=True, exist_ok=True)

    def trained(preset, name, averaged=True, kind=None, **changes):
        recipe = PRESETS[preset](single_root=True)[name]
        network = (kind or type(recipe.network))(**vars(recipe.network) | changes)
        recipe = recipe._replace(network=network, epochs=epochs)
        settings = [f"{key}={value}" for key, value in ({"epochs": epochs} | changes).items()]
        path = run / "-".join([preset, type(network).__name__, *settings])
        *_, best = train_network(Task(name, model, train, dev, KEEP).lesson(network), recipe, path)
        last = read_arrays(path)
        return best if averaged else best._replace(weights={w: last[f"weights/{w}"] for w in best.weights})

    def both(preset="best", **changes):
        return trained(preset, "scorer", **changes), trained(preset, "ch", **changes)

    def report(row, scorer, parser, kind=Pipeline):
        networks = {"scorer": scorer, "ch": parser}
        whole = replace(model, networks=networks, mixings={"ch-global": DevChoice(*MIXINGS[0])})
        pipeline = kind(**vars(build(whole, Request())))
        best = max(scores_by_mixing(pipeline, dev, KEEP, 1, MIXINGS).values())
        print(f"| {row} | {best.uas:.2f} | {best.las:.2f} |", flush=True)

    scorer, parser = both()
    report("`best`", scorer, parser)
    report("without labels in the reward", scorer, parser, UnlabelledRewards)
    report("without weight averaging", *both(averaged=False))
    report("with one member in the scorer", trained("best", "scorer", members=1), parser)
    report("without distances", trained("best", "scorer", max_distance=0), parser)
    report("without the paper's score", trained("best", "scorer", kind=BiaffineAlone), parser)
    report("without s and b in the parser's state", scorer, trained("best", "ch", sees_tops=False))
    report("without the BLSTM under the parser", scorer, trained("best", "ch", blstm_layers=0))
    report("without word and tag dropout", *both(word_dropout=0, tag_dropout=0))
    report("without spelling", *both(spelling=False))
    report("and with the paper's scorer", trained("paper", "scorer"), trained("best", "ch", spelling=False))
    report("`paper`", *both("paper"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
