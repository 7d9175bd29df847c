"""Duan, Zhao and Xu, "Ungreedy Methods for Chinese Deterministic Dependency Parsing" (2007).

This is the whole paper, over any classifier: Yamada's and Nivre's systems, the n-phase model, PACM and PAPM.
The paper has no equations, so the details are refparse's reading. `make verify` holds the fast code to them.

    search = ActionSearch(partial(options, classifier), width=8)
    heads = search.papm(Yamada.initial(["NOUN", "VERB"])).tree()

Words are numbered from 1, and ROOT is 0. An arc is the pair (head, dependent). A state never changes: an
action makes a new one. The states of both systems have the same methods:

    context()         what a classifier looks at
    permitted()       for each action, whether the classifier gives it a share of the probability
    legal()           for each action, whether a parser may take it; every run of legal actions ends in a tree
    arc(action)       the arc that an action builds, or None
    after(action)     the next state
    oracle(gold)      the action that training teaches, where gold[d - 1] is the head of word d
    is_final, tree()  whether the parse is finished, and then each word's head
"""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

Arc = tuple[int, int]

ROOT = 0
NO_HEAD = -1

YAMADA_ACTIONS = range(3)
SHIFT, LEFT, RIGHT = YAMADA_ACTIONS  # Left and Right name the side that the head is on
NIVRE_ACTIONS = range(4)
REDUCE, LEFT_ARC, RIGHT_ARC = NIVRE_ACTIONS[1:]  # after Shift; an arc's name says which way it points


class Context(NamedTuple):
    """What a classifier looks at: a window around the target pair, the two words that an arc would join."""

    before: Sequence[int]  # up to three words, the last of which is the pair's left word
    after: Sequence[int]  # up to four words, the first of which is the pair's right word
    status: int  # one more number, whose meaning is the system's own


def with_arc(heads: tuple[int, ...], arc: Arc) -> tuple[int, ...]:
    head, dependent = arc
    return (*heads[:dependent], head, *heads[dependent + 1 :])


# ======== Deterministic Dependency Parsing Algorithms: Yamada's, and with it the N-Phase Model
class PassedPair(NamedTuple):
    """A target pair that the parser has Shifted past."""

    p_arc: float  # the classifier's probability of the likelier arc between its two words
    focus: int  # where it was


