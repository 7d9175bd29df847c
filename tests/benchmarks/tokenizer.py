"""Words and sentences F1 of a model's tokenizer on a treebank's text, by the official UD scorer.

usage: python tests/benchmarks/tokenizer.py MODEL TREEBANK.conllu [--wrap WIDTH]
"""

import argparse
import textwrap
from io import StringIO
from pathlib import Path

from udtools import udeval

from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.spacing import recorded_text
from refparse.inference.raw_text import split_running_text
from refparse.models.model import load_model


def paragraphs_of(treebank):
    """Each paragraph's `# text` lines, joined. Where there are none, the words are run together."""
    paragraphs = [""]
    for sentence in read_treebank(treebank):
        if paragraphs[-1] and any(line.startswith(("# newpar", "# newdoc")) for line in sentence.lines):
            paragraphs.append("")
        text = recorded_text(sentence)
        paragraphs[-1] += text + " " if text else "".join(sentence.words)
    return paragraphs


def scores(model, treebank, width=None):
    paragraphs = paragraphs_of(treebank)
    if width:
        wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
        paragraphs = map(wrapper.fill, paragraphs)
    found = []
    for written in split_running_text(model, StringIO("\n\n".join(paragraphs)), "text"):
        sentence = written.as_conllu("text")
        sentence.set_tree(range(len(sentence)), ["dep"] * len(sentence))  # the scorer wants some tree
        found.append(sentence.text())
    gold = udeval.load_conllu(StringIO(treebank.read_text("utf-8")), str(treebank), {})
    result = udeval.evaluate(gold, udeval.load_conllu(StringIO("".join(found)), "found", {}))
    return 100 * result["Words"].f1, 100 * result["Sentences"].f1


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("model", type=Path)
    arguments.add_argument("treebank", type=Path)
    arguments.add_argument("--wrap", type=int, metavar="WIDTH", help="wrap each paragraph first")
    options = arguments.parse_args()
    words, sentences = scores(load_model(options.model), options.treebank, options.wrap)
    print(f"words {words:.2f}, sentences {sentences:.2f}")
