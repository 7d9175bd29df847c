"""Scores predicted trees against gold ones. By default, as the official UD scorer does.

example:
  refparse evaluate test.conllu parsed.conllu
  refparse evaluate test.conllu parsed.conllu --details --html errors.html
  refparse evaluate test.conllu parsed.tab --columns form,upos,head --punct ptb
"""

import argparse
import json
from collections.abc import Iterable, Sequence

from refparse.cli import Arguments, run_command
from refparse.corpus.dependency_files import stream_treebank
from refparse.corpus.sentences import Sentence
from refparse.corpus.text_files import STANDARD_STREAM, name_of, text_output
from refparse.display.errors_page import errors_page
from refparse.display.scores_text import report_lines
from refparse.metrics.layouts import columns_of_files
from refparse.metrics.punctuation import RULES, PunctuationRule, rule_of_tags
from refparse.metrics.report import ScoreReport, report_of
from refparse.metrics.scorecard import LABELS, Scorecard
from refparse.runtime.errors import InputError
from refparse.runtime.overwriting import refuse_overwriting

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    arguments = Arguments("evaluate", __doc__)
    add = arguments.add_argument
    add("gold", metavar="GOLD", help="CoNLL-U, CoNLL-X or Penn2Malt's columns; - is standard input")
    add("predicted", metavar="PREDICTED", help="the same text, in any of those formats")

    add = arguments.add_argument_group("what to report").add_argument
    add("--details", action="store_true", help="also score each arc length and label, and list confusions")
    add("--html", metavar="FILE", help="also write a page with both trees of each sentence that differs")
    add(
        "--compare",
        action="append",
        default=[],
        metavar="OTHER",
        help="test whether PREDICTED is really better or worse than this other output; may be repeated",
    )
    add("--json", action="store_true", help="print one object, with every figure unrounded")

    scoring = arguments.add_argument_group("what counts")
    add = scoring.add_mutually_exclusive_group().add_argument
    rules = "; ".join(f"{rule.name} {rule.description}" for rule in RULES.values())
    add("--punct", choices=RULES, help=f"{rules} (default: keep)")
    add("--punct-tags", type=str.split, metavar="'TAG ...'", help="leave out words with these gold tags")
    add = scoring.add_argument
    add("--labels", choices=LABELS, default="universal", help="universal, the default, ignores subtypes")
    add("--allow-cycles", action="store_true", help="score predicted heads that form a cycle, word by word")

    layouts = "NAMES are CoNLL-U's, such as form,upos,_,head, with _ for a column to pass over."
    add = arguments.add_argument_group("files in other layouts", layouts).add_argument
    add("--columns", metavar="NAMES", help="the columns of each file that is in no usual layout")
    add("--gold-columns", metavar="NAMES", help="the columns of GOLD alone")
    add("--predicted-columns", metavar="NAMES", help="the columns of PREDICTED and each OTHER alone")
    return run_command(arguments, _run, argv)


def _run(options: argparse.Namespace) -> None:
    inputs = {"GOLD": [options.gold], "PREDICTED": [options.predicted], "--compare": options.compare}
    refuse_overwriting(inputs, outputs={"--html": options.html})
    _check_flags(options)

    rule = _punctuation_rule(options)
    outputs = [options.predicted, *options.compare]
    gold_columns, *columns_of_outputs = columns_of_files(
        options.gold, outputs, options.columns, options.gold_columns, options.predicted_columns
    )
    cards = [
        Scorecard(path, rule, options.allow_cycles, options.labels, columns)
        for path, columns in zip(outputs, columns_of_outputs)
    ]
    gold: Iterable[Sentence] = stream_treebank(options.gold, gold_columns)
    if options.html is None:
        _print(report_of(gold, *cards), options)
        return

    gold = list(gold)  # the page needs the sentences again
    report = report_of(gold, *cards)
    with text_output(options.html) as output:
        output.write(errors_page(gold, cards[0].sentences, report, name_of(options.predicted)))
    if options.html != STANDARD_STREAM:
        _print(report, options)


def _check_flags(options: argparse.Namespace) -> None:
    """Refuses flags that contradict each other, or that would do nothing."""
    if [options.gold, options.predicted, *options.compare].count(STANDARD_STREAM) > 1:
        raise InputError("only one of the files can be standard input")
    if options.punct_tags == []:
        raise InputError("--punct-tags must name at least one tag")
    if options.html == "":
        raise InputError("--html needs a file's name, or - for standard output")
    if options.html == STANDARD_STREAM:
        for flag in ("json", "details", "compare"):
            if getattr(options, flag):
                raise InputError(f"--{flag} would do nothing, since --html - prints only the page")


def _punctuation_rule(options: argparse.Namespace) -> PunctuationRule:
    if options.punct_tags:
        return rule_of_tags(options.punct_tags)
    return RULES[options.punct or "keep"]


def _print(report: ScoreReport, options: argparse.Namespace) -> None:
    lines = [json.dumps(report)] if options.json else report_lines(report, options.details)
    with text_output(STANDARD_STREAM) as output:
        print(*lines, sep="\n", file=output)


if __name__ == "__main__":
    raise SystemExit(main())
