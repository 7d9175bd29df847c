"""refparse's scorer and reranked decoding in PyTorch, from docs/models.md. It imports nothing of refparse.

python torch_port.py MODEL < tagged.conllu > trace.jsonl
refparse audit trace trace.jsonl --model MODEL
"""

import json
import re
import sys
from itertools import groupby
from pathlib import Path

import numpy as np
import torch

MOVES = ["shift", "reduce", "left-arc", "right-arc"]
NEVER = float("-inf")


def affine(w, name, x):
    return x @ w[f"{name}.matrix"] + w[f"{name}.bias"]


def lstm_step(w, name, x, state):
    """All copies at once: x, h and c are [copy, 1, size]."""
    recurrent = w[f"{name}.recurrent"]
    h, c = state or (torch.zeros(len(recurrent), 1, recurrent.shape[1]),) * 2
    i, f, o, g = (affine(w, name, x) + h @ recurrent).chunk(4, -1)
    c = f.sigmoid() * c + i.sigmoid() * g.tanh()
    return o.sigmoid() * c.tanh(), c


def lstm(w, name, xs):
    states = [None]
    for x in xs.split(1, dim=1):
        states.append(lstm_step(w, name, x, states[-1]))
    return torch.cat([h for h, _ in states[1:]], dim=1)


def arc_scores(w, e):
    n = len(e) - 1
    for layer in ("blstm.0", "blstm.1"):
        forward, backward = lstm(w, layer, torch.stack([e, e.flip(0)]))
        e = torch.cat([forward, backward.flip(0)], -1)
    v = forward + backward.flip(0)
    g = lstm(w, "segment", v[None])[0]
    prefix, suffix = torch.cat([w["empty_prefix"], g[:-1]]), torch.cat([g[n] - g[:-1], w["empty_suffix"]])
    lo, hi = torch.triu_indices(n + 1, n + 1, 1)
    z = torch.cat([v, prefix], -1)[lo] @ w["from_lo"] + torch.cat([v, suffix], -1)[hi] @ w["from_hi"]
    z += (g[hi] - g[lo]) @ w["from_middle"]
    z += affine(w, "from_distance", w["distances"][(hi - lo).clamp(max=len(w["distances"]) - 1)])
    scores = torch.zeros(n + 1, n + 1)
    scores[lo, hi], scores[hi, lo] = ((z**3 + z).tanh() * w["output"][:, None]).sum(-1)
    return scores.double()


def after(state, move):
    stack, b, heads = state
    if move in ("left-arc", "reduce"):
        return stack[:-1], b, heads | ({stack[-1]: b} if move == "left-arc" else {})
    return [*stack, b], b + 1, heads | ({b: stack[-1]} if move == "right-arc" else {})


def reward(scores, state, single_root, total):
    """Eisner's chart over the arcs that the state has built or can still build."""
    (stack, b, heads), nodes = state, len(scores)
    word = torch.arange(nodes)
    live = (word >= b) | torch.isin(word, torch.tensor(stack))
    allowed = live[:, None] & live & ((word[:, None] >= b) | (word >= b))
    for dependent, head in heads.items():
        allowed[:, dependent] = word == head
    f, (complete, arc) = scores.masked_fill(~allowed, NEVER), torch.full((2, nodes, nodes), NEVER).double()
    complete.fill_diagonal_(0)
    for width in range(1, nodes):
        i = word[: nodes - width, None]
        j, r = i + width, i + word[:width]
        splits = complete[i, r] + complete[j, r + 1]
        if single_root:
            splits[0, 1:] = NEVER
        arc[i, j], arc[j, i] = total(splits, 1, True) + f[i, j], total(splits, 1, True) + f[j, i]
        complete[i, j] = total(arc[i, r + 1] + complete[r + 1, j], 1, True)
        complete[j, i] = total(complete[r, i] + arc[j, r], 1, True)
    return complete[0, -1].item()


