"""What Duan et al.'s classifier sees of a state: a window of subtrees around the target pair."""

from typing import NamedTuple

from refparse.models.duan.pair_svm import NOTHING
from refparse.plain import duan

MAX_DISTANCE = 6
FEATURES = 34  # that `SubtreeWindow.features` gives


class Subtree(NamedTuple):
    """Its head's word and tag, and those of the outermost children on each side, as rows of their tables."""

    word: int = NOTHING
    tag: int = NOTHING
    left_tag: int = NOTHING
    right_tag: int = NOTHING
    left_word: int = NOTHING
    right_word: int = NOTHING
    second_left_tag: int = NOTHING
    second_right_tag: int = NOTHING

    def with_child(self, child: "Subtree", on_left: bool) -> "Subtree":
        """Both systems attach children from the inside out, so the new one is the outermost."""
        word, tag, left_tag, right_tag, left_word, right_word, second_left, second_right = self
        if on_left:
            return Subtree(word, tag, child.tag, right_tag, child.word, right_word, left_tag, second_right)
        return Subtree(word, tag, left_tag, child.tag, left_word, child.word, second_left, right_tag)


class SubtreeWindow(NamedTuple):
    """A state, with what the classifier can see of each word's subtree."""

    state: duan.Yamada | duan.Nivre
    subtrees: tuple[Subtree, ...]  # of ROOT and each word, and last the empty one that NOTHING indexes
    follows_an_arc: bool = False

    def features(self) -> tuple[int, ...]:
        """Less is seen of a subtree the further it is from the pair. Stored models rely on the order."""
        before, after, status = self.state.context()
        far_left, near_left, left = (NOTHING, NOTHING, *before)[-3:]
        right, near_right, far_right, furthest = (*after, NOTHING, NOTHING, NOTHING)[:4]
        subtrees = self.subtrees
        return (
            0,  # a constant, whose pairs with the others are the single features
            status,
            min(right - left, MAX_DISTANCE),
            *subtrees[left],
            *subtrees[right],
            *subtrees[far_left][:2],
            *subtrees[near_left][:5],
            *subtrees[near_right][:5],
            *subtrees[far_right][:2],
            subtrees[furthest].tag,
        )

    def after(self, move: int, p_arc: float = 0.0) -> "SubtreeWindow":
        subtrees = self.subtrees
        arc = self.state.arc(move)
        if arc:
            head, dependent = arc
            grown = subtrees[head].with_child(subtrees[dependent], on_left=dependent < head)
            subtrees = (*subtrees[:head], grown, *subtrees[head + 1 :])
        return SubtreeWindow(self.state.after(move, p_arc), subtrees, follows_an_arc=bool(arc))

    def moved_to(self, state: duan.Yamada | duan.Nivre) -> "SubtreeWindow":
        """From the first window, what `after` would have kept on the way to any state."""
        subtrees = list(self.subtrees)
        arcs = [(head, word) for word, head in enumerate(state.heads) if head >= 0]
        for head, word in sorted(arcs, key=lambda arc: abs(arc[0] - arc[1])):
            subtrees[head] = subtrees[head].with_child(subtrees[word], on_left=word < head)
        return SubtreeWindow(state, tuple(subtrees))
