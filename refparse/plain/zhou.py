"""Zhou, Wu, Zhang and Dong, "Transition-based Parsing with Context Enhancement and Future Reward Reranking".

This is the paper's method in its own order, with no batching. `make verify` holds the fast code to it.
Copied alone, it needs only NumPy and autograd, and parses with any model of the `paper` preset:

    heads, labels = parse(load("model"), ["Dogs", "bark"], ["NOUN", "VERB"])

A sentence has n words, numbered from 1, and ROOT is 0. A token is a word or ROOT, so the |x| of
Algorithms 1 and 2 is n+1.
An arc is the pair (head, dependent), and f[head][dependent] is its score.
Vectors are rows, so the paper's H · x is `x @ H` here. Each function lists the weights that it reads, with
their shapes. The paper gives no sizes, so these follow the public code of the authors whom it cites:

    size        what it measures                                the parsers    the scorer
    WORD        a word's trained embedding                      100            100
    PRETRAINED  a word's fixed embedding                        that of the --embeddings file, or 0
    TAG         a tag's embedding                               50             25
    LSTM        a token's vector, and every LSTM's output       100            100
    HIDDEN      the last hidden layer (Eq. 4's N)               100            200
    ACTION      an action's embedding, for LSTM_A               32
    RELATION    an action's embedding, for composition          32
    ACTIONS     the number of actions (Eq. 4's L "labels")      2 + 2 × labels
    K           the number of state abstractors                 1 or 3
    DISTANCE    the embedding of an arc's length                               100
"""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

import autograd.numpy as np

Tensor = Any  # a number or an array, which autograd may be tracing
Network = dict[str, Any]  # one network's weights, vocabulary and settings, by name: see `load_network`
Total = Callable[[list[Tensor]], Tensor]  # how rival scores are combined: `max`, or `log_sum_exp`
Strings = Sequence[str]
Arc = tuple[int, int]
Chart = dict[tuple[int, int], Tensor]  # a score for each span, by its head and its other end
Constraints = tuple[set[Arc], set[Arc]]  # the required arcs RA, and the forbidden arcs FA
Action = tuple[int, str | None]  # a move, and the label of its arc if it builds one

ROOT = 0
NO_HEAD = -1
MOVES = range(4)
SHIFT, REDUCE, LEFT_ARC, RIGHT_ARC = MOVES


# ======== Section 2.1: the arc-eager system
class State(NamedTuple):
    """The paper's Λ = (S, B, A, Σ), without the list of actions A, which only the network reads."""

    stack: tuple[int, ...]  # S, from ROOT at the bottom to its top s
    front: int  # b, the first word of the buffer B
    heads: tuple[int, ...]  # Σ: heads[d] is the head of token d, or NO_HEAD

    @staticmethod
    def initial(n: int) -> "State":
        """Eq. 1's Λ_0 for n words, after its only possible action, which Shifts ROOT."""
        return State(stack=(ROOT,), front=1, heads=(NO_HEAD,) * (n + 1))

    @property
    def buffer(self) -> range:
        """B: the words from b to n."""
        return range(self.front, len(self.heads))

    @property
    def arcs(self) -> set[Arc]:
        """Σ, as a set."""
        return {(head, word) for word, head in enumerate(self.heads) if head != NO_HEAD}

    def heads_with(self, head: int, dependent: int) -> tuple[int, ...]:
        """Σ ∪ {head → dependent}."""
        heads = list(self.heads)
        heads[dependent] = head
        return tuple(heads)

    def after(self, move: int) -> "State":
        """The four transitions that are listed between Eq. 1 and Eq. 2."""
        s = self.stack[-1]
        b = self.front
        if move == LEFT_ARC:
            return State(self.stack[:-1], b, self.heads_with(head=b, dependent=s))
        if move == RIGHT_ARC:
            return State((*self.stack, b), b + 1, self.heads_with(head=s, dependent=b))
        if move == REDUCE:
            return State(self.stack[:-1], b, self.heads)
        return State((*self.stack, b), b + 1, self.heads)  # Shift

    def permits(self, move: int) -> bool:
        """Eq. 2. As printed, its Reduce has ∉ for ∈, and its Left-Arc does not ask for a word b."""
        s = self.stack[-1]
        s_has_head = self.heads[s] != NO_HEAD
        if move == REDUCE:
            return s_has_head
        if not self.buffer:
            return False
        if move == LEFT_ARC:
            return s != ROOT and not s_has_head
        return True  # Right-Arc and Shift

    def is_legal(self, move: int, single_root: bool) -> bool:
        """Not in the paper: Eq. 2, less the moves after which no tree can be finished.

        With `single_root`, a tree gives ROOT exactly one child.
        """
        if not self.permits(move):
            return False
        if move in (SHIFT, RIGHT_ARC) and len(self.buffer) == 1:
            # The move empties the buffer, and after that no word can get a head.
            heads_of_words = self.after(move).heads[1:]
            return NO_HEAD not in heads_of_words
        s = self.stack[-1]
        if move == REDUCE and single_root and self.heads[s] == ROOT:
            # Once ROOT's child is popped, the words in the buffer would need a second child of ROOT.
            return not self.buffer
        return True


