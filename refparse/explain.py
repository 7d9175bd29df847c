"""Shows why a sentence is parsed as it is: each step's probabilities, future rewards and mixed scores.

example:
  refparse explain "The old parser reads a new sentence ."
  refparse explain "It's here, isn't it?" --split-punctuation --html steps.html
"""

import argparse
from collections.abc import Sequence
from io import StringIO
from typing import TYPE_CHECKING

from refparse.cli import Arguments, add_system_flags, default_model, model_files, run_command
from refparse.corpus.sentences import Analysis
from refparse.corpus.text_files import STANDARD_STREAM, text_output
from refparse.inference.request import Request
from refparse.models.systems import SCORER, is_svm
from refparse.runtime.errors import InputError, log
from refparse.runtime.overwriting import refuse_overwriting

if TYPE_CHECKING:
    from refparse.inference.pipeline import Pipeline

__all__ = ["main"]
MAX_WORDS = 200  # a page holds 21 parses, each with every state


def main(argv: Sequence[str] | None = None) -> int:
    arguments = Arguments("explain", __doc__)
    add = arguments.add_argument
    add("sentence", nargs="*", metavar="SENTENCE", help="its words are split at spaces")
    add("--html", nargs="?", const="", metavar="FILE", help="write a web page, here or as -o says")
    add("-o", "--output", default=STANDARD_STREAM, metavar="FILE", help="default: standard output")
    arguments.add_model()

    add = arguments.add_argument_group("the words and their tags").add_argument
    add("--split-punctuation", action="store_true", help="let the tokenizer find the sentence's words")
    add("--raw", action="store_true", help="read running text, and explain its first sentence")
    add("--with-tags", metavar="'TAG ...'", help="one for each word (default: the model's own)")

    add_system_flags(arguments.add_argument_group("the papers' experiments").add_argument)
    return run_command(arguments, _run, argv)


def _run(options: argparse.Namespace) -> None:
    # These import NumPy, which must wait until `run_command` has set its thread count.
    from refparse.display.explanation import steps_lines, steps_page
    from refparse.inference.building import build
    from refparse.inference.input import warn_of_odd_input
    from refparse.models.model import load_model

    request = Request(
        text=not options.raw,
        raw=options.raw,
        split_punctuation=options.split_punctuation,
        system=options.system,
        beta=options.beta,
        reading=options.reading,
    )
    if not options.sentence and options.html and " " in options.html:  # as in: --html "a sentence"
        options.sentence = [options.html]
        options.html = ""
    if options.html and options.output != STANDARD_STREAM:
        raise InputError("name the file with --html or with -o, not both")
    target = options.html or options.output
    refuse_overwriting({"--model": model_files(options.model)}, {"the output": target})

    pipeline = build(load_model(options.model or default_model(), options.encoder), request)
    if pipeline.system == SCORER or is_svm(pipeline.system):
        raise InputError(f"explain follows Zhou et al.'s transition parsers: {pipeline.system} is not one")
    sentence = _with_tags(_words(pipeline, " ".join(options.sentence)), options.with_tags)
    warn_of_odd_input(pipeline, [sentence])
    with text_output(target) as output:
        if options.html is None:
            print(*steps_lines(pipeline, sentence), sep="\n", file=output)
        else:
            output.write(steps_page(pipeline, sentence))


def _words(pipeline: "Pipeline", text: str) -> Sequence[str]:
    from refparse.inference.input import given_of, split_text

    source = "the text"
    lines = StringIO(text, newline="") if pipeline.request.raw else [text]
    sentences = list(split_text(pipeline, lines, source))
    if len(sentences) > 1:
        log.info("explaining the first of %d sentences", len(sentences))
    words = given_of(pipeline, sentences[0].as_conllu(source)).words if sentences else []
    if not words:
        raise InputError('give a sentence, as in: refparse explain "The dog sleeps ."')
    if len(words) > MAX_WORDS:
        raise InputError(f"a sentence of {len(words):,} words is past explain's limit of {MAX_WORDS}")
    return words


def _with_tags(words: Sequence[str], typed_tags: str | None) -> Analysis:
    if typed_tags is None:
        return Analysis(words)
    tags = typed_tags.split()
    if len(tags) != len(words):
        raise InputError(f"there are {len(words)} words but {len(tags)} tags")
    return Analysis(words, tags)


if __name__ == "__main__":
    raise SystemExit(main())
