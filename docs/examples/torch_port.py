"""A `paper` model of refparse in PyTorch, written from docs/porting.md. It imports nothing of refparse.

    python torch_port.py MODEL --layers < tagged.conllu > trace.jsonl
    refparse audit trace trace.jsonl --model MODEL

    python torch_port.py MODEL --gradients gradients.npz < trees.conllu
    refparse audit gradients gradients.npz --model MODEL --data trees.conllu

Layers are recorded as they are computed, in a dict that is called `seen`.
"""

import argparse
import json
import re
import sys
import unicodedata
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

MOVES = ["shift", "reduce", "left-arc", "right-arc"]
NEVER = float("-inf")


# ---- Layers. `w` holds one network's arrays, by name.
def affine(w, name, x):
    return x @ w[f"{name}.matrix"] + w[f"{name}.bias"]


def lstm_step(w, name, x, state):
    """All the layer's copies at once: x, h and c are [copy, 1, size]. No state stands for zeros."""
    recurrent = w[f"{name}.recurrent"]
    zeros = recurrent.new_zeros(len(recurrent), 1, recurrent.shape[1])
    h, c = state or (zeros, zeros)
    i, f, o, g = (affine(w, name, x) + h @ recurrent).chunk(4, -1)
    c = f.sigmoid() * c + i.sigmoid() * g.tanh()
    return o.sigmoid() * c.tanh(), c


def lstm(w, name, xs):
    """From [copy, token, inputs] to [copy, token, size]."""
    state = None
    outputs = []
    for x in xs.split(1, dim=1):
        state = lstm_step(w, name, x, state)
        outputs.append(state[0])
    return torch.cat(outputs, dim=1)


def arc_scores(w, tokens, seen):
    """From the tokens' vectors [token, size] to scores [head, dependent]."""
    n = len(tokens) - 1
    x = tokens
    for layer in ("blstm.0", "blstm.1"):
        forward, backward = lstm(w, layer, torch.stack([x, x.flip(0)]))
        backward = backward.flip(0)
        x = torch.cat([forward, backward], -1)
        seen[layer] = x
    v = forward + backward
    g = lstm(w, "segment", v[None])[0]
    seen["segment"] = g

    prefix = torch.cat([w["empty_prefix"], g[:-1]])
    suffix = torch.cat([g[n] - g[:-1], w["empty_suffix"]])
    lo, hi = torch.triu_indices(n + 1, n + 1, 1)  # every pair of tokens
    distance = w["distances"][(hi - lo).clamp(max=len(w["distances"]) - 1)]
    z = affine(w, "from_distance", distance)  # [direction, pair, hidden]
    z = z + torch.cat([v, prefix], -1)[lo] @ w["from_lo"]
    z = z + (g[hi] - g[lo]) @ w["from_middle"]
    z = z + torch.cat([v, suffix], -1)[hi] @ w["from_hi"]
    rightward, leftward = ((z**3 + z).tanh() * w["output"][:, None]).sum(-1)
    scores = z.new_zeros(n + 1, n + 1)
    scores[lo, hi] = rightward
    scores[hi, lo] = leftward
    return scores


