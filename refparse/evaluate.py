"""Scores predicted trees against gold ones. By default, as the official UD scorer does.

example:
  refparse evaluate test.conllu parsed.conllu --details
"""

import argparse
import json
from collections.abc import Sequence

from refparse.cli import Arguments, run_command
from refparse.corpus.dependency_files import stream_treebank
from refparse.corpus.text_files import STANDARD_STREAM, text_output
from refparse.display.pages import errors_page
from refparse.display.scores_text import report_lines
from refparse.metrics.punctuation import RULES, rule_of_tags
from refparse.metrics.report import LABELS, Scorecard, report_of
from refparse.runtime.errors import InputError
from refparse.runtime.overwriting import refuse_overwriting

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    arguments = Arguments("evaluate", __doc__)
    add = arguments.add_argument
    add("gold", metavar="GOLD", help="CoNLL-U, CoNLL-X or Penn2Malt's columns; - is standard input")
    add("predicted", metavar="PREDICTED", help="the same text, in any of those formats")
    either = arguments.add_mutually_exclusive_group().add_argument
    rules = "; ".join(f"{rule.name} {rule.description}" for rule in RULES.values())
    either("--punct", choices=RULES, help=f"{rules} (default: keep)")
    either("--punct-tags", type=str.split, metavar="'TAG ...'", help="leave out words with these gold tags")
    add("--labels", choices=LABELS, default="universal", help="universal, the default, ignores subtypes")
    add("--details", action="store_true", help="also score each arc length and label, and list confusions")
    add("--compare", action="append", default=[], metavar="OTHER", help="test the difference from an output")
    add("--allow-cycles", action="store_true", help="score predicted heads that form a cycle, word by word")
    add("--html", metavar="FILE", help="also write a page with both trees of each sentence that differs")
    add("--json", action="store_true", help="print one object, with every figure unrounded")
    arguments.add_columns()
    return run_command(arguments, _run, argv)


def _run(options: argparse.Namespace) -> None:
    paths = [options.predicted, *options.compare]
    inputs = {"GOLD": [options.gold], "PREDICTED": [options.predicted], "--compare": options.compare}
    refuse_overwriting(inputs, outputs={"--html": options.html})
    if [options.gold, *paths].count(STANDARD_STREAM) > 1:
        raise InputError("only one of the files can be standard input")
    if options.punct_tags == []:
        raise InputError("--punct-tags must name at least one tag")
    rule = rule_of_tags(options.punct_tags) if options.punct_tags else RULES[options.punct or "keep"]
    cards = [Scorecard(path, rule, options.allow_cycles, options.labels, options.columns) for path in paths]
    gold = stream_treebank(options.gold, options.columns)
    kept = list(gold) if options.html else []
    report = report_of(kept or gold, *cards)
    if options.html:
        title = f"{options.predicted}: UAS {report['uas']:.2f}, LAS {report['las']:.2f}"
        with text_output(options.html) as output:
            output.write(errors_page(kept, cards[0].sentences, title))
    if options.html != STANDARD_STREAM:
        lines = [json.dumps(report)] if options.json else report_lines(report, options.details)
        with text_output(STANDARD_STREAM) as output:
            print(*lines, sep="\n", file=output)


if __name__ == "__main__":
    raise SystemExit(main())