class Yamada(NamedTuple):
    """Yamada and Matsumoto's system: passes from left to right over a list of subtrees, until one is left.

    At each pair of neighbours it either Shifts on, or attaches one to the other.

    With n hard kinds of pair it is the n-phase model. Phase k, from 0 to n, may attach the first k kinds and
    every easy pair, and only Shifts past the others. A phase ends with a pass that attaches nothing.
    """

    tags: tuple[Hashable, ...]  # tags[d - 1] is the tag of word d
    hard_kinds: tuple[Hashable, ...]  # a kind is a pair's two tags
    nodes: tuple[int, ...]  # the subtrees' heads, in order
    heads: tuple[int, ...]  # heads[d] is the head of word d, or NO_HEAD; heads[0] stands for ROOT
    phase: int = 0
    focus: int = 0  # the target pair is nodes[focus] and nodes[focus + 1]
    has_attached: bool = False  # whether this pass has built an arc
    likeliest: PassedPair | None = None  # of the pairs that this pass has Shifted past
    must_attach: bool = False  # whether Shift is ruled out: see `next_pass`

    @staticmethod
    def initial(tags: Sequence[Hashable], hard_kinds: Sequence[Hashable] = ()) -> "Yamada":
        n = len(tags)
        words = tuple(range(1, n + 1))
        return Yamada(tuple(tags), tuple(hard_kinds), nodes=words, heads=(NO_HEAD,) * (n + 1))

    @property
    def is_final(self) -> bool:
        return len(self.nodes) == 1

    @property
    def pair(self) -> tuple[int, int]:
        """The target pair."""
        return self.nodes[self.focus], self.nodes[self.focus + 1]

    @property
    def kind(self) -> tuple[Hashable, Hashable]:
        left, right = self.pair
        return self.tags[left - 1], self.tags[right - 1]

    def context(self) -> Context:
        """The window is over the subtrees' heads, and the status is the phase."""
        right = self.focus + 1
        before = self.nodes[max(right - 3, 0) : right]
        after = self.nodes[right : right + 4]
        return Context(before, after, self.phase)

    def permitted(self) -> list[bool]:
        still_put_off = self.hard_kinds[self.phase :]
        may_attach = self.kind not in still_put_off
        return [True, may_attach, may_attach]

    def legal(self) -> list[bool]:
        legal = self.permitted()
        legal[SHIFT] = not self.must_attach
        return legal

    def arc(self, action: int) -> Arc | None:
        if action == SHIFT:
            return None
        left, right = self.pair
        return (left, right) if action == LEFT else (right, left)

    def after(self, action: int, p_arc: float = 0.0) -> "Yamada":
        """`p_arc` is the classifier's probability of the likelier arc between the target pair."""
        arc = self.arc(action)
        state = self.shifted(p_arc) if arc is None else self.attached(arc)
        has_a_pair = state.focus + 1 < len(state.nodes)
        return state if has_a_pair else state.next_pass()

    def shifted(self, p_arc: float) -> "Yamada":
        """The focus moves one node to the right."""
        likeliest = self.likeliest
        if likeliest is None or p_arc > likeliest.p_arc:
            likeliest = PassedPair(p_arc, self.focus)
        return self._replace(focus=self.focus + 1, likeliest=likeliest)

    def attached(self, arc: Arc) -> "Yamada":
        """The dependent leaves the list, and the focus stays on the head."""
        head, _ = arc
        nodes = (*self.nodes[: self.focus], head, *self.nodes[self.focus + 2 :])
        heads = with_arc(self.heads, arc)
        return Yamada(self.tags, self.hard_kinds, nodes, heads, self.phase, self.focus, has_attached=True)

    def next_pass(self) -> "Yamada":
        """Where the parser goes when a pass has reached the end of the list."""
        from_the_left = Yamada(self.tags, self.hard_kinds, self.nodes, self.heads, self.phase)
        if self.has_attached:
            return from_the_left
        if self.phase < len(self.hard_kinds):
            return from_the_left._replace(phase=self.phase + 1)
        # Yamada would stop here, with a forest. To get a tree, the pair likeliest to have an arc gets one.
        assert self.likeliest is not None
        return from_the_left._replace(focus=self.likeliest.focus, must_attach=True)

    def oracle(self, gold: Sequence[int]) -> int:
        """A word is attached to its gold head only once it has all its children, since it then leaves."""
        left, right = self.pair
        for action, head, dependent in ((LEFT, left, right), (RIGHT, right, left)):
            if gold[dependent - 1] == head and self.permitted()[action]:
                lacks_a_child = any(gold[node - 1] == dependent for node in self.nodes)
                if not lacks_a_child:
                    return action
        return SHIFT

    def tree(self) -> list[int]:
        """The one subtree that is left hangs from ROOT."""
        return [ROOT if head == NO_HEAD else head for head in self.heads[1:]]


