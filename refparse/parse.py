"""Parses a file. HEAD and DEPREL are replaced, as are tags that are predicted, and DEPS is emptied.

example:
  echo "The dog isn't asleep. It barks." | refparse parse --raw
  refparse parse test.conllu --model model -o parsed.conllu
"""

import argparse
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

from refparse.cli import Arguments, add_parsing_flags, chosen_pipeline, model_files, positive, run_command
from refparse.corpus.dependency_files import read_sentences, read_typed_text
from refparse.corpus.text_files import STANDARD_STREAM, name_of, numbered_lines, text_output
from refparse.models.systems import PRINTED, SCORER, SEARCHES, TAG_SOURCES, is_svm
from refparse.runtime.errors import MAX_BEAM, MAX_TREES, MAX_WORDS, USUAL_BEAM, InputError
from refparse.runtime.overwriting import refuse_overwriting

if TYPE_CHECKING:
    from refparse.inference.pipeline import Pipeline

__all__ = ["main"]
ENGINES = ("cubic", "literal", *PRINTED)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = Arguments("parse", __doc__)
    add = arguments.add_argument
    add("input", nargs="?", default=STANDARD_STREAM, metavar="INPUT", help="default: standard input")
    add("-o", "--output", default=STANDARD_STREAM, metavar="FILE", help="default: standard output")
    add("--text", action="store_true", help="read one sentence a line, split it at spaces, and tag it")
    add_parsing_flags(arguments)
    add("--tags", choices=TAG_SOURCES, help="the input's or the tagger's (default: as in training)")
    add("--keep-heads", action="store_true", help="keep the heads that are filled in, and their labels")
    add("--confidence", action="store_true", help="write each arc's probability in the last column")
    add("--k-best", type=positive, metavar="K", help="write the scorer's K likeliest trees of each sentence")
    add("--engine", choices=ENGINES, help="of future rewards; all but cubic run Algorithm 2, and are slow")
    add("--search", choices=SEARCHES, default="greedy", help="Duan et al.'s beams (default: greedy)")
    add("--beam", type=positive, metavar="K", help=f"the width of pacm or papm (default: {USUAL_BEAM})")
    add("--no-arc-check", action="store_true", help="yamada's beams use the move classifier alone")
    add("--trace", metavar="FILE", help="write each step, for refparse audit trace; uses one core")
    arguments.add_columns()
    add("--plain", action="store_true", help="parse by refparse/plain/, the papers as written; it is slow")
    arguments.add_jobs()
    return run_command(arguments, _run, argv)


def _check_flags(options: argparse.Namespace) -> None:
    is_greedy, extras = options.search == "greedy", options.keep_heads or options.confidence or options.k_best
    steers_parser = not is_greedy or options.beta is not None or options.reading or options.engine
    is_text = options.text or options.raw
    is_traced, is_printed = options.trace is not None, options.engine in PRINTED
    for message, is_wrong in {
        "--beam needs --search pacm or papm": is_greedy and (options.beam or 1) > 1,
        f"--beam {options.beam} is past the limit of {MAX_BEAM}": (options.beam or 1) > MAX_BEAM,
        f"--k-best {options.k_best} is past the limit of {MAX_TREES:,}": (options.k_best or 1) > MAX_TREES,
        f"--engine {options.engine} is for Algorithm 3 alone, with no --search or --keep-heads": (
            is_printed and (not is_greedy or options.keep_heads)
        ),
        "--k-best ranks by the scorer alone, with no --search, --beta, --reading or --engine": (
            options.k_best and steers_parser
        ),
        "--plain has no --keep-heads, --confidence, --k-best, --engine or --trace": (
            options.plain and (extras or options.engine or is_traced)
        ),
        "--split-punctuation needs --text": options.split_punctuation and not options.text,
        "give --text for a sentence on each line, or --raw, not both": options.text and options.raw,
        "--columns needs a file in columns, not --text or --raw": options.columns and is_text,
        "--keep-heads needs a file with heads, not --text or --raw": options.keep_heads and is_text,
        "--trace cannot record --keep-heads, --confidence or --k-best": is_traced and extras,
        "--trace and the parsed output need different files": options.trace == options.output,
    }.items():
        if is_wrong:
            raise InputError(message)


def _pipeline(options: argparse.Namespace) -> "Pipeline":
    beam = 1 if options.search == "greedy" else options.beam or USUAL_BEAM
    search = "greedy" if (options.search, beam) == ("pacm", 1) else options.search
    pipeline = chosen_pipeline(options, for_beam=search != "greedy")
    if options.search != "greedy" and pipeline.system == SCORER:
        raise InputError("--search needs a transition parser; the scorer's decoder is exact")
    if options.trace is not None and (options.search != "greedy" or is_svm(pipeline.system)):
        raise InputError("--trace records only the greedy search of Zhou et al.'s systems")
    if search != "greedy" and not pipeline.search.mixing.is_logarithmic:
        raise InputError("a beam sums log-probabilities, so its --reading is log or log-sum")
    if options.plain and pipeline.model.preset != "paper" and not is_svm(pipeline.system):
        raise InputError("--plain is the papers' own method, so it needs a --model of the paper preset")
    engine, checks_arcs = options.engine or pipeline.search.engine, not options.no_arc_check
    pipeline = pipeline.searching(engine=engine, method=search, beam=beam, checks_arcs=checks_arcs)
    return replace(pipeline, confidence=options.confidence)


def _run(options: argparse.Namespace) -> None:
    from refparse.inference.raw_text import raw_sentences
    from refparse.inference.streaming import FileParser

    _check_flags(options)
    refuse_overwriting(
        {"--model": model_files(options.model)}, {"-o": options.output, "--trace": options.trace}
    )
    refuse_overwriting({"INPUT": [options.input]}, {"--trace": options.trace})
    pipeline, is_traced = _pipeline(options), options.trace is not None
    if options.plain:
        from refparse.inference.plain import PlainPipeline

        pipeline = PlainPipeline(**vars(pipeline))
    tags = options.tags or ("predicted" if pipeline.model.tags == "predicted" else None)
    if options.raw:
        lines = (line for _, line in numbered_lines(options.input, keeps_endings=True))
        sentences = raw_sentences(pipeline.model, lines, name_of(options.input))
    elif options.text:
        sentences = read_typed_text(options.input, options.split_punctuation)
    else:
        sentences = read_sentences(options.input, options.columns, MAX_WORDS)
    with text_output(options.output) as output, ExitStack() as trace:
        if is_traced:
            from refparse.auditing.traces.format import tracing

            pipeline, options.jobs = trace.enter_context(tracing(pipeline, options.trace)), 1
        parser = FileParser(
            pipeline, tags, options.k_best, options.text, options.raw, options.keep_heads, is_traced
        )
        output.writelines(parser.parsed_text(sentences, options.jobs))


if __name__ == "__main__":
    raise SystemExit(main())
