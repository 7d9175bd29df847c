"""Head vectors: `heads[i]` is the head of word `i + 1`, and 0 is ROOT.

Trees are made projective by Nivre and Nilsson's (2005) scheme "Head": a crossing arc is lifted to an ancestor
of its head, and its label notes the label of the head that it left.
"""

from collections.abc import Collection, Iterator, Sequence

ROOT = 0
NO_HEAD = -1
Arc = tuple[int, int]  # (head, dependent)
MARK = "↑"  # in `obj↑xcomp`, the label of an obj that was lifted away from an xcomp
_Tree = tuple[list[int], list[str]]  # heads, labels


def word_on_cycle(heads: Sequence[int]) -> int | None:
    """A word whose chain of heads leads back to it, or None if every chain ends at ROOT or NO_HEAD."""
    reached_from = [0] * (len(heads) + 1)  # the word whose chain first came to each word
    for start in range(1, len(heads) + 1):
        word = start
        while word > ROOT and not reached_from[word]:
            reached_from[word] = start
            word = heads[word - 1]
        if word > ROOT and reached_from[word] == start:
            return word
    return None


def is_projective(heads: Sequence[int]) -> bool:
    """Whether no two arcs cross, with ROOT to the left of the first word."""
    spans = [(min(head, word), max(head, word)) for word, head in enumerate(heads, 1) if head != NO_HEAD]
    spans.sort(key=lambda span: (span[0], -span[1]))  # from the left, and the longer first
    open_ends: list[int] = []  # of the arcs that pass over the present place, outermost first
    for start, end in spans:
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        if open_ends and end > open_ends[-1]:
            return False
        open_ends.append(end)
    return True


def _descendants(heads: Sequence[int], top: int, without: int | None = None) -> list[int]:
    """The words below `top`, breadth first, less the subtree of the word `without`.

    Of one word's children, the nearest to `without` comes first, or else the nearest to `top`.
    """
    children: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, 1):
        if word != without:
            children[head].append(word)
    origin = top if without is None else without
    queue = [top]
    for word in queue:
        queue += sorted(children[word], key=lambda child: abs(child - origin))
    return queue[1:]


def _non_projective_words(heads: Sequence[int]) -> Iterator[int]:
    """Those whose arc passes over a word that is not below its head."""
    for word, head in enumerate(heads, 1):
        passed_over = range(min(word, head) + 1, max(word, head))
        if not set(passed_over) <= set(_descendants(heads, head)):
            yield word


def lifted(heads: Sequence[int], labels: Sequence[str]) -> _Tree:
    """Lifts the shortest non-projective arc by one step, until none is left."""
    new_heads = list(heads)
    new_labels = list(labels)
    while not is_projective(new_heads):
        word = min(_non_projective_words(new_heads), key=lambda word: abs(word - new_heads[word - 1]))
        head = new_heads[word - 1]
        new_heads[word - 1] = new_heads[head - 1]
        original_head = heads[word - 1]
        new_labels[word - 1] = labels[word - 1] + MARK + labels[original_head - 1]
    return new_heads, new_labels


def restored(heads: Sequence[int], labels: Sequence[str], kept: Collection[int] = ()) -> _Tree:
    """Lowers each marked word that is not `kept` to the nearest word below its head with the noted label."""
    new_heads = list(heads)
    new_labels = [label.partition(MARK)[0] for label in labels]
    noted_labels = [label.partition(MARK)[2] for label in labels]
    waiting = [word for word in _descendants(heads, ROOT) if noted_labels[word - 1] and word not in kept]

    def lower_one_word() -> bool:
        for word in waiting:
            for candidate in _descendants(new_heads, new_heads[word - 1], without=word):
                if new_labels[candidate - 1] == noted_labels[word - 1]:
                    new_heads[word - 1] = candidate
                    waiting.remove(word)
                    return True
        return False

    # A word's true head may come below its present one only once another word has been lowered.
    while lower_one_word():
        pass
    return new_heads, new_labels