# ======== Deterministic Dependency Parsing Algorithms: Nivre's
class Nivre(NamedTuple):
    """Nivre's arc-eager system. The target pair is s, the top of a stack, and b, the front of a buffer.

        Shift      pushes b
        Reduce     pops s, which must have a head
        Left-Arc   builds b → s, and pops s, which must have had no head
        Right-Arc  builds s → b, and pushes b

    With `root_last`, ROOT takes the one word that is left in the end. Otherwise the parser must name the root
    when it first sees it, and can never take that back.
    """

    stack: tuple[int, ...]  # from ROOT at the bottom to s
    front: int  # b, or n + 1 when the buffer is empty
    heads: tuple[int, ...]  # as Yamada's
    root_last: bool

    @staticmethod
    def initial(n: int, root_last: bool) -> "Nivre":
        return Nivre(stack=(ROOT,), front=1, heads=(NO_HEAD,) * (n + 1), root_last=root_last)

    @property
    def phase(self) -> int:
        """There is only one."""
        return 0

    @property
    def buffer(self) -> range:
        """The words from b to n. Once word n has a head, it holds at most the word that came back."""
        unread = range(self.front, len(self.heads))
        return unread[:1] if self.has_head(len(self.heads) - 1) else unread

    @property
    def is_final(self) -> bool:
        return self.front == len(self.heads)

    def has_head(self, word: int) -> bool:
        return self.heads[word] != NO_HEAD

    def context(self) -> Context:
        """The window is over the stack and the buffer. Bit k of the status says whether the word that is k
        places below the top of the stack has a head."""
        before = self.stack[-3:]
        status = sum(2**k for k, word in enumerate(reversed(before)) if self.has_head(word))
        return Context(before, self.buffer[:4], status)

    def permitted(self) -> list[bool]:
        s = self.stack[-1]
        if self.root_last and s == ROOT:  # which waits for the last word that is left
            only = SHIFT if len(self.buffer) > 1 else RIGHT_ARC
            return [action == only for action in NIVRE_ACTIONS]
        has_b = not self.is_final
        reduce = self.has_head(s)
        left_arc = has_b and s != ROOT and not self.has_head(s)
        return [has_b, reduce, left_arc, has_b]

    def legal(self) -> list[bool]:
        legal = self.permitted()
        words_left = len(self.buffer)
        legal[SHIFT] = words_left > 1  # the last word would never get a head
        if self.root_last:
            return legal
        if words_left == 1:  # after this Right-Arc, no word on the stack could get a head
            legal[RIGHT_ARC] = all(self.has_head(word) for word in self.stack[1:])
        if self.heads[self.stack[-1]] == ROOT:  # the words that are left must descend from ROOT's only child
            legal[REDUCE] = self.is_final
        return legal

    def arc(self, action: int) -> Arc | None:
        if action == LEFT_ARC:
            return self.front, self.stack[-1]
        if action == RIGHT_ARC:
            return self.stack[-1], self.front
        return None

    def after(self, action: int, p_arc: float = 0.0) -> "Nivre":
        """`p_arc` is taken only so that both systems can be called alike."""
        arc = self.arc(action)
        heads = self.heads if arc is None else with_arc(self.heads, arc)
        if action in (REDUCE, LEFT_ARC):
            return Nivre(self.stack[:-1], self.front, heads, self.root_last)
        pushed = Nivre((*self.stack, self.front), self.front + 1, heads, self.root_last)
        if action == RIGHT_ARC and len(self.buffer) == 1:
            return pushed.unshifted()
        return pushed

    def unshifted(self) -> "Nivre":
        """Not in the paper: Nivre and Fernández-González's Unshift, for when the buffer has run out.

        The topmost word with no head goes back to the buffer, and the words above it are Reduced.
        If there is no such word, the parse is finished.
        """
        headless = [word for word in self.stack[1:] if not self.has_head(word)]
        if not headless:
            return self._replace(front=len(self.heads))
        topmost = headless[-1]
        return self._replace(stack=self.stack[: self.stack.index(topmost)], front=topmost)

    def oracle(self, gold: Sequence[int]) -> int:
        """An arc is built as soon as it can be. Reduce is taken only when s is in the way of one."""

        def is_gold(head: int, dependent: int) -> bool:
            return dependent != ROOT and gold[dependent - 1] == head

        s = self.stack[-1]
        b = self.front
        if is_gold(s, b) and self.permitted()[RIGHT_ARC]:
            return RIGHT_ARC
        if is_gold(b, s):
            return LEFT_ARC
        if any(is_gold(below, b) or is_gold(b, below) for below in self.stack[:-1]):
            return REDUCE
        return SHIFT

    def tree(self) -> list[int]:
        return list(self.heads[1:])