# ======== Section 2.1: the layers, which the paper takes from Dyer et al.
def affine(net: Network, name: str, x: Tensor, k: int | None = None) -> Tensor:
    """x @ matrix + bias. Where the network has several copies of the layer, k picks one.

    NAME.matrix    (inputs, outputs)   or   (copies, inputs, outputs)
    NAME.bias      (1, outputs)        or   (copies, 1, outputs)
    """
    matrix = net[f"{name}.matrix"]
    bias = net[f"{name}.bias"]
    if k is None:
        return x @ matrix + bias[0]
    return x @ matrix[k] + bias[k][0]


def relu(x: Tensor) -> Tensor:
    return np.maximum(x, 0)


def sigmoid(x: Tensor) -> Tensor:
    """1 / (1 + exp(-x)), in a form that cannot overflow."""
    return (1 + np.tanh(x / 2)) / 2


def log_sum_exp(terms: list[Tensor]) -> Tensor:
    """log Σ exp(term). The largest term is taken out first, so that no exp can overflow."""
    largest = max(terms)
    if largest == -math.inf:
        return largest
    # A term of -∞ adds nothing, and is left out because its gradient would be NaN.
    # `math.e **` is exp. Unlike np.exp, it is quick on Python's own floats, and autograd can still trace it.
    shares = [math.e ** (term - largest) for term in terms if term > -math.inf]
    return largest + np.log(sum(shares))


class LSTMState(NamedTuple):
    h: Tensor  # (LSTM,) the output
    c: Tensor  # (LSTM,) the memory cell


def lstm_start(net: Network, layer: str) -> LSTMState:
    """The state of an LSTM layer before its first input: all zeros."""
    size = net[f"{layer}.recurrent"].shape[1]
    return LSTMState(h=np.zeros(size), c=np.zeros(size))


def lstm_step(net: Network, layer: str, k: int, before: LSTMState, x: Tensor) -> LSTMState:
    """Copy k of an LSTM layer reads the input x.

    LAYER.matrix       (copies, inputs, 4 × LSTM)
    LAYER.bias         (copies, 1, 4 × LSTM)
    LAYER.recurrent    (copies, LSTM, 4 × LSTM)
    """
    z = affine(net, layer, x, k) + before.h @ net[f"{layer}.recurrent"][k]  # (4 × LSTM,)
    z_input, z_forget, z_output, z_candidate = np.split(z, 4)
    input_gate = sigmoid(z_input)
    forget_gate = sigmoid(z_forget)
    output_gate = sigmoid(z_output)
    candidate = np.tanh(z_candidate)
    c = forget_gate * before.c + input_gate * candidate
    h = output_gate * np.tanh(c)
    return LSTMState(h, c)


def lstm(net: Network, layer: str, k: int, xs: Sequence[Tensor]) -> list[Tensor]:
    """Copy k of an LSTM layer reads the inputs in order. Returns its output h after each."""
    state = lstm_start(net, layer)
    outputs = []
    for x in xs:
        state = lstm_step(net, layer, k, state, x)
        outputs.append(state.h)
    return outputs


class StackLSTM:
    """An LSTM over the items of a stack, from the bottom to the top.

    It remembers its state at every height. A push takes one step from the state at the top, and a pop
    returns to the state below. With several layers, each layer reads the output of the one before.
    """

    def __init__(self, net: Network, layers: Strings, k: int) -> None:
        self.net = net
        self.layers = layers
        self.k = k
        self.items: list[Tensor] = []
        self.states = [[lstm_start(net, layer) for layer in layers]]  # indexed [height][layer]

    def push(self, item: Tensor) -> None:
        states_above = []
        x = item
        for layer, below in zip(self.layers, self.states[-1]):
            above = lstm_step(self.net, layer, self.k, below, x)
            states_above.append(above)
            x = above.h
        self.items.append(item)
        self.states.append(states_above)

    def pop(self) -> Tensor:
        self.states.pop()
        return self.items.pop()

    def top(self) -> Tensor:
        """The item that was pushed last."""
        return self.items[-1]

    def layer_outputs(self) -> list[Tensor]:
        """Each layer's h, at the top of the stack."""
        return [state.h for state in self.states[-1]]

    def output(self) -> Tensor:
        """The last layer's h, which sums up the whole stack. (LSTM,)"""
        return self.layer_outputs()[-1]


