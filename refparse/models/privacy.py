"""What a model may store of its training text: nothing that was seen only once, and no address."""

import re
from collections.abc import Mapping

# A file of word vectors lists its commonest words first. A model keeps this many whatever its treebank holds,
# so that they say nothing of it.
COMMON_VECTORS = 100_000

# It errs on the safe side: `notes.txt` looks like a host's name, and is left out too.
_ADDRESS = re.compile(
    r"""
      \w@ | @\w              # mail, or a handle
    | ://                    # a URL
    | \w\.[^\W\d_]{2}        # a host's name
    | \d\.\d+\.\d+\.\d       # a host's number
    """,
    re.VERBOSE,
)


def has_address(text: str) -> bool:
    """Whether there is a mail or web address in it, or something like one."""
    return bool(_ADDRESS.search(text))


def storable(counts: Mapping[str, int]) -> list[str]:
    """Those of the counted words or features that a model may store, in the order given."""
    return [item for item, count in counts.items() if count > 1 and not has_address(item)]
