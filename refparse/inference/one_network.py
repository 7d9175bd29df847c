"""What one network predicts when it works alone, which is how training scores it on dev."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from refparse.corpus.sentences import Analysis
from refparse.inference.batches import Batch, in_batches
from refparse.inference.building import build
from refparse.inference.request import Request
from refparse.inference.svm_decoder import labelled
from refparse.inference.tagging import tagged
from refparse.models.crf import Crf
from refparse.models.duan.labeller import Labeller
from refparse.models.duan.window_parser import WindowParser
from refparse.models.model import Model
from refparse.models.network import Trained
from refparse.models.systems import LABELLER, SCORER
from refparse.models.tagger import Tagger


def annotated(model: Model, trained: Trained, sentences: Sequence[Analysis]) -> list[Analysis]:
    """A tagger gives the sentences new tags, the labeller labels their trees, and any other parses them."""
    network = trained.network
    if isinstance(network, Tagger):
        untagged = [sentence._replace(tags=()) for sentence in sentences]
        return in_batches(partial(tagged, trained, model.vocabulary), untagged)

    if isinstance(network, Labeller):

        def label(some: list[Analysis]) -> list[Analysis]:
            return labelled(trained, Batch.of(some, model.vocabulary, network), [each.heads for each in some])

        return in_batches(label, sentences)

    # A model of this network alone, under the name of a greedy system that has such a network.
    if isinstance(network, WindowParser):
        alone = replace(
            model, system="yamada", networks={"yamada": trained, LABELLER: model.networks[LABELLER]}
        )
    else:
        system = SCORER if isinstance(network, Crf) else "base"
        alone = replace(model, system=system, networks={system: trained})
    return build(alone, Request()).parse(sentences)