# ======== Ungreedy Deterministic Dependency Parsers
class Option(NamedTuple):
    """A legal action, as a search sees it."""

    after: Any  # the state that it leads to
    log_prob: float
    builds_arc: bool
    reward: float = 0.0  # not in the paper: Zhou et al.'s future reward, which scores a whole tree


def options(classifier: Callable[[Any], Sequence[float]], state: Any) -> list[Option]:
    """The legal actions of a state of either system. The classifier gives each action's log-probability."""
    if state.is_final:
        return []
    log_prob = classifier(state)
    legal = [action for action, is_legal in enumerate(state.legal()) if is_legal]
    arc_actions = [action for action in legal if state.arc(action) is not None]
    p_arc = max((math.exp(log_prob[action]) for action in arc_actions), default=0.0)
    return [Option(state.after(action, p_arc), log_prob[action], action in arc_actions) for action in legal]


class Hypothesis(NamedTuple):
    """A chain of actions from the initial state."""

    state: Any  # that the chain has reached
    log_prob: float = 0.0  # of the chain: the sum of its actions', by the Markov assumption
    score: float = 0.0  # by which rivals are ranked; no further action can raise it
    ends_phrase: bool = False  # whether its last action built an arc


class ActionSearch(NamedTuple):
    """The three searches. Each takes the initial state, and returns a final one."""

    options: Callable[[Any], list[Option]]  # of a state; a final state has none
    width: int = 1  # of the beam: how many hypotheses are kept
    beta: float = 1.0  # not in the paper: below 1, the latest reward has a share in the score

    def extensions(self, hypothesis: Hypothesis) -> list[Hypothesis]:
        """The chains that are one action longer."""
        longer = []
        for option in self.options(hypothesis.state):
            log_prob = hypothesis.log_prob + option.log_prob
            score = self.beta * log_prob + (1 - self.beta) * option.reward
            longer.append(Hypothesis(option.after, log_prob, score, ends_phrase=option.builds_arc))
        return longer

    def best(self, rivals: list[Hypothesis]) -> list[Hypothesis]:
        """The `width` best, in order. A tie goes to the likelier."""
        ranked = sorted(rivals, key=lambda each: (each.score, each.log_prob), reverse=True)
        return ranked[: self.width]

    def greedy(self, start: Any) -> Any:
        """The baseline takes the most probable action at every step."""
        hypothesis = Hypothesis(start)
        while longer := self.extensions(hypothesis):
            hypothesis = self.best(longer)[0]
        return hypothesis.state

    def pacm(self, start: Any) -> Any:
        """The Parsing Action Chain Model: actions compete, so the beam is cut after every action.

        It stops when the best hypothesis is finished, since no other can then overtake it.
        """
        beam = [Hypothesis(start)]
        while longer := self.extensions(beam[0]):
            for rival in beam[1:]:
                longer += self.extensions(rival) or [rival]  # a finished parse waits
            beam = self.best(longer)
        return beam[0].state

    def papm(self, start: Any) -> Any:
        """The Parsing Action Phrase Model: phrases compete, so rivals have the same number of arcs."""
        beam = [Hypothesis(start)]
        while longer := self.best_phrases(beam):
            beam = longer
        return beam[0].state

    def best_phrases(self, beam: list[Hypothesis]) -> list[Hypothesis]:
        """The best hypotheses that are one phrase longer. A phrase is any number of Shifts and then one arc.

        Arc-eager's phrases also hold Reduces, and so they branch. Only there can the unfinished phrases
        outnumber the beam, and be cut.
        """
        whole: list[Hypothesis] = []
        unfinished = beam
        while unfinished:
            if len(whole) == self.width and unfinished[0].score < whole[-1].score:
                break  # scores only fall, so no unfinished phrase can still get in
            longer = [each for hypothesis in unfinished for each in self.extensions(hypothesis)]
            whole = self.best(whole + [each for each in longer if each.ends_phrase])
            unfinished = self.best([each for each in longer if not each.ends_phrase])
        return whole
