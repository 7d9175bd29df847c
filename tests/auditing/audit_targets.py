"""Decoders and oracles as others might write them, to be audited. `bug` plants one fault."""

import itertools
from functools import cache, partial

import numpy as np

import refparse
from refparse.corpus.trees import word_on_cycle

ACTIONS = ("shift", "reduce", "left-arc", "right-arc")


def cast(values, dtype):
    if dtype != "bfloat16":
        return np.asarray(values).astype(dtype)
    bits = np.array(values, np.float32).view(np.uint32)
    return ((bits + np.uint32(0x7FFF) + (bits >> 16 & 1)) & np.uint32(0xFFFF0000)).view(np.float32)


def charts(scores, total, bug=None, dtype=float, zero=-np.inf, multi_root=False):
    """Eisner's complete and incomplete spans, both indexed [head, other end]. Each step is rounded."""
    r_, nodes = partial(cast, dtype=dtype), len(scores)
    f, (complete, arc) = r_(scores), r_(np.full((2, nodes, nodes), zero))
    np.fill_diagonal(complete, 0)
    for width in range(1, nodes):
        i = np.arange(nodes - width)[:, None]
        j, r = i + width, i + np.arange(width)
        terms = r_(complete[i, r] + complete[j, r + 1])
        if not multi_root:
            terms[0, 1:] = zero
        between = r_(total(terms))
        arc[i, j], arc[j, i] = r_(between + f[i, j]), r_(between + f[j, i])
        if bug == "no long left arcs" and width > 8:
            arc[j, i] = zero
        complete[i, j] = r_(total(r_(arc[i, r + 1] + complete[r + 1, j])))
        complete[j, i] = r_(total(r_(complete[r, i] + arc[j, r])))
    return complete, arc


def maximum(terms):
    return terms.max(axis=1, keepdims=True)


def log_sum(terms):
    return np.logaddexp.reduce(terms, axis=1, keepdims=True)


def eisner(scores, pick=np.argmax, total=maximum, multi_root=False, **options):
    return backtrack(*charts(scores, total, multi_root=multi_root, **options), pick, multi_root)


def backtrack(complete, arc, pick, multi_root=False):
    heads, spans = [0] * len(arc), [(0, len(arc) - 1)]
    while spans:
        head, end = spans.pop()
        if head != end:
            words = np.arange(head + 1, end + 1) if head < end else np.arange(end, head)
            word = int(words[pick(arc[head, words] + complete[words, end])])
            heads[word] = head
            i, j = sorted((head, word))
            r = np.arange(i, j if i or multi_root else 1)
            split = int(r[pick(complete[i, r] + complete[j, r + 1])])
            spans += [(word, end), (i, split), (j, split + 1)]
    return heads[1:]


def inside_outside(scores, dtype=float):
    """Marginals as exp(inside + outside - log Z), the form that loses most to rounding."""
    r_, nodes = partial(cast, dtype=dtype), len(scores)
    f, (complete, arc) = r_(scores), charts(scores, log_sum, dtype=dtype)
    around_complete, around_arc = r_(np.full((2, nodes, nodes), -np.inf))
    around_complete[0, -1] = 0

    def add(table, cells, outside, sibling):
        table[cells] = r_(np.logaddexp(table[cells], r_(outside + sibling)))

    for width in range(nodes - 1, 0, -1):
        i = np.arange(nodes - width)[:, None]
        j, r = i + width, i + np.arange(width)
        add(around_arc, (i, r + 1), around_complete[i, j], complete[r + 1, j])
        add(around_complete, (r + 1, j), around_complete[i, j], arc[i, r + 1])
        add(around_arc, (j, r), around_complete[j, i], complete[r, i])
        add(around_complete, (r, i), around_complete[j, i], arc[j, r])
        between = r_(np.logaddexp(r_(around_arc[i, j] + f[i, j]), r_(around_arc[j, i] + f[j, i])))
        between = np.where((i == 0) & (r > 0), -np.inf, between)
        add(around_complete, (i, r), between, complete[j, r + 1])
        add(around_complete, (j, r + 1), between, complete[i, r])
    return r_(np.exp(r_(r_(arc + around_arc) - complete[0, -1])))


def entropy(scores, dtype=float):
    p = inside_outside(scores, dtype)
    is_used = (p > 0) & ~np.eye(len(p), dtype=bool)
    return cast(inside(scores, dtype=dtype) - cast(p[is_used] * scores[is_used], dtype).sum(), dtype)


