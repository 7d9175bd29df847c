"""The output of each layer of a `paper` model, as `plain/zhou.py` computes it. docs/porting.md defines them.

A layer's name is NETWORK/LAYER, such as "scorer/blstm.0" or "ch/stack.1".
"""

from collections.abc import Sequence

import numpy as np

from refparse.inference.pipeline import Pipeline
from refparse.models.systems import SCORER, SYSTEMS
from refparse.plain import zhou
from refparse.runtime.errors import InputError

Layers = dict[str, np.ndarray]
# Each network's layers, in an order in which none reads a later one.
SCORER_LAYERS = ("embeddings", "token", "blstm.0", "blstm.1", "segment")
STACKS = ("stack", "buffer", "history")
STACK_LAYERS = tuple(f"{stack}.{layer}" for stack in STACKS for layer in (0, 1))
PARSER_LAYERS = ("embeddings", "token", "context", "composition", *STACK_LAYERS, "state")


def _named(network: str, layers: dict[str, Sequence[np.ndarray]]) -> Layers:
    return {f"{network}/{layer}": np.array(values) for layer, values in layers.items()}


class PlainNetworks:
    """A system's networks, ready for zhou.py."""

    def __init__(self, pipeline: Pipeline) -> None:
        model = pipeline.model
        if model.preset != "paper":
            raise InputError(
                f"layers are named only for the paper preset, and this model's is {model.preset}"
            )
        assert model.directory
        networks = zhou.load(model.directory)["networks"]
        self.networks = {name: networks[name] for name in SYSTEMS[pipeline.system]}

    def of_sentence(self, words: Sequence[str], tags: Sequence[str]) -> Layers:
        """The layers that are computed before the first step. Each has a row for each token."""
        layers: Layers = {}
        for name, net in self.networks.items():
            tokens = zhou.em_build(net, words, tags)
            layers |= _named(name, {"embeddings": zhou.embeddings(net, words, tags), "token": tokens})
            if name == SCORER:
                first = zhou.blstm_layer(net, "blstm.0", tokens)
                second = zhou.blstm_layer(net, "blstm.1", first)
                segments = zhou.segments(net, zhou.token_features(net, words, tags))
                layers |= _named(name, {"blstm.0": first, "blstm.1": second, "segment": segments})
            else:
                abstractors = len(net["state.matrix"])
                context = zhou.context_embeddings(net, words, tags)  # [abstractor][token]
                layers[f"{name}/context"] = np.array(context[:abstractors])
        return layers

    def parser(self, words: Sequence[str], tags: Sequence[str]) -> "ParserLayers":
        """For a system that takes steps."""
        (name,) = (name for name in self.networks if name != SCORER)
        return ParserLayers(name, zhou.TransitionParser(self.networks[name], words, tags))


class ParserLayers:
    """Follows one parse."""

    def __init__(self, name: str, parser: zhou.TransitionParser) -> None:
        self.name = name
        self.parser = parser
        self.steps = 0  # that it has taken

    def step(self, action: int) -> Layers:
        """Takes the action. Returns the layers that led to it, and its composition if it builds an arc.

        Each has a row for each state abstractor.
        """
        abstractors = self.parser.abstractors
        outputs = [
            each.S.layer_outputs() + each.B.layer_outputs() + each.A.layer_outputs() for each in abstractors
        ]
        layers: dict[str, Sequence[np.ndarray]] = dict(zip(STACK_LAYERS, zip(*outputs)))
        layers["state"] = [each.embedding() for each in abstractors]
        move, label = self.parser.actions[action]
        self.parser.apply(move, label)
        self.steps += 1
        if move == zhou.LEFT_ARC:  # whose head is the buffer's front
            layers["composition"] = [each.B.top() for each in abstractors]
        if move == zhou.RIGHT_ARC:  # whose head now lies under its dependent
            layers["composition"] = [each.S.items[-2] for each in abstractors]
        return _named(self.name, layers)
