"""`refparse audit gradients`: a port's losses and gradients, against those of `plain/zhou.py`.

A file holds NETWORK/loss, and NETWORK/ARRAY for each of the network's arrays. Both are summed over the
treebank's sentences, with no dropout, and the parser follows the oracle's first action.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from refparse.auditing.report import FAIL, PASS, printable
from refparse.auditing.running.progress import AuditProgress
from refparse.auditing.targets.protocol import brief, spelled
from refparse.auditing.truth.rounding import distance
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.sentences import Analysis
from refparse.display.widths import table
from refparse.models.array_files import read_arrays, write_arrays
from refparse.models.model import load_model
from refparse.models.systems import SCORER
from refparse.nn.autodiff import loss_and_gradient
from refparse.plain import zhou
from refparse.runtime.errors import InputError
from refparse.training.treebank import nearest_decodable
from refparse.transitions.arc_eager import GoldTree

NETWORKS = (SCORER, "base", "ch")  # those that zhou.py defines
LONGEST = 100  # words: zhou.py's oracle takes n⁴ steps
# The error that is allowed, as a share of the largest value in the array.
# `tests/benchmarks/ports.py` measures how near honest ports come to it.
TOLERANCES = {"bfloat16": 0.25, "float16": 0.1, "float32": 2e-4, "float64": 1e-9}
SMALLEST_SCALE = 1e-3  # a gradient that is all but 0 still holds the rounding errors of its terms

Arrays = dict[str, np.ndarray]


class PlainTraining:
    """zhou.py's losses and gradients, for one model and one treebank."""

    def __init__(self, directory: Path, treebank: str) -> None:
        model = load_model(directory)
        names = [name for name in NETWORKS if name in model.networks]
        if (
            model.preset != "paper"
            or not names
            or any(model.networks[name].network.non_projective for name in names)
        ):
            wanted = "a projective model of one of Zhou et al.'s systems, trained with --preset paper"
            raise InputError(f"{directory}: gradients are audited for {wanted}")
        loaded = zhou.load(directory)["networks"]
        self.nets = {name: loaded[name] for name in names}
        self.array_names = {name: list(model.networks[name].weights) for name in names}
        self.sentences = [
            Analysis(each.words, each.tags(model.tag_column), each.heads(), each.labels)
            for each in read_treebank(treebank, limit=LONGEST)
        ]
        self.replaced_trees = 0  # that the scorer cannot build

    def shapes(self, network: str) -> dict[str, tuple[int, ...]]:
        """Of all that a file holds for this network."""
        net = self.nets[network]
        return {f"{network}/loss": ()} | {
            f"{network}/{name}": net[name].shape for name in self.array_names[network]
        }

    def gradients(self, network: str) -> Arrays:
        net = self.nets[network]
        weights = {name: net[name] for name in self.array_names[network]}
        totals = {name: np.zeros(shape) for name, shape in self.shapes(network).items()}
        progress = AuditProgress()
        for number, sentence in enumerate(self.sentences, 1):
            progress.show(f"{network}: sentence {number} of {len(self.sentences)}")
            make_loss = self._scorer_loss if network == SCORER else self._parser_loss
            loss, gradient = loss_and_gradient(make_loss(net, sentence), weights)
            totals[f"{network}/loss"] += loss
            for name, values in gradient.items():
                totals[f"{network}/{name}"] += values
        return totals

    def _scorer_loss(self, net: zhou.Network, sentence: Analysis) -> Callable[[Any], zhou.Tensor]:
        """The loss as a function of the weights. As in training, the gold tree must be one it can build."""
        no_labels = np.zeros(len(sentence.words), int)
        heads = nearest_decodable(
            GoldTree(np.array(sentence.heads), no_labels), net["single_root"]
        ).heads.tolist()
        if heads != list(sentence.heads):
            self.replaced_trees += 1
        gold = {(head, word) for word, head in enumerate(heads, 1)}
        return lambda weights: zhou.scorer_loss(net | weights, sentence.words, sentence.tags, gold)

    def _parser_loss(self, net: zhou.Network, sentence: Analysis) -> Callable[[Any], zhou.Tensor]:
        gold = {(head, word): sentence.labels[word - 1] for word, head in enumerate(sentence.heads, 1)}

        def loss(weights: Any) -> zhou.Tensor:
            parser = zhou.TransitionParser(net | weights, sentence.words, sentence.tags)
            return zhou.parser_loss(parser, gold, _oracles_first_actions(parser, gold))

        return loss


def _oracles_first_actions(parser: zhou.TransitionParser, gold: dict[zhou.Arc, str]) -> Iterator[zhou.Action]:
    """Whoever reads an action must apply it to the parser before reading the next."""
    while parser.state.buffer:
        yield zhou.dynamic_oracle(parser, gold)[0]