class Abstractors:
    """The K state abstractors, all at once. A vector is [K, 1, size]."""

    def __init__(self, w, tokens, seen):
        self.w = w
        previous = torch.cat([tokens[:1], tokens[:-1]])
        context = torch.stack([tokens, previous, tokens + previous])[: len(w["actions"])]
        seen["context"] = context
        # An entry is an item, and the states of the two layers once they have read it.
        self.stacks = {"stack": [], "buffer": [], "history": []}
        for name in self.stacks:
            self.push(name, w[f"{name}.guard"])
        self.push("stack", context[:, [0]])
        for word in range(len(tokens) - 1, 0, -1):
            self.push("buffer", context[:, [word]])

    def push(self, name, item):
        _, first, second = self.stacks[name][-1] if self.stacks[name] else (None, None, None)
        first = lstm_step(self.w, f"{name}.0", item, first)
        second = lstm_step(self.w, f"{name}.1", first[0], second)
        self.stacks[name].append((item, first, second))

    def pop(self, name):
        item, _, _ = self.stacks[name].pop()
        return item

    def logits(self, seen):
        tops = []
        for name, entries in self.stacks.items():
            _, (first_output, _), (second_output, _) = entries[-1]
            seen[f"{name}.0"] = first_output[:, 0]
            seen[f"{name}.1"] = second_output[:, 0]
            tops.append(second_output)
        state = affine(self.w, "state", torch.cat(tops, -1)).relu()
        seen["state"] = state[:, 0]
        return affine(self.w, "output", state.view(1, -1))[0]

    def apply(self, move, action, seen):
        def compose(head, dependent, action):
            joined = torch.cat([head, dependent, self.w["relations"][:, [action]]], -1)
            composed = affine(self.w, "composition", joined).tanh()
            seen["composition"] = composed[:, 0]
            return composed

        s = self.pop("stack") if move != "shift" else None
        b = self.pop("buffer") if move != "reduce" else None
        if move == "left-arc":
            self.push("buffer", compose(b, s, action))
        if move == "right-arc":
            self.push("stack", compose(s, b, action))
        if move in ("shift", "right-arc"):
            self.push("stack", b)
        self.push("history", self.w["actions"][:, [action]])


# ---- Arc-eager states, and sums over trees
class State(NamedTuple):
    stack: list
    front: int  # the buffer's first word
    heads: dict  # by dependent

    def after(self, move):
        s = self.stack[-1]
        b = self.front
        if move == "shift":
            return State([*self.stack, b], b + 1, self.heads)
        if move == "reduce":
            return State(self.stack[:-1], b, self.heads)
        if move == "left-arc":
            return State(self.stack[:-1], b, self.heads | {s: b})
        return State([*self.stack, b], b + 1, self.heads | {b: s})

    def legal_moves(self, n, single_root):
        s = self.stack[-1]
        is_legal = {
            "shift": self.front < n,
            "reduce": s in self.heads and not (single_root and self.heads[s] == 0),
            "left-arc": s != 0 and s not in self.heads,
            "right-arc": self.front < n or all(word in self.heads for word in self.stack[1:]),
        }
        return [move for move in MOVES if is_legal[move]]


def eisner(f, single_root, total):
    """Sums up all the projective trees. `total` is torch.amax or torch.logsumexp."""
    nodes = len(f)
    complete = f.new_full((nodes, nodes), NEVER).fill_diagonal_(0)  # [head, other end]
    arc = f.new_full((nodes, nodes), NEVER)
    for width in range(1, nodes):
        i = torch.arange(nodes - width)[:, None]
        j = i + width
        r = i + torch.arange(width)
        splits = complete[i, r] + complete[j, r + 1]
        if single_root:  # ROOT has no child between itself and its dependent
            splits[0, 1:] = NEVER
        between = total(splits, 1, True)
        arc[i, j] = between + f[i, j]
        arc[j, i] = between + f[j, i]
        complete[i, j] = total(arc[i, r + 1] + complete[r + 1, j], 1, True)
        complete[j, i] = total(complete[r, i] + arc[j, r], 1, True)
    return complete[0, -1]


def future_rewards(scores, state, single_root, total):
    """For each move, Eisner's sum over the arcs that are built after it, or can still be built."""
    token = torch.arange(len(scores))
    rewards = dict.fromkeys(MOVES, NEVER)
    for move in state.legal_moves(len(scores) - 1, single_root):
        stack, front, heads = state.after(move)
        in_buffer = token >= front
        is_live = in_buffer | torch.isin(token, torch.tensor(stack))
        allowed = is_live[:, None] & is_live & (in_buffer[:, None] | in_buffer)
        for dependent, head in heads.items():
            allowed[:, dependent] = token == head
        rewards[move] = eisner(scores.masked_fill(~allowed, NEVER), single_root, total).item()
    return rewards


# ---- The model
def load_arrays(path, dtype):
    with np.load(path) as stored:
        names = [name for name in stored if not name.endswith("/step")]
        return {name: torch.tensor(stored[name] * stored.get(f"{name}/step", 1)).to(dtype) for name in names}