# ======== Section 2.1: the state abstractor
def guarded_stack_lstm(net: Network, name: str, k: int) -> StackLSTM:
    """A stack LSTM of two layers. A learned guard lies at its bottom, so an empty stack has an output too.

    An item has the size LSTM in the stack and in the buffer, and ACTION in the history.

    NAME.0        an LSTM layer in K copies, whose input is an item
    NAME.1        an LSTM layer in K copies, whose input has the size LSTM
    NAME.guard    (K, 1, the size of an item)
    """
    stack_lstm = StackLSTM(net, [f"{name}.0", f"{name}.1"], k)
    stack_lstm.push(net[f"{name}.guard"][k][0])
    return stack_lstm


class StateAbstractor:
    """Figure 1: three stack LSTMs follow the parser's stack, buffer and actions. This is the k-th of K.

    An item of the stack or the buffer is a vector (LSTM,) that stands for a token and its children so far.
    """

    def __init__(self, net: Network, k: int, tokens: Sequence[Tensor]) -> None:
        self.net = net
        self.k = k
        self.S = guarded_stack_lstm(net, "stack", k)  # LSTM_S
        self.B = guarded_stack_lstm(net, "buffer", k)  # LSTM_B
        self.A = guarded_stack_lstm(net, "history", k)  # LSTM_A
        for token in reversed(tokens):  # so that the buffer's front is on top
            self.B.push(token)
        self.S.push(self.B.pop())  # the first Shift, of ROOT

    def embedding(self) -> Tensor:
        """The 𝒮 of Eq. 4 and 6, which describes the parser's state. (HIDDEN,)

        state.matrix    (K, 3 × LSTM, HIDDEN)
        state.bias      (K, 1, HIDDEN)
        """
        outputs = np.concatenate([self.S.output(), self.B.output(), self.A.output()])
        return relu(affine(self.net, "state", outputs, self.k))

    def compose(self, head: Tensor, dependent: Tensor, action_number: int) -> Tensor:
        """The head's new vector, once this action has given it the dependent. (LSTM,)

        relations             (K, ACTIONS, RELATION)
        composition.matrix    (K, 2 × LSTM + RELATION, LSTM)
        composition.bias      (K, 1, LSTM)
        """
        relation = self.net["relations"][self.k][action_number]
        joined = np.concatenate([head, dependent, relation])
        return np.tanh(affine(self.net, "composition", joined, self.k))

    def apply(self, move: int, action_number: int) -> None:
        """Does to the vectors what `State.after` does to the tokens.

        actions    (K, ACTIONS, ACTION)
        """
        self.A.push(self.net["actions"][self.k][action_number])
        if move == LEFT_ARC:
            s = self.S.pop()
            b = self.B.pop()
            self.B.push(self.compose(b, s, action_number))
        elif move == RIGHT_ARC:
            s = self.S.pop()
            b = self.B.pop()
            # Arc-eager attaches b before b's right children, so those never reach the vector of s.
            self.S.push(self.compose(s, b, action_number))
            self.S.push(b)
        elif move == REDUCE:
            self.S.pop()
        else:  # Shift
            self.S.push(self.B.pop())


# ======== Section 2.1: a token's vector
# Every embedding table has a row for what is unknown, a row for ROOT, and then a row for each known item.
UNKNOWN_ROW = 0
ROOT_ROW = 1
FIRST_KNOWN_ROW = 2


def row_of(item: str, known: list[str]) -> int:
    if item not in known:
        return UNKNOWN_ROW
    return FIRST_KNOWN_ROW + known.index(item)


def word_row(net: Network, word: str) -> int:
    """Not in the paper: the trained embeddings ignore case, and read every digit as 0."""
    return row_of(re.sub(r"\d", "0", word.lower()), net["known words"])


def pretrained_row(net: Network, word: str) -> int:
    """The row of the word as it is written or, failing that, of the word in lower case."""
    known = net["known pretrained"]
    return row_of(word if word in known else word.lower(), known)