def constrained(scores, required, forbidden, by=np.inf, **options):
    scores = scores.copy()
    for head, word in required:
        scores[np.arange(len(scores)) != head, word] -= by
    for arc in forbidden:
        scores[arc] -= by
    return eisner(scores, **options)


def k_best(scores, k, dtype=float):
    """Eisner's recurrence on lists of the k best (score, arcs)."""

    def best(pairs, score=0.0, arcs=()):
        sums = [(a + b, x, y) for first, second in pairs for a, x in first for b, y in second]
        totals = cast(cast([each[0] for each in sums], dtype) + cast(score, dtype), dtype).astype(float)
        order = np.argsort(-totals, kind="stable")[:k]
        return [(totals[at], sums[at][1] + sums[at][2] + arcs) for at in order if totals[at] > -np.inf]

    n = len(scores) - 1
    complete, arc = {(i, i): [(0.0, ())] for i in range(n + 1)}, {}
    for i, j in ((i, i + width) for width in range(1, n + 1) for i in range(n + 1 - width)):
        between = [(complete[i, r], complete[j, r + 1]) for r in range(i, j if i else 1)]
        arc[i, j], arc[j, i] = best(between, scores[i, j], ((j, i),)), best(between, scores[j, i], ((i, j),))
        complete[i, j] = best((arc[i, r], complete[r, j]) for r in range(i + 1, j + 1))
        complete[j, i] = best((complete[r, i], arc[j, r]) for r in range(i, j))
    return [[head for _, head in sorted(arcs)] for _, arcs in complete[0, n]]


def sample(scores, count, seed, dtype=float):
    rng, chart = np.random.default_rng(seed), charts(scores, log_sum, dtype=dtype)
    if len(scores) <= 4:  # many draws from few trees
        trees = k_best(scores, 99)
        totals = cast(cast(scores[trees, range(1, len(scores))], dtype).sum(axis=1), dtype).astype(float)
        return np.array(trees)[(totals - totals.max() + rng.gumbel(size=(count, len(trees)))).argmax(axis=1)]

    def pick(terms):
        return 0 if len(terms) == 1 else (terms - terms.max() + rng.gumbel(size=len(terms))).argmax()

    return [backtrack(*chart, pick) for _ in range(count)]


def on_padded(decode, seen=lambda lengths, row: lengths[row]):
    """`decode` takes a list of matrices; `seen` is the number of words that it gets of each row."""

    def target(scores, lengths):
        answers = decode(
            [each[: seen(lengths, row) + 1, : seen(lengths, row) + 1] for row, each in enumerate(scores)]
        )
        answers = [np.array(getattr(each, "heads", each)) for each in answers]
        return np.array(
            [
                np.pad(each, (0, scores.shape[1] + each.ndim - 2 - len(each)), constant_values=-7)
                if each.ndim
                else each
                for each in answers
            ]
        )

    return target


def last_best(terms):
    return len(terms) - 1 - terms[::-1].argmax()


def any_best(terms, rng=np.random.default_rng(0)):  # noqa: B008
    return rng.choice(np.flatnonzero(terms == terms.max()))


def inside(scores, total=log_sum, **options):
    return charts(scores, total, **options)[0][0, -1]


def determinant(scores, dtype=float, smoothing=0.0):
    """Single-rooted non-projective log Z and marginals, by the usual library calls."""
    masked = np.where(np.eye(len(scores)), -np.inf, scores)[:, 1:].astype(dtype)
    shift = masked.max(axis=0)
    weights = np.exp(masked - shift) + dtype(smoothing)
    laplacian = np.diag(weights[1:].sum(axis=0)) - weights[1:]
    laplacian[0] = weights[0]
    inverse, later = np.linalg.inv(laplacian), np.arange(len(laplacian)) > 0
    marginals = np.zeros(scores.shape)
    marginals[0, 1:] = weights[0] * inverse[:, 0]
    marginals[1:, 1:] = weights[1:] * (later * inverse.diagonal() - later[:, None] * inverse.T)
    return np.linalg.slogdet(laplacian)[1] + shift.sum(), marginals


def best_root_arc_first(scores):
    """A shortcut to one root, which can miss the best tree."""
    heads = refparse.best_tree(scores, projective=False, single_root=False).heads
    roots = [word for word, head in enumerate(heads, 1) if head == 0]
    root = max(roots, key=lambda word: scores[0, word])
    return refparse.best_tree(scores, projective=False, required=[(0, root)]).heads