def export_gradients(path: Path, directory: Path, treebank: str) -> int:
    """Writes refparse's own file, and returns its number of arrays."""
    training = PlainTraining(directory, treebank)
    arrays: Arrays = {}
    for network in training.nets:
        arrays |= training.gradients(network)
    write_arrays(path, arrays)
    return len(arrays)


class ComparedArray(NamedTuple):
    name: str
    largest_error: float
    tolerance: float
    where: list[int]  # the index of the largest error
    found: float  # there
    expected: float

    @property
    def differs(self) -> bool:
        return self.largest_error > self.tolerance


def scale_of(array: np.ndarray) -> float:
    """What its tolerance is a share of."""
    return max(float(np.abs(array).max()), SMALLEST_SCALE)


def audit_gradients(path: Path, directory: Path, treebank: str, tolerance: float) -> "GradientReport":
    """`tolerance` is a share of each array's largest value."""
    found = read_arrays(path)
    training = PlainTraining(directory, treebank)
    networks = _networks_of(found, path, training)
    compared = []
    for network in networks:
        for name, expected in training.gradients(network).items():
            theirs = found[name].reshape(expected.shape)
            errors = distance(theirs, expected)
            index = np.unravel_index(errors.argmax(), errors.shape)
            allowed = tolerance * scale_of(expected)
            values = float(theirs[index]), float(expected[index])
            compared.append(
                ComparedArray(name, float(errors[index]), allowed, list(map(int, index)), *values)
            )
    left_out = [network for network in training.nets if network not in networks]
    return GradientReport(str(path), len(training.sentences), compared, left_out, training.replaced_trees)


def _networks_of(found: Arrays, path: Path, training: PlainTraining) -> list[str]:
    """Those that the file holds. A network may be left out, but one that is there must be whole."""
    shapes = {network: training.shapes(network) for network in training.nets}
    for name in found:
        if not any(name in each for each in shapes.values()):
            examples = ", ".join(f"{network}/loss" for network in shapes)
            raise InputError(
                f"{path}: the model has no {brief(name)}; names are like {examples}, and NETWORK/ARRAY"
            )
    networks = [network for network in shapes if shapes[network].keys() & found.keys()]
    if not networks:
        raise InputError(f"{path}: holds no arrays")
    for network in networks:
        for name, shape in shapes[network].items():
            if name not in found:
                raise InputError(f"{path}: {name} is missing; give all of a network's arrays, or none")
            if found[name].dtype.kind not in "fiu":
                raise InputError(f"{path}: {name} must hold real numbers, not {found[name].dtype}")
            is_one_number = shape == () and found[name].size == 1
            if found[name].shape != shape and not is_one_number:
                raise InputError(f"{path}: {name} has the shape {found[name].shape}, not {shape}")
    return networks


@dataclass
class GradientReport:
    target: str
    sentences: int
    arrays: Sequence[ComparedArray]
    networks_left_out: list[str]
    replaced_trees: int

    @property
    def differing(self) -> list[str]:
        return [array.name for array in self.arrays if array.differs]

    @property
    def verdict(self) -> str:
        return FAIL if self.differing else PASS

    def as_json(self) -> str:
        report = {
            "kind": "gradients",
            "target": self.target,
            "verdict": self.verdict,
            "passed": self.verdict == PASS,
            "sentences": self.sentences,
            "differing": self.differing,
            "arrays": [array._asdict() for array in self.arrays],
            "networks_left_out": self.networks_left_out,
            "replaced_trees": self.replaced_trees,
        }
        return json.dumps(spelled(report))

    def as_text(self) -> str:
        lines = [f"{self.verdict.upper()}: gradients {self.target}"]
        if self.differing:
            count = (
                f"{len(self.differing)} of {len(self.arrays)} arrays differ, on {self.sentences} sentences"
            )
            lines.append(f"{count}: {', '.join(self.differing)}.")
        else:
            lines.append(f"All {len(self.arrays)} arrays agree, on {self.sentences} sentences.")
        if any(name.endswith("/loss") for name in self.differing):
            lines.append(
                "A loss differs, so look at the forward pass first: refparse audit trace names its layers."
            )
        if self.networks_left_out:
            lines.append(f"Not in the file, and not compared: {', '.join(self.networks_left_out)}.")
        if self.replaced_trees:
            cause = f"The scorer cannot build {self.replaced_trees} of the gold trees"
            lines.append(
                f"{cause}, and was given the nearest that it can. Leave them out if your port does not."
            )
        rows = [["array", "largest error", "tolerance", ""], *map(_row, self.arrays)]
        return printable("\n".join([*lines, "", *table(rows, "<>><")]))


def _row(array: ComparedArray) -> list[str]:
    place = f" at {array.where}" if array.where else ""
    remark = f"differs{place}: {array.found:.6g} for {array.expected:.6g}" if array.differs else ""
    return [array.name, f"{array.largest_error:.2g}", f"{array.tolerance:.2g}", remark]