def embeddings(net: Network, words: Strings, tags: Strings) -> list[Tensor]:
    """Eq. 3's [E_w(x_i); E_p(p_i)] for each token. Section 4.1's pretrained vector is part of E_w.

    words      (2 + known words, WORD)
    vectors    (2 + known pretrained, PRETRAINED), which training leaves as they are
    tags       (2 + known tags, TAG)
    """
    words = [unicodedata.normalize("NFC", word) for word in words]  # an é may be one character or two
    word_rows = [ROOT_ROW] + [word_row(net, word) for word in words]
    pretrained_rows = [ROOT_ROW] + [pretrained_row(net, word) for word in words]
    tag_rows = [ROOT_ROW] + [row_of(tag, net["known tags"]) for tag in tags]

    trained = net["words"][word_rows]  # (n + 1, WORD)
    pretrained = net["vectors"][pretrained_rows]  # (n + 1, PRETRAINED)
    of_tags = net["tags"][tag_rows]  # (n + 1, TAG)
    return [np.concatenate(parts) for parts in zip(trained, pretrained, of_tags, strict=True)]


def em_build(net: Network, words: Strings, tags: Strings) -> list[Tensor]:
    """Eq. 3: a vector (LSTM,) for each token.

    token.matrix    (WORD + PRETRAINED + TAG, LSTM), the paper's H
    token.bias      (1, LSTM), the paper's b_h
    """
    return [relu(affine(net, "token", embedding)) for embedding in embeddings(net, words, tags)]


# ======== Section 2.1: the graph-based parser's network, which the paper takes from Wang and Chang
def blstm_layer(net: Network, layer: str, xs: Sequence[Tensor]) -> list[Tensor]:
    """A bidirectional LSTM layer. Each token gets [forward output; backward output]. (2 × LSTM,)

    LAYER    an LSTM layer in two copies: copy 0 reads from left to right, and copy 1 from right to left
    """
    forward = lstm(net, layer, 0, xs)
    backward = lstm(net, layer, 1, xs[::-1])[::-1]
    return [np.concatenate(both) for both in zip(forward, backward)]


def token_features(net: Network, words: Strings, tags: Strings) -> list[Tensor]:
    """v[i] describes token i in its sentence. It is the sum of the BLSTM's two directions. (LSTM,)

    blstm.0    a bidirectional layer, whose input has the size LSTM
    blstm.1    a bidirectional layer, whose input has the size 2 × LSTM
    """
    tokens = em_build(net, words, tags)
    first_layer = blstm_layer(net, "blstm.0", tokens)
    second_layer = blstm_layer(net, "blstm.1", first_layer)
    v = []
    for both in second_layer:
        forward, backward = np.split(both, 2)
        v.append(forward + backward)
    return v


def segments(net: Network, v: Sequence[Tensor]) -> list[Tensor]:
    """g[i] describes the tokens from 0 to i, so g[j] - g[i] describes those from i + 1 to j. (LSTM,)

    segment    an LSTM layer in one copy, whose input has the size LSTM
    """
    return lstm(net, "segment", 0, v)


def arc_score(net: Network, v: Sequence[Tensor], g: Sequence[Tensor], head: int, dependent: int) -> Tensor:
    """f(x, head, dependent), from the arc's two ends, its length, and the three segments that it cuts x into.

    The arc's left end is `lo`, and its right end is `hi`. The weights whose first size is 2 have a copy for
    arcs that point right, and a copy for arcs that point left.

    empty_prefix, empty_suffix    (1, LSTM), which stand for a segment with no tokens
    distances                     (41, DISTANCE), whose last row serves all longer arcs too
    from_distance.matrix          (2, DISTANCE, HIDDEN)
    from_distance.bias            (2, 1, HIDDEN)
    from_lo, from_hi              (2, 2 × LSTM, HIDDEN)
    from_middle                   (2, LSTM, HIDDEN)
    output                        (2, HIDDEN)
    """
    n = len(v) - 1
    lo = min(head, dependent)
    hi = max(head, dependent)
    direction = 1 if head > dependent else 0

    prefix = g[lo - 1] if lo > 0 else net["empty_prefix"][0]  # the tokens before lo
    middle = g[hi] - g[lo]  # the tokens after lo, up to hi
    suffix = g[n] - g[hi] if hi < n else net["empty_suffix"][0]  # the tokens after hi
    longest = len(net["distances"]) - 1
    distance = net["distances"][min(hi - lo, longest)]

    z = affine(net, "from_distance", distance, direction)  # (HIDDEN,)
    z = z + np.concatenate([v[lo], prefix]) @ net["from_lo"][direction]
    z = z + middle @ net["from_middle"][direction]
    z = z + np.concatenate([v[hi], suffix]) @ net["from_hi"][direction]
    hidden = np.tanh(z**3 + z)  # Wang and Chang's "tanh-cube"
    return hidden @ net["output"][direction]


def arc_scores(net: Network, words: Strings, tags: Strings) -> list[list[Tensor]]:
    """f[head][dependent], for every pair of tokens. No tree uses the diagonal or column 0."""
    v = token_features(net, words, tags)
    g = segments(net, v)
    tokens = range(len(v))
    return [[arc_score(net, v, g, head, dependent) for dependent in tokens] for head in tokens]


