"""Faults in the networks and their gradients."""

from .fault import Fault

FAULTS = [
    Fault(
        "the cell's gradient skips the forget gate",
        "nn/lstm.py",
        "children @ (d_c * f)",
        "children @ d_c",
        "gradients",
    ),
    Fault(
        "the candidate's gradient is a sigmoid's",
        "nn/lstm.py",
        "1 - g * g, out=d_g",
        "g * (1 - g), out=d_g",
        "gradients",
    ),
    Fault(
        "the backward LSTM's outputs stay reversed",
        "nn/lstm.py",
        "len(x) + forest.position[mirrored]",
        "len(x) + forest.position",
        "gradients",
    ),
    Fault("tanh-cube's derivative loses its 3", "nn/arcs.py", "(3 * z * z + 1)", "(z * z + 1)", "gradients"),
    Fault(
        "the CRF's gradient ignores its upstream",
        "nn/arcs.py",
        "[upstream * marginals]",
        "[marginals]",
        "gradients",
    ),
    Fault(
        "composition's gradient overwrites a dependent's",
        "nn/composition.py",
        "d_values[:, dependent_of[arcs]] +=",
        "d_values[:, dependent_of[arcs]] =",
        "gradients",
    ),
    Fault(
        "a repeated row's gradients are not summed",
        "nn/layers.py",
        "np.add.at(total, cells, values)",
        "total[cells] += values",
        "gradients",
    ),
    Fault(
        "a gradient comes back in float64",
        "nn/layers.py",
        "count * width), rows.dtype)",
        "count * width))",
        "gradients",
    ),
    Fault(
        "ReLU blocks the gradient",
        "nn/layers.py",
        "return x * (getval(x) > 0)",
        "return getval(x) * (getval(x) > 0) + 0 * x",
        "gradients",
    ),
    Fault(
        "the replay swaps head and dependent",
        "models/replay.py",
        "self._compose(stack.values[s], buffer.values[b], action)",
        "self._compose(buffer.values[b], stack.values[s], action)",
        "gradients",
    ),
    Fault(
        "the replay does not pop the old head",
        "models/replay.py",
        "buffer.push(buffer.parents[b], self",
        "buffer.push(b, self",
        "gradients",
    ),
    Fault(
        "the live stack keeps a stale head",
        "models/live_parser.py",
        "self.stack.write(attached[~is_left], slots - 1, slots, composed[:, ~is_left])",
        "pass",
        "gradients",
    ),
    Fault(
        "ROOT's context is the sentence before",
        "models/stack_parser.py",
        "before[inputs.roots] = inputs.roots",
        "before[0] = 0",
        "gradients",
    ),
    Fault(
        "a second shard's gradient replaces the first",
        "training/gradients.py",
        "gradient[name] += part",
        "gradient[name] = part",
        "gradients",
    ),
]