def brute_force(scores):
    """Takes factorial time."""
    n = len(scores) - 1
    candidates = (heads for heads in itertools.product(range(n + 1), repeat=n) if heads.count(0) == 1)
    trees = [heads for heads in candidates if word_on_cycle(heads) is None]
    return max(trees, key=lambda heads: sum(scores[head, word] for word, head in enumerate(heads, 1)))


def padded(batch, value=0.0):
    nodes = max(map(len, batch))
    return [np.pad(scores, (0, nodes - len(scores)), constant_values=value) for scores in batch]


def replay(actions):
    stack, front, heads = [0], 1, {}
    for action in actions:
        if action == "left-arc":
            heads[stack.pop()] = front
        elif action == "reduce":
            stack.pop()
        else:
            heads |= {front: stack[-1]} if action == "right-arc" else {}
            stack, front = [*stack, front], front + 1
    return stack, front, heads


def rewards_without_built_arcs(scores, actions):
    built = sum(scores[head, word] for word, head in replay(actions)[2].items())
    return {action: reward - built for action, reward in refparse.future_rewards(scores, actions).items()}


def rewards_by_masks(scores, actions, bug=None, dtype=float, total=maximum):
    rewards, n = dict.fromkeys(ACTIONS, -np.inf), len(scores) - 1
    for action in goldberg_nivre([0] * n, actions):
        stack, front, heads = replay([*actions, action])
        live = range(n + 1) if bug == "popped words stay" else [*stack, *range(front, n + 1)]
        allowed = np.zeros(scores.shape, bool)
        allowed[np.ix_(live, live)] = True
        allowed[np.ix_(stack, stack)] = False
        for word, head in heads.items():
            allowed[:, word] = np.arange(n + 1) == head
        rewards[action] = charts(np.where(allowed, scores, -np.inf), total, dtype=dtype)[0][0, n]
    return rewards


def goldberg_nivre(gold, actions, bug=None):
    """Exact under the usual preconditions."""
    (stack, b, heads), gold = replay(actions), [None, *gold]
    s, buffer = stack[-1], range(b, len(gold))
    seen = stack[-6:] if bug == "sees six stack words" else stack
    children_of_b = sum(gold[word] == b and (word not in heads or bug == "counts twice") for word in seen)
    children_of_s = sum(gold[word] == s for word in buffer)
    costs = {"reduce": 0 if bug == "free reduce" else children_of_s} if s in heads else {}
    if buffer:
        costs["shift"] = children_of_b + (gold[b] in seen)
        costs["right-arc"] = children_of_b + (gold[b] != s and (gold[b] in seen or gold[b] > b))
        if s and s not in heads:
            costs["left-arc"] = children_of_s + (gold[s] > b)
    return costs


def only_tree_actions(costs, gold, actions):
    """Drops the actions that leave no single-rooted tree."""
    stack, front, heads = replay(actions)
    illegal = {"reduce"} if heads.get(stack[-1]) == 0 else set()
    if front == len(gold):
        illegal |= {"shift"} if all(word in heads for word in stack[1:]) else {"shift", "right-arc"}
    return {action: cost for action, cost in costs.items() if action not in illegal}


def table_with_tree_constraint(gold, actions):
    return only_tree_actions(goldberg_nivre(gold, actions), gold, actions)


def oracle_by_rewards(gold, actions, single_root=True):
    scores = np.zeros((len(gold) + 1, len(gold) + 1))
    scores[gold, range(1, len(gold) + 1)] = 1
    rewards = refparse.future_rewards(scores, actions, single_root=single_root)
    return {action: max(rewards.values()) - reward for action, reward in rewards.items() if reward > -np.inf}


def oracle_by_search(gold, actions):
    """Exact under a rule of its own, and gives whole losses: the last word may not be shifted."""
    gold = tuple(gold)
    return {action: _loss(gold, (*actions, action)) for action in _own_actions(gold, actions)}


def _own_actions(gold, actions):
    is_last = replay(actions)[1] == len(gold)
    return [action for action in goldberg_nivre(gold, actions) if not (is_last and action == "shift")]


@cache
def _loss(gold, actions):
    _, front, heads = replay(actions)
    if front > len(gold):
        return sum(heads.get(word) != head for word, head in enumerate(gold, 1))
    return min(_loss(gold, (*actions, action)) for action in _own_actions(gold, actions))


