"""Parses a file with a trained model. Only HEAD and DEPREL change."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from refparse.command_line import Arguments, run_command
from refparse.corpus.dependency_files import read_sentences, read_tokenised_text
from refparse.corpus.text_files import STANDARD_STREAM, text_output
from refparse.errors import InputError
from refparse.systems import READINGS, SYSTEMS, is_reranked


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
    add("--engine", choices=["cubic", "literal"], help="of future rewards; literal is Algorithm 2, and slow")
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


def _run(options: argparse.Namespace) -> None:
    from refparse.file_parsing import FileParser
    from refparse.model import load_model
    from refparse.pipeline import Pipeline
    from refparse.search.mixing import Mixing

    pipeline = Pipeline.of(load_model(options.model), options.system)
    for flag in ("beta", "reading", "engine"):
        if getattr(options, flag) is not None and not is_reranked(pipeline.system):
            raise InputError(f"--{flag} needs a system with future reward, which {pipeline.system} is not")
    beta = pipeline.mixing.beta if options.beta is None else options.beta
    mixing = Mixing(options.reading or pipeline.mixing.reading, beta)
    pipeline = pipeline._replace(mixing=mixing, engine=options.engine or pipeline.engine)
    tags = options.tags or ("predicted" if pipeline.model.tags == "predicted" else None)
    sentences = (read_tokenised_text if options.text else read_sentences)(options.input)
    with text_output(options.output) as output, ExitStack() as trace:
        if options.trace is not None:
            from refparse.auditing.trace_format import tracing

            if options.trace == options.output:
                raise InputError("--trace and the parsed output need different files")
            pipeline, options.jobs = trace.enter_context(tracing(pipeline, options.trace)), 1
        output.writelines(FileParser(pipeline, tags, options.text).parsed_text(sentences, options.jobs))


if __name__ == "__main__":
    sys.exit(main())
