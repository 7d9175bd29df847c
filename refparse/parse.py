"""Parses a file with a trained model. Only HEAD and DEPREL change."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from refparse.command_line import Arguments, positive, run_command
from refparse.corpus.dependency_files import read_sentences, read_tokenised_text
from refparse.corpus.text_files import STANDARD_STREAM, text_output
from refparse.errors import InputError
from refparse.systems import MAX_BEAM, READINGS, SCORER, SEARCHES, SYSTEMS, USUAL_BEAM, is_reranked, is_svm

if TYPE_CHECKING:
    from refparse.pipeline import Pipeline

PRINTED = ("printed-theorem", "printed-eq8")
ENGINES = ("cubic", "literal", *PRINTED)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = Arguments("parse", __doc__)
    add = arguments.add_argument
    add("input", nargs="?", default=STANDARD_STREAM, metavar="INPUT", help="default: standard input")
    add("--model", type=Path, default=Path("model"), metavar="DIR", help="default: model")
    add("-o", "--output", default=STANDARD_STREAM, metavar="FILE", help="default: standard output")
    add("--text", action="store_true", help="read one tokenised sentence a line, and tag it")
    add("--tags", choices=["gold", "predicted"], help="the input's or the tagger's (default: as in training)")
    add("--system", choices=SYSTEMS, help="default: the one that was trained")
    add("--beta", type=_beta, metavar="B", help="1: the transition parser; 0: the scorer (default: from dev)")
    add("--reading", choices=READINGS, help="of Eq. 12 (default: from dev)")
    add("--engine", choices=ENGINES, help="of future rewards; all but cubic run Algorithm 2, and are slow")
    add("--search", choices=SEARCHES, default="greedy", help="Duan et al.'s beams (default: greedy)")
    add("--beam", type=positive, metavar="K", help=f"the width of pacm or papm (default: {USUAL_BEAM})")
    add("--no-arc-check", action="store_true", help="yamada's beams use the move classifier alone")
    add("--trace", metavar="FILE", help="write each step, for refparse audit trace; uses one core")
    arguments.add_jobs()
    return run_command(arguments, _run, argv)


def _beta(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be a number from 0 to 1, not {text!r}")


def _pipeline(options: argparse.Namespace) -> "Pipeline":
    from refparse.model import load_model
    from refparse.pipeline import Pipeline

    pipeline = Pipeline.of(load_model(options.model), options.system)
    system, mixing, search = pipeline.system, pipeline.mixing, options.search
    for flag in ("beta", "reading", "engine"):
        if getattr(options, flag) is not None and not is_reranked(system):
            raise InputError(f"--{flag} needs a system with future reward, which {system} is not")
    if search == "greedy" and (options.beam or 1) > 1:
        raise InputError("--beam needs --search pacm or papm")
    if search != "greedy" and system == SCORER:
        raise InputError("--search needs a transition parser; the scorer's decoder is exact")
    if search != "greedy" and options.engine in PRINTED:
        raise InputError(f"--engine {options.engine} is for Algorithm 3 alone, with no --search")
    if options.trace is not None and (search != "greedy" or is_svm(system)):
        raise InputError("--trace records only the greedy search of Zhou et al.'s systems")
    beam = 1 if search == "greedy" else options.beam or USUAL_BEAM
    if beam > MAX_BEAM:
        raise InputError(f"--beam {beam} is past the limit of {MAX_BEAM}")
    search = "greedy" if (search, beam) == ("pacm", 1) else search
    if search != "greedy":
        mixing = pipeline.model.beam_mixings.get(system, mixing)
    beta = mixing.beta if options.beta is None else options.beta
    mixing = mixing._replace(reading=options.reading or mixing.reading, beta=beta)
    if search != "greedy" and not mixing.is_logarithmic:
        raise InputError("a beam sums log-probabilities, so its --reading is log or log-sum")
    pipeline = pipeline._replace(checks_arcs=not options.no_arc_check)
    return pipeline._replace(
        mixing=mixing, engine=options.engine or pipeline.engine, search=search, beam=beam
    )


def _run(options: argparse.Namespace) -> None:
    from refparse.file_parsing import FileParser

    pipeline = _pipeline(options)
    tags = options.tags or ("predicted" if pipeline.model.tags == "predicted" else None)
    sentences = (read_tokenised_text if options.text else read_sentences)(options.input)
    with text_output(options.output) as output, ExitStack() as trace:
        if options.trace is not None:
            from refparse.auditing.trace_format import tracing

            if options.trace == options.output:
                raise InputError("--trace and the parsed output need different files")
            pipeline, options.jobs = trace.enter_context(tracing(pipeline, options.trace)), 1
        parser = FileParser(pipeline, tags, options.text, keeps_order=options.trace is not None)
        output.writelines(parser.parsed_text(sentences, options.jobs))


if __name__ == "__main__":
    sys.exit(main())