class Port:
    def __init__(self, directory, dtype=torch.float32, chart_dtype=torch.float64):
        model = json.loads((directory / "model.json").read_text("utf-8"))
        self.chart_dtype = chart_dtype
        self.system = model["system"]  # base-global or ch-global
        self.parser_name = self.system.removesuffix("-global")
        self.mixing = {key: model["mixings"][self.system][key] for key in ("reading", "beta")}
        self.single_root = model["networks"]["scorer"]["settings"]["single_root"]
        self.scorer = load_arrays(directory / model["networks"]["scorer"]["file"], dtype)
        self.parser = load_arrays(directory / model["networks"][self.parser_name]["file"], dtype)

        self.vocabulary = model["vocabulary"]
        self.vectors = load_arrays(directory / self.vocabulary["vectors"], dtype)["vectors"]
        self.rows = {
            name: {item: k + 2 for k, item in enumerate(self.vocabulary[name])}
            for name in ("words", "tags", "pretrained")
        }
        labels = sorted({*self.vocabulary["root_labels"], *self.vocabulary["word_labels"]})
        self.actions = [("shift", None), ("reduce", None)]
        self.actions += [(move, label) for move in ("left-arc", "right-arc") for label in labels]

    def tokens(self, w, words, tags, seen):
        """A vector for ROOT and each word. Row 0 of a table is for what is unknown, and row 1 is ROOT's."""
        words = [unicodedata.normalize("NFC", word) for word in words]
        pretrained = self.rows["pretrained"]
        word_rows = [self.rows["words"].get(re.sub(r"\d", "0", word.lower()), 0) for word in words]
        vector_rows = [pretrained.get(word, pretrained.get(word.lower(), 0)) for word in words]
        tag_rows = [self.rows["tags"].get(tag, 0) for tag in tags]
        parts = [w["words"][[1, *word_rows]], self.vectors[[1, *vector_rows]], w["tags"][[1, *tag_rows]]]
        seen["embeddings"] = torch.cat(parts, -1)
        seen["token"] = affine(w, "token", seen["embeddings"]).relu()
        return seen["token"]

    def scores(self, words, tags, seen):
        tokens = self.tokens(self.scorer, words, tags, seen)
        return arc_scores(self.scorer, tokens, seen).to(self.chart_dtype)

    def log_probabilities(self, abstractors, state, n, seen):
        moves = state.legal_moves(n, self.single_root)
        labels = [None, *self.vocabulary["root_labels" if state.stack[-1] == 0 else "word_labels"]]
        is_legal = torch.tensor([move in moves and label in labels for move, label in self.actions])
        return abstractors.logits(seen).masked_fill(~is_legal, NEVER).log_softmax(0)

    # ---- Parsing
    def choose(self, log_p, rewards):
        """Eq. 12. A tie goes to the likelier action."""
        reading = self.mixing["reading"]
        beta = self.mixing["beta"]
        if reading == "softmax" and beta > 0:
            rewards = dict(zip(MOVES, torch.tensor(list(rewards.values())).softmax(0).tolist()))

        def merit(action):
            move, _ = self.actions[action]
            p = log_p[action] if reading in ("log", "log-sum") else np.exp(log_p[action])
            return beta * p + (1 - beta) * rewards[move], log_p[action]

        return max((action for action in range(len(log_p)) if log_p[action] > NEVER), key=merit)

    def trace(self, words, tags):
        """The sentence's line of a trace, and then each step's."""
        n = len(words)
        of_scorer = {}
        of_parser = {}
        scores = self.scores(words, tags, of_scorer)
        abstractors = Abstractors(self.parser, self.tokens(self.parser, words, tags, of_parser), of_parser)
        layers = named("scorer", of_scorer) | named(self.parser_name, of_parser)
        lines = [{"words": words, "tags": tags, "scores": scores.tolist(), "layers": layers}]

        sums = self.mixing["reading"] == "log-sum" and self.mixing["beta"] > 0
        state = State([0], 1, {})
        while state.front <= n:
            seen = {}
            log_p = self.log_probabilities(abstractors, state, n, seen).tolist()
            rewards = future_rewards(scores, state, self.single_root, torch.logsumexp if sums else torch.amax)
            action = self.choose(log_p, rewards)
            move, label = self.actions[action]
            abstractors.apply(move, action, seen)
            heads = [state.heads.get(word, -1) for word in range(1, n + 1)]
            line = {"step": len(lines) - 1, "stack": state.stack, "front": state.front, "heads": heads}
            line |= {"log_probabilities": log_p, "rewards": rewards, "move": move, "label": label}
            lines.append(line | {"layers": named(self.parser_name, seen)})
            state = state.after(move)
        return lines

    # ---- Training. `heads` and `labels` are a gold tree, which must be projective.
    def scorer_loss(self, words, tags, heads):
        scores = self.scores(words, tags, {})
        log_z = eisner(scores, self.single_root, torch.logsumexp)
        return log_z - scores[heads, range(1, len(scores))].sum()

    def parser_loss(self, words, tags, heads, labels):
        n = len(words)
        abstractors = Abstractors(self.parser, self.tokens(self.parser, words, tags, {}), {})
        state = State([0], 1, {})
        loss = 0
        while state.front <= n:
            log_p = self.log_probabilities(abstractors, state, n, {})
            best = self.oracle(state, heads, labels, (log_p > NEVER).tolist())
            loss = loss - log_p[best].logsumexp(0).double()
            move, _ = self.actions[best[0]]
            abstractors.apply(move, best[0], {})
            state = state.after(move)
        return loss

    def oracle(self, state, heads, labels, is_legal):
        """The numbers of the actions that lose the fewest gold arcs, in order."""
        is_gold = torch.zeros(len(heads) + 1, len(heads) + 1)
        is_gold[heads, range(1, len(is_gold))] = 1
        rewards = future_rewards(is_gold, state, self.single_root, torch.amax)
        s = state.stack[-1]
        b = state.front
        gold_labels = {
            "left-arc": labels[s - 1] if is_gold[b, s] else None,
            "right-arc": labels[b - 1] if is_gold[s, b] else None,
        }
        best = []
        for move in MOVES:
            if rewards[move] == max(rewards.values()):
                legal = [
                    a for a, (its_move, _) in enumerate(self.actions) if its_move == move and is_legal[a]
                ]
                with_gold_label = [a for a in legal if self.actions[a][1] == gold_labels.get(move)]
                best += with_gold_label or legal
        return best

    def gradients(self, sentences):
        """Each network's loss and each array's gradient, summed over the sentences."""
        networks = {"scorer": self.scorer, self.parser_name: self.parser}
        for w in networks.values():
            for array in w.values():
                array.requires_grad_()
                array.grad = torch.zeros_like(array)
        losses = dict.fromkeys(networks, 0)
        for words, tags, heads, labels in sentences:
            heads = [int(head) for head in heads]
            losses["scorer"] += self.scorer_loss(words, tags, heads)
            losses[self.parser_name] += self.parser_loss(words, tags, heads, labels)
        results = {}
        for network, w in networks.items():
            losses[network].backward()
            results[f"{network}/loss"] = losses[network].item()
            results |= {f"{network}/{name}": array.grad.double().numpy() for name, array in w.items()}
        return results


def named(network, seen):
    return {f"{network}/{layer}": values.tolist() for layer, values in seen.items()}


def read_conllu(lines):
    """Each sentence's FORM, UPOS, HEAD and DEPREL."""
    for _, block in groupby(lines, key=str.isspace):
        rows = [line.split("\t") for line in block if re.match(r"\d+\t", line)]
        if rows:
            yield [[row[column] for row in rows] for column in (1, 3, 6, 7)]


def main():
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("model", type=Path)
    arguments.add_argument("--layers", action="store_true", help="write the layers into the trace")
    arguments.add_argument("--gradients", metavar="FILE", help="write gradients, in place of a trace")
    arguments.add_argument("--precision", default="float32", help="of the networks")
    options = arguments.parse_args()
    port = Port(options.model, getattr(torch, options.precision))
    if options.gradients:
        np.savez(options.gradients, **port.gradients(read_conllu(sys.stdin)))
        return
    print(json.dumps({"trace": 1, "system": port.system, **port.mixing}))
    for words, tags, _, _ in read_conllu(sys.stdin):
        for line in port.trace(words, tags):
            if not options.layers:
                del line["layers"]
            print(json.dumps(line))


if __name__ == "__main__":
    main()
