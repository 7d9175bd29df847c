"""Builds the pipeline for a request. This is the one place that chooses a system's networks and decoder."""

from dataclasses import replace
from functools import partial

from refparse.inference.confidences import WithConfidences
from refparse.inference.crossing_arcs import WithCrossingArcs
from refparse.inference.decoders import DECODER_OF_SEARCH, BestTreeDecoder, Decoder
from refparse.inference.k_best import KBestDecoder
from refparse.inference.kept_heads import KeepHeads
from refparse.inference.pipeline import Pipeline
from refparse.inference.plain_decoders import PlainDuan, PlainZhou
from refparse.inference.request import BEAMS, Request
from refparse.inference.svm_decoder import SvmDecoder
from refparse.inference.tracing import Traced
from refparse.inference.tree_sets import TreeKind
from refparse.models.duan.arc_check import ArcCheck
from refparse.models.duan.window_parser import WindowParser
from refparse.models.model import Model
from refparse.models.network import Trained
from refparse.models.systems import ARC_CHECK, LABELLER, SCORER, SYSTEMS, TAGGER, is_reranked
from refparse.models.zhou.embedding import WORD_TABLE
from refparse.models.zhou.stack_parser import StackParser
from refparse.runtime.errors import InputError, log
from refparse.search.mixing import GREEDY, Mixing


def build(model: Model, request: Request) -> Pipeline:
    """Refuses a request that this model cannot answer."""
    system = _system(model, request)
    request.check_system(system, model.preset, has_arc_check=ARC_CHECK in model.networks)
    mixing = _mixing(model, request, system)

    parser = model.networks[SYSTEMS[system][0]]
    tagger = None if parser.network.learns_tags else model.networks.get(TAGGER)
    scorer = model.networks[SCORER] if SCORER in SYSTEMS[system] else None
    kind = _kind_of_tree(scorer or parser)  # of the trees that the user gets
    built_kind = _kind_of_tree(parser)
    if request.plain:
        if not kind.projective:
            raise InputError(f"--plain has no crossing arcs, and this model's {system} has them")
        scorer = None  # zhou.py runs it for itself

    builder = _builder(model, request, system, parser, built_kind, mixing)
    decoder = builder
    if request.keep_heads or request.k_best:
        decoder = KeepHeads(decoder, built_kind)
    if request.trace:
        decoder = Traced(decoder)
    if request.k_best:
        decoder = KBestDecoder(request.k_best, kind, labeller=None if system == SCORER else decoder)
    elif kind != built_kind:
        decoder = WithCrossingArcs(decoder, kind)
    if request.confidence:
        precision = model.networks[SCORER].weights[WORD_TABLE].dtype
        decoder = WithConfidences(decoder, kind, precision)
    return Pipeline(model, request, system, mixing, tagger, scorer, parser, builder, decoder)


def with_mixing(pipeline: Pipeline, mixing: Mixing) -> Pipeline:
    """The same pipeline under another reading or β. Either can decode a batch that the other scored."""
    if mixing == pipeline.mixing:
        return pipeline
    return build(pipeline.model, replace(pipeline.request, reading=mixing.reading, beta=mixing.beta))


def _system(model: Model, request: Request) -> str:
    system = request.system or model.system
    if system not in model.systems:
        remedy = "train it" if model.finished else "its training is unfinished: go on with train --resume"
        able = ", ".join(model.systems) or "nothing yet"
        raise InputError(f"this model cannot parse as {system} ({remedy}); it can parse as {able}")
    return system


def _search(request: Request) -> str:
    """PACM with a beam of 1 is greedy search."""
    return "greedy" if request.search == "pacm" and request.width == 1 else request.search


def _kind_of_tree(trained: Trained) -> TreeKind:
    return TreeKind(trained.network.single_root, projective=not trained.network.non_projective)


def _builder(
    model: Model, request: Request, system: str, parser: Trained, kind: TreeKind, mixing: Mixing
) -> Decoder:
    network = parser.network
    search = _search(request)
    if isinstance(network, WindowParser):
        arc_check = None
        check = model.networks.get(ARC_CHECK)
        if check and system == "yamada" and search in BEAMS and not request.no_arc_check:
            assert isinstance(check.network, ArcCheck)
            arc_check = partial(check.network.log_probability_right, check.weights)
        svm_decoder = PlainDuan if request.plain else SvmDecoder
        return svm_decoder(
            network, parser.weights, model.networks[LABELLER], search, request.width, arc_check
        )
    if request.plain:
        assert model.directory
        return PlainZhou(model.directory, system, mixing, search, request.width)
    if isinstance(network, StackParser):
        engine = request.engine or "cubic"
        return DECODER_OF_SEARCH[search](network, parser.weights, mixing, engine, request.width)
    return BestTreeDecoder(kind.single_root, kind.projective)


def _mixing(model: Model, request: Request, system: str) -> Mixing:
    """The reading of Eq. 12 and its β: the request's, or else those that dev chose."""
    if not is_reranked(system):
        return GREEDY
    is_beam = _search(request) in BEAMS
    chosen = model.beam_mixings[system] if is_beam else model.mixings[system]
    reading = request.reading or chosen.reading
    if request.beta is not None:
        mixing = Mixing(reading, request.beta)
    elif reading == chosen.reading:
        mixing = Mixing(reading, chosen.beta)
    else:
        mixing = Mixing(reading, _dev_beta(model, system, reading))
    if is_beam and not mixing.is_logarithmic:
        raise InputError("a beam sums log-probabilities, so its --reading is log or log-sum")
    return mixing


def _dev_beta(model: Model, system: str, reading: str) -> float:
    """Each reading has its own scale, so one's β does not serve another."""
    beta_of = dict([model.beam_mixings[system], model.mixings[system]]) | model.betas.get(system, {})
    if reading not in beta_of:
        advice = "give --beta, or train --resume"
        log.warning("warning: this model's β was chosen for another reading than %s; %s", reading, advice)
    return beta_of.get(reading, model.mixings[system].beta)
