"""For each kind of target: the right answer, the answers that pass, and the assertion that says so."""

from refparse.auditing.kinds.base import Kind
from refparse.auditing.kinds.best_tree import BestTree
from refparse.auditing.kinds.future_rewards import FutureRewards
from refparse.auditing.kinds.oracle import Oracle
from refparse.auditing.kinds.sums import LogPartition, Marginals
from refparse.auditing.settings import Settings

_KINDS: dict[str, type[Kind]] = {
    "best-tree": BestTree,
    "log-partition": LogPartition,
    "marginals": Marginals,
    "future-rewards": FutureRewards,
    "oracle": Oracle,
}


def kind_of(settings: Settings) -> Kind:
    return _KINDS[settings.kind](settings)