# ======== Section 2.1: Eisner's algorithm
def eisner(f: Tensor, single_root: bool, total: Total = max) -> tuple[Chart, Chart]:
    """Algorithm 1, which returns its two charts. C[ROOT, n] is the score of the best tree.

    C[h, e] is the best score of a complete span: the head h, with all its descendants on one side, up to e.
    I[h, d] is the best score of an incomplete span: the arc h → d, with the tokens between its ends.
    With `log_sum_exp` as the total, each entry is log Σ exp(score) over such spans, not the best score.

    As printed, "complete" and "incomplete" are swapped, i starts at 1, and line 10 has C[i, j] for C[j, i].
    The swap also makes the paper's back-trace start from I, where it must start from C.
    """
    n = len(f) - 1
    C: Chart = {(i, i): 0 for i in range(n + 1)}  # line 1
    I: Chart = {}
    for w in range(1, n + 1):  # the span's width
        for i in range(n + 1 - w):
            j = i + w
            between = total([C[i, r] + C[j, r + 1] for r in range(i, j)])
            I[i, j] = between + f[i][j]  # line 5
            I[j, i] = between + f[j][i]  # line 7
            C[i, j] = total([I[i, r] + C[r, j] for r in range(i + 1, j + 1)])  # line 9
            C[j, i] = total([I[j, r] + C[r, i] for r in range(i, j)])  # line 10
            if single_root and i == ROOT and j < n:
                # Not in the paper. A second child of ROOT would be added to this span, so it is ruled out.
                C[i, j] = -math.inf
    return C, I


def farthest_child(C: Chart, I: Chart, head: int, end: int) -> int:
    """The r that wins line 9 or line 10 of Algorithm 1, for the complete span from `head` to `end`."""
    candidates = range(head + 1, end + 1) if head < end else range(end, head)
    return max(candidates, key=lambda r: I[head, r] + C[r, end])


def best_split(C: Chart, i: int, j: int) -> int:
    """Bp of lines 6 and 8. Under an arc between i and j, tokens up to r go with i, and the rest with j."""
    return max(range(i, j), key=lambda r: C[i, r] + C[j, r + 1])


def best_tree(f: Tensor, single_root: bool) -> list[int]:
    """The back-trace, which gives each word's head. It finds each best split again, and stores no Bp."""
    C, I = eisner(f, single_root)
    n = len(f) - 1
    heads = [NO_HEAD] * (n + 1)
    complete_spans = [(ROOT, n)]  # those that are still to be taken apart
    while complete_spans:
        head, end = complete_spans.pop()
        if head == end:
            continue
        # C[head, end] = I[head, child] + C[child, end]
        child = farthest_child(C, I, head, end)
        heads[child] = head
        complete_spans.append((child, end))
        # I[head, child] = C[i, r] + C[j, r + 1] + f[head][child]
        i = min(head, child)
        j = max(head, child)
        r = best_split(C, i, j)
        complete_spans.append((i, r))
        complete_spans.append((j, r + 1))
    return heads[1:]


# ======== Section 2.2: context enhancement
def context_embeddings(net: Network, words: Strings, tags: Strings) -> list[list[Tensor]]:
    """Eq. 7, indexed [k][token]: the token's own vector, that of the token before it, and their sum."""
    own = em_build(net, words, tags)
    previous = [own[ROOT], *own[:-1]]  # the paper does not say what precedes ROOT; here ROOT itself does
    both = [a + b for a, b in zip(own, previous)]
    return [own, previous, both]