def stack_and_buffer(n, actions, moves, root):
    """With the words that have a head."""
    stack, buffer = ([0], [*range(1, n + 1)]) if root == "first" else ([], [*range(1, n + 1), 0])
    attached = set()
    for action in actions:
        if action == "shift" or (action, moves) == ("right-arc", "arc-eager"):
            stack.append(buffer.pop(0))
            attached |= {stack[-1]} if action == "right-arc" else set()
        else:
            stack.pop(-2 if (action, moves) == ("left-arc", "arc-standard") else -1)
    return stack, buffer, attached


def eager_root_last(gold, actions, bug=None):
    (stack, buffer, attached), head = stack_and_buffer(len(gold), actions, "arc-eager", "last"), [None, *gold]
    b, costs = buffer[0], {}
    lost_children = sum(head[word] == b and word not in attached for word in stack)
    if b:
        costs["shift"] = lost_children + (head[b] in stack)
    if stack:
        s = stack[-1]
        children = sum(head[word] == s for word in buffer)
        heads_ahead = buffer[1:-1] if bug == "forgets ROOT" else buffer[1:]
        costs |= {"reduce": children} if s in attached else {"left-arc": children + (head[s] in heads_ahead)}
        if b:
            costs["right-arc"] = lost_children + (head[b] in stack[:-1] + buffer)
    return costs


def hybrid(gold, actions, root="first", bug=None):
    """Goldberg and Nivre's costs for arc-hybrid."""
    (stack, buffer, _), head = stack_and_buffer(len(gold), actions, "arc-hybrid", root), [None, *gold]
    costs = {}
    if buffer and buffer[0]:
        heads_lost = stack if bug == "shift loses the top" else stack[:-1]
        costs["shift"] = sum(head[word] == buffer[0] for word in stack) + (head[buffer[0]] in heads_lost)
    if stack and stack[-1]:
        s = stack[-1]
        children = sum(head[word] == s for word in buffer)
        if buffer:
            costs["left-arc"] = children + (head[s] in stack[-2:-1] * (bug != "forgets s1") + buffer[1:])
        if len(stack) > 1:
            costs["right-arc"] = children + (head[s] in buffer)
    return costs


def standard(gold, actions, root="first", one_root=False):
    """By search over the stack and buffer."""

    def steps(stack, buffer):
        if buffer and (buffer[0] or not one_root or len(stack) == 1):
            yield "shift", 0, (*stack, buffer[0]), buffer[1:]
        if len(stack) > 1 and stack[-2]:
            yield "left-arc", gold[stack[-2] - 1] != stack[-1], (*stack[:-2], stack[-1]), buffer
        if len(stack) > 1 and stack[-1] and (stack[-2] or not one_root or not buffer):
            yield "right-arc", gold[stack[-1] - 1] != stack[-2], stack[:-1], buffer

    @cache
    def losses(*state):
        return {
            action: loss + min(losses(*after).values(), default=0) for action, loss, *after in steps(*state)
        }

    return losses(*map(tuple, stack_and_buffer(len(gold), actions, "arc-standard", root)[:2]))


def standard_by_single_arcs(gold, actions, root="first"):
    """Counts only the arcs that each action itself rules out, which is not enough for arc-standard."""
    (stack, buffer, _), head = stack_and_buffer(len(gold), actions, "arc-standard", root), [None, *gold]
    costs, live = dict.fromkeys(standard(gold, actions, root), 0), stack + buffer
    for action in costs.keys() - {"shift"}:
        word, new = stack[-2:] if action == "left-arc" else stack[:-3:-1]
        costs[action] = sum(head[each] == word for each in live) + (head[word] != new and head[word] in live)
    return costs


def sound_decoders(dtype):
    """For each kind that takes scores, a target that shares no code with refparse and rounds every step."""
    targets = {"best-tree": eisner, "log-partition": inside, "marginals": inside_outside, "entropy": entropy}
    targets |= {
        "k-best": k_best,
        "constrained": constrained,
        "sample": sample,
        "future-rewards": rewards_by_masks,
    }
    return {kind: partial(target, dtype=dtype) for kind, target in targets.items()}


SOUND_ORACLES = {
    ("arc-eager", "first"): goldberg_nivre,
    ("arc-eager", "last"): eager_root_last,
    **{("arc-hybrid", root): partial(hybrid, root=root) for root in ("first", "last")},
    **{("arc-standard", root): partial(standard, root=root) for root in ("first", "last")},
}


def refparses_samples(scores, count, seed):
    return refparse.sample_trees(scores, count, seed=seed)
