"""Parses a file, and writes it back with a tree for each sentence.

example:
  echo "The dog isn't asleep. It barks." | refparse parse --raw
  refparse parse test.conllu --model model -o parsed.conllu
"""

import argparse
from collections.abc import Sequence
from dataclasses import fields

from refparse.cli import Arguments, add_system_flags, default_model, model_files, positive, run_command
from refparse.corpus.text_files import STANDARD_STREAM
from refparse.inference.request import ENGINES, SEARCHES, Request
from refparse.models.systems import TAG_SOURCES
from refparse.runtime.errors import USUAL_BEAM, InputError
from refparse.runtime.overwriting import refuse_overwriting

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    arguments = Arguments("parse", __doc__)
    add = arguments.add_argument
    add("input", nargs="?", default=STANDARD_STREAM, metavar="INPUT", help="default: standard input")
    add("-o", "--output", default=STANDARD_STREAM, metavar="FILE", help="default: standard output")
    arguments.add_model()
    arguments.add_columns()
    arguments.add_jobs()

    add = arguments.add_argument_group("text as input, in place of CoNLL-U").add_argument
    add("--raw", action="store_true", help="read running text, and find its sentences and words")
    add("--text", action="store_true", help="read one sentence a line, and split it at spaces")
    add("--split-punctuation", action="store_true", help="with --text, let the tokenizer find the words")
    add("--offsets", action="store_true", help="write each token's place in the text, as TokenRange")

    add = arguments.add_argument_group("what is read and written").add_argument
    add("--tags", choices=TAG_SOURCES, help="use the input's tags, or the model's own (default: as trained)")
    add("--keep-heads", action="store_true", help="keep the heads that are filled in, and their labels")
    add("--confidence", action="store_true", help="write each arc's probability in the last column")
    add("--k-best", type=positive, metavar="K", help="write the scorer's K likeliest trees of each sentence")

    add = arguments.add_argument_group("the papers' experiments").add_argument
    add_system_flags(add)
    add("--engine", choices=ENGINES, help="of future rewards; all but cubic run Algorithm 2, and are slow")
    add("--search", choices=SEARCHES, default="greedy", help="how actions are chosen (default: greedy)")
    add(
        "--beam",
        type=positive,
        metavar="K",
        help=f"the width of the beams pacm and papm (default: {USUAL_BEAM})",
    )
    add("--no-arc-check", action="store_true", help="yamada's beams use the move classifier alone")
    add("--plain", action="store_true", help="parse by refparse/plain/, the papers as written; it is slow")
    add("--trace", metavar="FILE", help="write each step, for refparse audit trace")
    add("--layers", action="store_true", help="with --trace, write each layer's output too; it is slow")
    return run_command(arguments, _run, argv)


def _run(options: argparse.Namespace) -> None:
    # These import NumPy, which must wait until `run_command` has set its thread count.
    from refparse.inference.building import build
    from refparse.inference.files import parse_file
    from refparse.models.model import load_model

    flags = {field.name: getattr(options, field.name) for field in fields(Request)}
    flags["trace"] = bool(options.trace)
    request = Request(**flags)
    if options.layers and not options.trace:
        raise InputError("--layers needs --trace FILE")
    outputs = {"-o": options.output, "--trace": options.trace}
    refuse_overwriting({"--model": model_files(options.model)}, outputs)
    # -o may be the input. `parse_file` sees to it that nothing is lost then.
    refuse_overwriting({"INPUT": [options.input]}, {"--trace": options.trace})

    pipeline = build(load_model(options.model or default_model(), options.encoder), request)
    if options.trace:
        from refparse.auditing.traces.format import trace_writer

        with trace_writer(pipeline, options.trace, options.layers) as write_trace:
            parse_file(pipeline, options.input, options.output, options.jobs, observer=write_trace)
    else:
        parse_file(pipeline, options.input, options.output, options.jobs)


if __name__ == "__main__":
    raise SystemExit(main())