class TransitionParser:
    """Figure 3: K state abstractors follow one state. K is 3 with context enhancement, and 1 without.

    None of Eq. 7's functions reads the figure's Tree_in, so no baseline's tree is needed.
    """

    def __init__(self, net: Network, words: Strings, tags: Strings) -> None:
        self.net = net
        self.state = State.initial(len(words))
        K = len(net["state.matrix"])
        tokens = context_embeddings(net, words, tags)
        self.abstractors = [StateAbstractor(net, k, tokens[k]) for k in range(K)]

    @cached_property
    def actions(self) -> list[Action]:
        """Every action. Its place in this list is its number in the network's weights."""
        labels = sorted(set(self.net["known root_labels"]) | set(self.net["known word_labels"]))
        left_arcs = [(LEFT_ARC, label) for label in labels]
        right_arcs = [(RIGHT_ARC, label) for label in labels]
        return [(SHIFT, None), (REDUCE, None), *left_arcs, *right_arcs]

    def is_legal(self, move: int, label: str | None) -> bool:
        """Not in the paper: an arc from ROOT takes only labels that ROOT's arcs had in training, and an arc
        from a word only labels that words' arcs had."""
        if not self.state.is_legal(move, self.net["single_root"]):
            return False
        if label is None:
            return True
        if self.state.stack[-1] == ROOT:  # so the move is Right-Arc, since ROOT takes no head
            return label in self.net["known root_labels"]
        return label in self.net["known word_labels"]

    def logits(self) -> Tensor:
        """Eq. 6 before its softmax: a number for each action. (ACTIONS,)

        output.matrix    (K × HIDDEN, ACTIONS), Eq. 6's ℳ̃
        output.bias      (1, ACTIONS), Eq. 6's ℬ̃
        """
        state_embeddings = [abstractor.embedding() for abstractor in self.abstractors]
        return affine(self.net, "output", np.concatenate(state_embeddings))

    def log_prob(self) -> dict[Action, Tensor]:
        """The logarithm of Eq. 6's softmax, taken over the legal actions. With K = 1 it is Eq. 4's."""
        legal = {
            action: logit for action, logit in zip(self.actions, self.logits()) if self.is_legal(*action)
        }
        log_z = log_sum_exp(list(legal.values()))
        return {action: logit - log_z for action, logit in legal.items()}

    def apply(self, move: int, label: str | None) -> None:
        """Takes an action, in the state and in every abstractor."""
        self.state = self.state.after(move)
        action_number = self.actions.index((move, label))
        for abstractor in self.abstractors:
            abstractor.apply(move, action_number)


# ======== Section 3.1: the constraints of the actions
# `make verify` refutes both of the printed forms. The parser uses `corrected_theorem`, which adds to the
# sets of `printed_theorem`.
def printed_eq8(state: State, move: int) -> Constraints:
    """Eq. 8 as printed: the arcs that are required, and forbidden, after a move.

    Shift forbids every head that b could get, and yet allows b → t for a word t under it on the stack.
    Reduce has t → s for s → t. And the arcs that earlier moves forbade are forgotten.
    """
    S = set(state.stack)
    B = set(state.buffer)
    s = state.stack[-1]
    b = state.front
    if move == LEFT_ARC:
        by_the_move = {(t, s) for t in B - {b}} | {(s, t) for t in B}
    elif move == RIGHT_ARC:
        by_the_move = {(t, b) for t in (B | S) - {s}} | {(b, t) for t in S}
    elif move == REDUCE:
        by_the_move = {(t, s) for t in B}
    else:  # Shift
        by_the_move = {(t, b) for t in B | S}
    required = state.after(move).arcs
    forbidden = by_the_move | e_lambda(S, required)
    return required, forbidden


def e_lambda(S: Iterable[int], required: set[Arc]) -> set[Arc]:
    """Eq. 9: no new arc joins two items of the stack, and no built arc is reversed. Eq. 10 has ∩ for ∪."""
    within_the_stack = set(permutations(S, 2))
    reversed_arcs = {(dependent, head) for head, dependent in required}  # Rev(ra)
    return (within_the_stack | reversed_arcs) - required


def printed_theorem(state: State) -> Constraints:
    """Theorem 1 as printed: the trees that a state can reach are those with every required arc and no
    forbidden one.

    It is false. After Right-Arc and Reduce on two words it admits the arc 1 → 2, but word 1 is popped.
    """
    required = state.arcs
    forbidden = e_lambda(state.stack, required)
    return required, forbidden


def corrected_theorem(state: State) -> Constraints:
    """Theorem 1, made true: the trees that a state can reach are exactly the projective trees with every
    required arc and no forbidden one, where every new arc at a popped word is forbidden too.

    The paper's proof sets the popped words aside, but its statement does not.
    """
    required, forbidden = printed_theorem(state)
    tokens = range(len(state.heads))
    popped = set(tokens) - set(state.stack) - set(state.buffer)
    at_popped_words = {(h, d) for h, d in permutations(tokens, 2) if h in popped or d in popped}
    return required, forbidden | (at_popped_words - required)


# ======== Section 3.2: the global scorer
def f_pen(required: set[Arc], forbidden: set[Arc], h: int, d: int) -> float:
    """Eq. 11: the penalty of the incomplete span that holds h → d. That of a complete span is always 0."""
    is_forbidden = (h, d) in forbidden
    needs_another_head = any(dependent == d and head != h for head, dependent in required)
    if is_forbidden or needs_another_head:
        return -math.inf
    return 0


