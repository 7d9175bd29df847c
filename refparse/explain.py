"""Shows why a sentence is parsed as it is: each step's probabilities, future rewards and mixed scores.

example:
  refparse explain "The old parser reads a new sentence ."
  refparse explain "It's here, isn't it?" --split-punctuation --html steps.html
"""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from refparse.cli import Arguments, add_parsing_flags, chosen_pipeline, model_files, run_command
from refparse.corpus.text_files import STANDARD_STREAM, text_output
from refparse.corpus.typed_text import warn_of_glued_punctuation, words_of
from refparse.models.systems import SCORER, is_svm
from refparse.runtime.errors import InputError, log
from refparse.runtime.overwriting import refuse_overwriting

if TYPE_CHECKING:
    from refparse.models.model import Model

__all__ = ["main"]
MAX_WORDS = 200  # a page holds 21 parses, each with every state


def main(argv: Sequence[str] | None = None) -> int:
    arguments = Arguments("explain", __doc__)
    add = arguments.add_argument
    add("sentence", nargs="*", metavar="SENTENCE", help="its words are split at spaces")
    add("--html", nargs="?", const="", metavar="FILE", help="write a web page, here or as -o says")
    add("-o", "--output", default=STANDARD_STREAM, metavar="FILE", help="default: standard output")
    add("--with-tags", metavar="'TAG ...'", help="one for each word (default: the model's tagger's)")
    add_parsing_flags(arguments)
    return run_command(arguments, _run, argv)


def _words(options: argparse.Namespace, model: "Model") -> list[str]:
    from refparse.inference.raw_text import raw_sentences
    from refparse.models.tokenizer import plain

    if not options.sentence and options.html and " " in options.html:  # as in: --html "a sentence"
        options.sentence, options.html = [options.html], ""
    words = words_of(text := " ".join(options.sentence), options.split_punctuation)
    if options.raw:
        words, *others = [[*map(plain, s.words)] for s in raw_sentences(model, [text], "the text")] or [[]]
        if others:
            log.info("explaining the first of %d sentences", 1 + len(others))
    if not words:
        raise InputError('give a sentence, as in: refparse explain "The dog sleeps ."')
    if len(words) > MAX_WORDS:
        raise InputError(f"a sentence of {len(words):,} words is past explain's limit of {MAX_WORDS}")
    if options.html and options.output != STANDARD_STREAM:
        raise InputError("name the file with --html or with -o, not both")
    return words


def _run(options: argparse.Namespace) -> None:
    from refparse.corpus.sentences import Analysis
    from refparse.display.explanation import steps_lines, steps_page
    from refparse.models.vocabulary import warn_of_unknowns

    refuse_overwriting(
        {"--model": model_files(options.model)}, {"--html": options.html, "-o": options.output}
    )
    pipeline = chosen_pipeline(options)
    words = _words(options, pipeline.model)
    tags = None if options.with_tags is None else options.with_tags.split()
    if tags is not None and len(tags) != len(words):
        raise InputError(f"there are {len(words)} words but {len(tags)} tags")
    if pipeline.system == SCORER or is_svm(pipeline.system):
        raise InputError(f"explain follows Zhou et al.'s transition parsers: {pipeline.system} is not one")
    warn_of_glued_punctuation(words * (not options.raw), pipeline.model.vocabulary.knows)
    warn_of_unknowns(pipeline.model.vocabulary, [sentence := Analysis(words, tags or ())])
    with text_output(options.html or options.output) as output:
        if options.html is None:
            print(*steps_lines(pipeline, sentence), sep="\n", file=output)
        else:
            output.write(steps_page(pipeline, sentence))


if __name__ == "__main__":
    raise SystemExit(main())
