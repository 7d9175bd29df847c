"""Cases, written out for a reader."""

from collections.abc import Iterable

from ..truth.machine import MOVE_NAMES, Run, State
from ..truth.trees import Arc, ArcSet, arcs_in


def show_arcs(arcs: Iterable[Arc]) -> str:
    return "{" + ", ".join(f"{head}→{dependent}" for head, dependent in sorted(arcs)) + "}"


def show_run(run: Run) -> str:
    return "after " + (", ".join(MOVE_NAMES[move] for move in run) or "no moves")


def show_state(state: State, run: Run) -> str:
    stack, _, buffer = state.configuration
    built = show_arcs(arcs_in(state.built))
    return f"{show_run(run)}: stack {list(stack)}, buffer {list(buffer)}, arcs {built}"


def draw_tree(tree: ArcSet) -> str:
    """One line for each arc, the widest on top, over the positions of ROOT and the words."""
    arcs = sorted(arcs_in(tree), key=lambda arc: -abs(arc[0] - arc[1]))
    lines = []
    for head, dependent in arcs:
        shaft = "-" * (4 * abs(head - dependent) - 1)
        arrow = f"o{shaft}>" if head < dependent else f"<{shaft}o"
        lines.append("    " * min(head, dependent) + arrow)
    positions = "".join(f"{node:<4}" for node in range(len(arcs) + 1)).rstrip()
    return "\n".join(f"    {line}" for line in [*lines, positions])