def constraint_prob(
    required: set[Arc], forbidden: set[Arc], f: Tensor, single_root: bool, total: Total = max
) -> Tensor:
    """Algorithm 2: the score of the best tree that meets the constraints, or -∞ if there is none.

    The paper adds an arc's penalty wherever its span is used. A penalty is 0 or -∞, so it is the same to add
    it once, to the arc's score, and then run Algorithm 1.
    """
    n = len(f) - 1
    tokens = range(n + 1)
    penalised = [[f[h][d] + f_pen(required, forbidden, h, d) for d in tokens] for h in tokens]
    C, _ = eisner(penalised, single_root, total)
    return C[ROOT, n]


def future_rewards(state: State, f: Tensor, single_root: bool, total: Total = max) -> dict[int, Tensor]:
    """P_constraints, lines 4 to 7 of Algorithm 3: the score of the best tree left after each legal move."""
    rewards = {}
    for move in MOVES:
        if state.is_legal(move, single_root):
            required, forbidden = corrected_theorem(state.after(move))
            rewards[move] = constraint_prob(required, forbidden, f, single_root, total)
    return rewards


# ======== Section 3.3: the transition parser with the global scorer
def predict(log_prob: dict[Action, float], rewards: dict[int, float], beta: float, reading: str) -> Action:
    """Eq. 12: the action with the largest β · Prob + (1 - β) · P_constraints.

    That adds a probability to a tree's score, and leaves their scales open. So there are four readings,
    of which only the first is in the paper:

    reading    Prob is            P_constraints is
    raw        the probability    the reward: this is Eq. 12 as printed
    softmax    the probability    the softmax of the legal moves' rewards
    log        its logarithm      the reward
    log-sum    its logarithm      the reward, which `reward_total` takes over all the trees that are left
    """
    if reading not in ("raw", "softmax", "log", "log-sum"):
        raise ValueError(f"Eq. 12 has no reading called {reading!r}")

    def mixture(action: Action) -> float:
        move, _ = action
        prob = log_prob[action]
        if reading in ("raw", "softmax"):
            prob = math.exp(prob)
        reward = rewards[move]  # the scorer has no labels, so all of a move's actions share it
        if reading == "softmax":
            reward = math.exp(reward - log_sum_exp(list(rewards.values())))
        return beta * prob + (1 - beta) * reward

    return max(log_prob, key=lambda action: (mixture(action), log_prob[action]))  # a tie goes to the likelier


def reward_total(beta: float, reading: str) -> Total:
    """A reward is the best tree's score, except that `log-sum` takes log Σ exp(score) over the trees left.

    At β = 0 the paper promises the scorer's best tree, and only `max` is sure to find that.
    """
    if reading == "log-sum" and beta > 0:
        return log_sum_exp
    return max


def rerank(parser: TransitionParser, f: Tensor, beta: float, reading: str) -> tuple[list[int], list[str]]:
    """Algorithm 3 from line 2, which gives each word's head and label.

    For a parser with no global scorer, f is None and β is 1: that is the greedy Eq. 4 and Eq. 5.
    """
    single_root = parser.net["single_root"]
    total = reward_total(beta, reading)
    labels = {}  # by the arc's dependent
    while parser.state.buffer:  # once it is empty, every arc is built and only Reduce is left
        state = parser.state
        log_prob = parser.log_prob()  # line 3
        if f is None:
            rewards = dict.fromkeys(MOVES, 0.0)
        else:
            rewards = future_rewards(state, f, single_root, total)  # lines 4 to 7
        move, label = predict(log_prob, rewards, beta, reading)  # line 8
        parser.apply(move, label)  # line 9
        if label is not None:
            dependent = state.stack[-1] if move == LEFT_ARC else state.front
            labels[dependent] = label
    heads = list(parser.state.heads[1:])
    return heads, [labels[word] for word in sorted(labels)]


# ======== Training, which section 2.1 only names: a CRF for the scorer, and a dynamic oracle for the parser
# Apart from dropout, the gradient that `refparse train` follows is autograd.grad of these two losses.
def scorer_loss(net: Network, words: Strings, tags: Strings, gold: set[Arc]) -> Tensor:
    """The CRF's loss, -log P(a tree that has the gold arcs), where P(tree) = exp(its score) / Z.

    `gold` may hold only some words' arcs, and then many trees have them. If it holds a whole tree, `log_gold`
    is just that tree's score. Some projective tree must have them all. So where gold arcs cross, training
    first puts in their place the projective tree that keeps the most of them.
    """
    f = arc_scores(net, words, tags)
    single_root = net["single_root"]
    log_z = constraint_prob(set(), set(), f, single_root, log_sum_exp)  # over all trees
    log_gold = constraint_prob(gold, set(), f, single_root, log_sum_exp)  # over those with the gold arcs
    return log_z - log_gold