class Port:
    def __init__(self, directory):
        model = json.loads((directory / "model.json").read_text("utf-8"))
        self.system, self.vocabulary = model["system"], model["vocabulary"]
        self.mixing = model["mixings"][self.system]
        networks = model["networks"]["scorer"], model["networks"][self.system.removesuffix("-global")]
        self.single_root = networks[1]["settings"]["single_root"]
        files = networks[0]["file"], networks[1]["file"], self.vocabulary["vectors"]
        self.scorer, self.parser, self.fixed = (
            {name: torch.tensor(array) for name, array in np.load(directory / file).items()} for file in files
        )
        lists = ("words", "tags", "pretrained")
        self.rows = {name: {item: k + 2 for k, item in enumerate(self.vocabulary[name])} for name in lists}
        labels = sorted({*self.vocabulary["root_labels"], *self.vocabulary["word_labels"]})
        self.actions = [(move, label) for move in MOVES for label in (labels if "arc" in move else [None])]

    def tokens(self, w, words, tags):
        rows = self.rows
        learned = [rows["words"].get(re.sub(r"\d", "0", word.lower()), 0) for word in words]
        fixed = [rows["pretrained"].get(word, rows["pretrained"].get(word.lower(), 0)) for word in words]
        tagged = [rows["tags"].get(tag, 0) for tag in tags]
        parts = w["words"][[1, *learned]], self.fixed["vectors"][[1, *fixed]], w["tags"][[1, *tagged]]
        return affine(w, "token", torch.cat(parts, -1)).relu()

    def is_legal(self, state, n, move, label):
        stack, b, heads = state
        s, has_head = stack[-1], stack[-1] in heads
        if label and label not in self.vocabulary["root_labels" if s == 0 else "word_labels"]:
            return False
        return {
            "shift": b < n,
            "reduce": has_head and not (self.single_root and heads[s] == 0),
            "left-arc": s != 0 and not has_head,
            "right-arc": b < n or all(word in heads for word in stack[1:]),
        }[move]

    def choose(self, log_p, rewards):
        reading, beta = self.mixing["reading"], self.mixing["beta"]
        of_move = {move: [a for a, (its, _) in enumerate(self.actions) if its == move] for move in MOVES}
        mass = torch.tensor(list(rewards.values())).softmax(0).tolist()
        options = []
        for move, share in zip(MOVES, mass):
            action = max(of_move[move], key=log_p.__getitem__)
            if log_p[action] > NEVER:
                p = log_p[action] if reading.startswith("log") else np.exp(log_p[action])
                gain = share if reading == "softmax" and beta else rewards[move]
                options.append((beta * p + (1 - beta) * gain, log_p[action], action))
        return max(options)[2]

    def trace(self, words, tags):
        w, n = self.parser, len(words)
        scores = arc_scores(self.scorer, self.tokens(self.scorer, words, tags))
        yield {"words": words, "tags": tags, "scores": scores.tolist()}
        stacks = {"stack": [], "buffer": [], "history": []}  # of (value, first layer, second layer)

        def push(name, value):
            _, first, second = stacks[name][-1] if stacks[name] else (None,) * 3
            first = lstm_step(w, f"{name}.0", value, first)
            stacks[name].append((value, first, lstm_step(w, f"{name}.1", first[0], second)))

        def compose(head, dependent, action):
            return affine(
                w, "composition", torch.cat([head, dependent, w["relations"][:, [action]]], -1)
            ).tanh()

        e = self.tokens(w, words, tags)
        previous = torch.cat([e[:1], e[:-1]])
        values = torch.stack([e, previous, e + previous])[: len(w["actions"])]
        for name in stacks:
            push(name, w[f"{name}.guard"])
        push("stack", values[:, :1])
        for word in range(n, 0, -1):
            push("buffer", values[:, [word]])
        total = torch.logsumexp if self.mixing["reading"] == "log-sum" and self.mixing["beta"] else torch.amax
        state, step = ([0], 1, {}), 0
        while state[1] <= n:
            tops = torch.cat([stack[-1][2][0] for stack in stacks.values()], -1)
            logits = affine(w, "output", affine(w, "state", tops).relu().view(1, -1))[0]
            legal = torch.tensor([self.is_legal(state, n, *action) for action in self.actions])
            log_p = logits.masked_fill(~legal, NEVER).log_softmax(0).tolist()
            rewards = dict.fromkeys(MOVES, NEVER)
            for move in {move for (move, _), is_legal in zip(self.actions, legal) if is_legal}:
                rewards[move] = reward(scores, after(state, move), self.single_root, total)
            action = self.choose(log_p, rewards)
            move, label = self.actions[action]
            heads = [state[2].get(word, -1) for word in range(1, n + 1)]
            line = {"step": step, "stack": state[0], "front": state[1], "heads": heads}
            yield line | {"log_probabilities": log_p, "rewards": rewards, "move": move, "label": label}

            s = stacks["stack"].pop()[0] if move != "shift" else None
            b = stacks["buffer"].pop()[0] if move != "reduce" else None
            if move == "left-arc":
                push("buffer", compose(b, s, action))
            if move == "right-arc":
                push("stack", compose(s, b, action))
            if move in ("shift", "right-arc"):
                push("stack", b)
            push("history", w["actions"][:, [action]])
            state, step = after(state, move), step + 1


if __name__ == "__main__":
    port = Port(Path(sys.argv[1]))
    print(json.dumps({"trace": 1, "system": port.system, **port.mixing}))
    for _, block in groupby(sys.stdin, key=str.isspace):
        if rows := [line.split("\t") for line in block if re.match(r"\d+\t", line)]:
            for line in port.trace([row[1] for row in rows], [row[3] for row in rows]):
                print(json.dumps(line).replace("-Infinity", '"-inf"'))
