"""From a saved model to a tree, through `refparse.load` and the `parse` command."""

from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from functools import partial
from io import StringIO
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import refparse
from refparse.corpus.sentences import Analysis
from refparse.inference.building import build
from refparse.inference.request import Request
from refparse.models.model import load_model, save_model
from refparse.models.systems import DevChoice
from refparse.parse import main as parse_command
from refparse.plain import zhou
from refparse.search.beam import PolicyHypotheses, beam_search
from refparse.search.mixing import GREEDY, Mixing

from ..harness import tiny_networks as tiny
from ..harness.claim import ROOT_MODES, Evidence, case, expect_close, expect_equal, sampled
from ..truth.encoded import blstm
from ..truth.scored import enumerate_sums, tree_table

# All different, so that it shows when one is taken for another.
MIXINGS = {"base-global": Mixing("softmax", 0.1), "ch-global": Mixing("raw", 0.7)}
BEAM_MIXING, BETAS = Mixing("log-sum", 0.6), {"raw": 0.7, "softmax": 0.2, "log": 0.8, "log-sum": 0.35}
FLAGS = {  # and the system and mixing that they ask for
    **dict.fromkeys(["", "--plain", "--engine literal"], ("ch-global", MIXINGS["ch-global"])),
    **{f"--system {name}": (name, MIXINGS.get(name, GREEDY)) for name in ("scorer", "base", "ch", *MIXINGS)},
    **{f"--reading {name}": ("ch-global", Mixing(name, beta)) for name, beta in BETAS.items()},
    "--reading log --beta 0.1": ("ch-global", Mixing("log", 0.1)),
}


@contextmanager
def saved_model(rng: np.random.Generator, single_root: bool, preset: str = "paper") -> Iterator[Path]:
    model = tiny.random_model(rng, preset, single_root)
    model.mixings = {system: DevChoice(*mixing) for system, mixing in MIXINGS.items()}
    model.beam_mixings = dict.fromkeys(MIXINGS, DevChoice(*BEAM_MIXING))
    model.betas = {"ch-global": BETAS}
    with TemporaryDirectory() as folder:
        save_model(model, Path(folder), packs=not single_root)
        yield Path(folder)


def parsed(folder: Path, sentences: list[Analysis], flags: str) -> list[Any]:
    """Each sentence's heads and labels, as the command writes them."""
    given, output = folder / "in.conllu", folder / "out.conllu"
    with given.open("w", encoding="utf-8") as file:
        for each in sentences:
            blank = "_" * len(each.words)
            rows = enumerate(zip(each.words, each.tags, each.heads or blank, each.labels or blank), 1)
            file.writelines("{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n".format(i, *row) for i, row in rows)
            file.write("\n")
    files = [str(given), f"--model={folder}", f"--output={output}"]
    with redirect_stderr(StringIO()) as messages:
        status = parse_command([*files, "--jobs=1", *flags.split()])
    expect_equal(f"the exit status of parse {flags}, which said {messages.getvalue()!r},", status, 0)
    blocks = output.read_text("utf-8").split("\n\n")[:-1]
    tables = [[line.split("\t") for line in block.split("\n") if line[0] != "#"] for block in blocks]
    return [([int(row[6]) for row in rows], [row[7] for row in rows]) for rows in tables]


def _expect_trees(what: str, sentences: list[Analysis], found: list[Any], expected: list[Any]) -> None:
    expect_equal(f"{what}: the number of trees", len(found), len(expected))
    for each, tree, plain in zip(sentences, found, expected):
        expect_equal(f"{what}, on {each.words} {each.tags}", tuple(tree), plain)


@sampled("wiring-zhou", "Algorithm 3", "models", usual=5, longest=7, skipped=frozenset({2, 4}))
def systems(length: int) -> Evidence:
    """A saved model parses as zhou.py does, in Python and by the command, under each system and flag."""
    rng = np.random.default_rng(length)
    for single_root in ROOT_MODES:
        sentences = tiny.random_sentences(rng, [length, 1 + length // 2, length, length])
        words, tags = [each.words for each in sentences], [each.tags for each in sentences]
        with saved_model(rng, single_root) as folder, case(f"{single_root = }"):
            model = zhou.load(folder)
            for flags, (system, mixing) in FLAGS.items():
                plain = model | {"system": system, "mixings": {system: mixing._asdict()}}
                expected = list(map(partial(zhou.parse, plain), words, tags))
                if flags.startswith("--system"):
                    parses = refparse.load(folder, system=system).parse_many(words, tags)
                    found = [(parse.heads, parse.labels) for parse in parses]
                    _expect_trees(f"refparse.load, as {system}", sentences, found, expected)
                copies = 300 if (flags, length) == ("", 3) else 1  # enough for several batches
                found = parsed(folder, sentences * copies, flags)
                _expect_trees(f"parse {flags}", sentences * copies, found, expected * copies)
            _expect_extras(folder, sentences[0], single_root)
    return Evidence(len(ROOT_MODES))


def _expect_extras(folder: Path, sentence: Analysis, single_root: bool) -> None:
    words, parser, networks = sentence.words, refparse.load(folder), zhou.load(folder)["networks"]
    parse = parser.parse(words)
    tagger, inputs = networks["tagger"], tiny.inputs_of([sentence], spelling=True)
    xs = blstm(tagger, "blstm", 2, list(np.c_[tagger["words"][inputs.words].sum(axis=1), inputs.vectors]))
    tags = [tagger["known tags"][zhou.affine(tagger, "output", x).argmax()] for x in xs[1:]]
    expect_equal(f"the tags of {words}", parse.tags, tags)
    by_command = parsed(folder, [sentence], "--tags predicted")
    expect_equal("with predicted tags", by_command, [(parse.heads, parse.labels)])
    f: np.ndarray = np.array(zhou.arc_scores(networks["scorer"], words, parse.tags))
    shares = enumerate_sums(f, tree_table(len(words), single_root)).marginals
    expect_close(f"a confidence on {words}", parse.confidences or [], shares[parse.heads, range(1, len(f))])
    found = [heads for heads, _ in parsed(folder, [sentence], "--tags predicted --k-best 3")]
    expect_equal("--k-best", found, [t.heads for t in refparse.k_best_trees(f, 3, single_root=single_root)])


@sampled("wiring-beams", "Duan et al.", "parses", usual=7, longest=8)
def beams(length: int) -> Evidence:
    """The command runs the search that --search and --beam name, with the β that was chosen for beams."""
    rng, labels = np.random.default_rng(length), tiny.VOCABULARY.labels
    sentences = tiny.random_sentences(rng, [length] * 16)
    with saved_model(rng, single_root=True) as folder:
        network, weights = tiny.parser(True, 1), load_model(folder).networks["base"].weights
        batch = build(load_model(folder), Request(system="scorer")).scored(sentences)
        for system, search, width in product(("base", "base-global"), ("pacm", "papm"), (2, 3)):
            scores, mixing = ((), GREEDY) if system == "base" else (batch.scores, BEAM_MIXING)
            parser = network.live(weights, batch.inputs, tiny.VOCABULARY.actions)
            start = PolicyHypotheses(parser, scores, mixing, "cubic")
            trees = beam_search(start, width, search == "papm", mixing.beta)
            expected = [(heads, [labels[number] for number in numbers]) for heads, numbers in trees]
            flags = f"--system {system} --search {search} --beam {width}"
            _expect_trees(f"parse {flags}", sentences, parsed(folder, sentences, flags), expected)
    return Evidence(8 * len(sentences))