def dynamic_oracle(parser: TransitionParser, gold: dict[Arc, str]) -> list[Action]:
    """The legal actions that lose the fewest gold arcs. `gold` gives each gold arc's label.

    If a gold arc scores 1 and any other 0, a move's future reward is the most gold arcs that it can end with.
    """
    state = parser.state
    tokens = range(len(state.heads))
    f = [[1 if (h, d) in gold else 0 for d in tokens] for h in tokens]
    rewards = future_rewards(state, f, parser.net["single_root"])
    best_moves = [move for move in rewards if rewards[move] == max(rewards.values())]

    s = state.stack[-1]
    b = state.front
    gold_labels = {LEFT_ARC: gold.get((b, s)), RIGHT_ARC: gold.get((s, b))}  # None where the arc is not gold
    best_actions = []
    for move in best_moves:
        actions = [action for action in parser.actions if action[0] == move and parser.is_legal(*action)]
        # For Shift and Reduce this is (move, None), which is their one action. An arc's move has a label.
        with_gold_label = (move, gold_labels.get(move))
        if with_gold_label in actions:
            best_actions.append(with_gold_label)
        else:  # the arc or its label will be wrong in any case, so any label will do
            best_actions.extend(actions)
    return best_actions


def parser_loss(parser: TransitionParser, gold: dict[Arc, str], followed: Iterable[Action]) -> Tensor:
    """The sum of -log P(one of the oracle's actions) over the steps of a run.

    The run may follow any legal actions, since training also follows the parser's own mistakes.
    """
    loss = 0
    for move, label in followed:
        log_prob = parser.log_prob()
        log_prob_of_oracle = log_sum_exp([log_prob[action] for action in dynamic_oracle(parser, gold)])
        loss = loss - log_prob_of_oracle
        parser.apply(move, label)
    return loss


# ======== Section 4: the scorer and Table 1's four parsers, from a model that `refparse train` made
def load_arrays(path: Path) -> dict[str, Tensor]:
    """The arrays of an .npz file, in float64.

    A model that was packed to save space stores whole numbers under NAME, and their unit under NAME/step.
    """
    with np.load(path) as stored:
        return {name: stored[name].astype(float) * stored.get(f"{name}/step", 1) for name in stored}


def load_network(directory: Path, entry: dict[str, Any], vocabulary: dict[str, Any]) -> Network:
    """All that the functions above read from a `net`. `entry` is the network's part of model.json."""
    net = entry | entry["settings"]  # among which is `single_root`
    for name in ("words", "tags", "pretrained", "root_labels", "word_labels"):
        net[f"known {name}"] = vocabulary[name]
    net |= load_arrays(directory / entry["file"])  # the trained weights
    net |= load_arrays(directory / vocabulary["vectors"])  # the pretrained embeddings
    return net


def load(directory: str | Path) -> dict[str, Any]:
    """A model directory's model.json, with each of its `networks` ready to run. These keys are used:

    system        the one that `parse` runs
    networks      by name (scorer, base, ch): its `settings`, and the `file` of its weights
    vocabulary    the lists of words, tags and labels, and the file of the pretrained `vectors`
    mixings       by system: the `beta` and the `reading` of Eq. 12
    """
    directory = Path(directory)
    model = json.loads((directory / "model.json").read_bytes())
    if model["preset"] != "paper":
        raise ValueError(f"{directory}: was trained with --preset {model['preset']}, not paper")
    for name, entry in model["networks"].items():
        model["networks"][name] = load_network(directory, entry, model["vocabulary"])
    return model


def parse(model: dict[str, Any], words: Strings, tags: Strings) -> tuple[list[int], list[str]]:
    """Each word's head and label, by the model's `system`.

    That is `scorer` (the paper's P_Scorer), or a column of Table 1: `base`, `ch`, `base-global`, `ch-global`.
    """
    system = model["system"]
    networks = model["networks"]
    if system == "scorer":
        scorer = networks["scorer"]
        heads = best_tree(arc_scores(scorer, words, tags), scorer["single_root"])
        root_label = scorer["known root_labels"][0]  # the commonest comes first
        return heads, [root_label if head == ROOT else "dep" for head in heads]  # it predicts no labels

    parser = TransitionParser(networks[system.removesuffix("-global")], words, tags)
    if not system.endswith("-global"):
        return rerank(parser, None, beta=1, reading="raw")
    f = arc_scores(networks["scorer"], words, tags)  # line 1 of Algorithm 3
    mixing = model["mixings"][system]  # as the development data chose it
    return rerank(parser, f, mixing["beta"], mixing["reading"])
