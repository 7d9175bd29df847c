"""Faults in Yamada's system, n-phase, and the beams."""

from .fault import Fault

YAMADA, WINDOWS, BEAM = "transitions/yamada.py", "transitions/windows.py", "search/beam.py"

FAULTS = [
    Fault("a barren pass starts again for ever", YAMADA, "must_attach=True", "must_attach=False", "yamada"),
    Fault(
        "the dependent stays in the list",
        YAMADA,
        "focus], head, *nodes",
        "focus], dependent, *nodes",
        "yamada",
    ),
    Fault(
        "the oracle attaches a word too early", YAMADA, "!= dependent for node", "!= -1 for node", "yamada"
    ),
    Fault(
        "n-phase skips its last phase",
        WINDOWS,
        "< len(self.hard_kinds)",
        "< len(self.hard_kinds) - 1",
        "yamada",
    ),
    Fault("Nivre's oracle never reduces", WINDOWS, "REDUCE if is_in_the_way", "REDUCE if False", "yamada"),
    Fault("a chain forgets its past", BEAM, "log_probability[rows[which]] + ", "", "beam"),
    Fault("a beam sums its rewards", BEAM, "chain[kept], mixed[kept]", "mixed[kept], mixed[kept]", "beam"),
    Fault("the beam is one too wide", BEAM, "(whole_ahead < width)", "(whole_ahead <= width)", "beam"),
    Fault("a whole phrase does not wait", BEAM, "is_final | ahead | ", "is_final | ", "beam", max_length=6),
    Fault(
        "a branch keeps another's stack vectors",
        "transitions/future_reward.py",
        "getattr(self, name).take(rows, axis=-1)",
        'getattr(self, name).take(np.sort(rows) if name == "V" else rows, axis=-1)',
        "beam",
        max_length=5,
    ),
]
