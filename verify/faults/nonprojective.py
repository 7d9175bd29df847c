"""Faults in Chu-Liu-Edmonds and the matrix-tree theorem."""

from .fault import Fault

_BEST, _SUM = "charts/nonprojective_best.py", "charts/nonprojective_sum.py"

FAULTS = [
    Fault(name, path, old, new, "nonprojective")
    for name, path, old, new in [
        ("an arc into a cycle displaces nothing", _BEST, "gain -= gain[head]", "gain -= 0"),
        ("ROOT is not a last resort", _BEST, "avoid_root = single_root and", "avoid_root = False and"),
        (
            "two words that need ROOT pass as one root",
            _BEST,
            "heads.count(ROOT) > 1",
            "heads.count(ROOT) > 2",
        ),
        ("ROOT stays in every pivot", _SUM, "1 if single_root and k > 1 else 0", "0"),
        ("a word that needs ROOT does not go last", _SUM, "if w[heads, k].max() == -np.inf:", "if False:"),
        ("the marginals forget the division by the pivot", _SUM, "(1 - through.sum())", "1"),
    ]
]
