"""Every decision in the parse of one sentence, as the parser really took it: as text, or as a web page."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from refparse.corpus.sentences import Analysis
from refparse.display.pages import page, tree_svg
from refparse.display.widths import shown, table
from refparse.inference.pipeline import Pipeline
from refparse.models.systems import is_reranked
from refparse.search.mixing import FORMULAS, GREEDY
from refparse.search.reranking import Decision, options
from refparse.transitions.arc_eager import MOVE_NAMES, NO_LABEL

WORDS_SHOWN = 8  # of the stack and of the buffer


class Option(NamedTuple):
    """A legal move, with the label that stands for it."""

    action: str
    probability: float
    reward: float | None  # None without a scorer
    mixed: float | None  # None too for a greedy action whose move got another label, and so never competed
    is_taken: bool
    is_greedy: bool


class Step(NamedTuple):
    stack: list[int]
    front: int  # of the buffer
    options: list[Option]


def formula_of(pipeline: Pipeline) -> str | None:
    return FORMULAS[pipeline.search.mixing.reading] if is_reranked(pipeline.system) else None


def explain(pipeline: Pipeline, sentence: Analysis, betas: list[float]) -> list[tuple[list[Step], Analysis]]:
    """The steps and the parse, for each β."""
    batch = pipeline.scored([sentence])

    def at(beta: float) -> tuple[list[Step], Analysis]:
        mixed, steps = pipeline.searching(mixing=pipeline.search.mixing._replace(beta=beta)), list[Step]()
        watched = mixed.searching(observer=lambda decision: steps.append(_step(mixed, decision)))
        return steps, watched.decode(batch)[0]

    return [at(beta) for beta in betas]


def _step(pipeline: Pipeline, decision: Decision) -> Step:
    vocabulary, mixing = pipeline.model.vocabulary, pipeline.search.mixing
    states, _, log_p, rewards, chosen = decision
    actions, state = vocabulary.actions, states.state(0)
    taken, greedy = chosen.item(), options(actions, log_p, None, GREEDY.beta).best(GREEDY).item()
    best = options(actions, log_p, rewards, mixing.beta)
    rivals = best.actions[best.log_probabilities > -np.inf].tolist()
    # At β = 0 and 1 the search ranks by one bare term. Just inside them, it gives the formula's own value.
    formula = mixing._replace(beta=min(max(mixing.beta, 1e-12), 1 - 1e-12))

    def option(action: int) -> Option:
        move, label = MOVE_NAMES[actions.move[action]], actions.label[action]
        name, reward, mixed = move if label == NO_LABEL else f"{move} {vocabulary.labels[label]}", None, None
        if rewards is not None:
            own = rewards.of_actions(actions)[:, [action]]
            reward = own.item()
            mixed = formula.scores(log_p[:, [action]], own, best.rewards).item() if action in rivals else None
        return Option(name, math.exp(log_p[0, action]), reward, mixed, action == taken, action == greedy)

    return Step(list(state.stack), state.front, list(map(option, sorted({*rivals, greedy}))))


def steps_lines(pipeline: Pipeline, sentence: Analysis) -> Iterator[str]:
    beta, formula = pipeline.search.mixing.beta, formula_of(pipeline)
    ((steps, parse),) = explain(pipeline, sentence, [beta])
    if formula:
        yield f"{pipeline.system}, β = {beta:g}. Each step takes (>) the best mixed score: {formula},"
        yield "where p is the action's probability and R its future reward.\n"
    else:
        yield f"{pipeline.system}: each step takes (>) the likeliest action.\n"
    nodes, options = ["ROOT", *map(shown, parse.words)], [option for step in steps for option in step.options]
    rows = [["", "action", "probability", "future reward", "mixed score", ""], *map(_row, options)]
    lines = (f"    {line}" for line in table([row if formula else row[:3] for row in rows], "<<>>><"))
    yield next(lines)
    for number, step in enumerate(steps, 1):
        stack, buffer = [nodes[node] for node in step.stack], nodes[step.front :]
        stack = ["…"] * (len(stack) > WORDS_SHOWN) + stack[-WORDS_SHOWN:]
        buffer = buffer[:WORDS_SHOWN] + ["…"] * (len(buffer) > WORDS_SHOWN)
        yield f"step {number}  stack [{' '.join(stack)}]  buffer [{' '.join(buffer)}]"
        yield from (next(lines) for _ in step.options)
    yield ""
    if formula:
        overruled = sum(option.is_greedy and not option.is_taken for option in options)
        yield f"The future reward overruled the greedy choice in {overruled} of {len(steps)} steps.\n"
    arcs = [
        [str(node), nodes[node], shown(tag), shown(label), str(head), nodes[head]]
        for node, (tag, head, label) in enumerate(zip(parse.tags, parse.heads, parse.labels), 1)
    ]
    yield from table([["", "word", "tag", "label", "", "head"], *arcs], "><<<><")


def _row(option: Option) -> list[str]:
    action, *values, is_taken, is_greedy = option
    figures = ["" if value is None else f"{value:z.3f}" for value in values]
    note = "! the greedy choice, overruled" + ": β log p + (1 - β) R picks the label" * (option.mixed is None)
    return [">" * is_taken, shown(action), *figures, note if is_greedy and not is_taken else ""]


def steps_page(pipeline: Pipeline, sentence: Analysis) -> str:
    """Another β may take other actions, so the page holds a parse for each."""
    mixing, formula = pipeline.search.mixing, formula_of(pipeline)
    betas = sorted({mixing.beta, *(stop / 20 for stop in range(21) if formula)})
    runs, pictures = [], dict[str, int]()
    for beta, (steps, (words, tags, heads, labels, *_)) in zip(betas, explain(pipeline, sentence, betas)):
        picture = pictures.setdefault(tree_svg(words, tags, heads, labels), len(pictures))
        plain = [step._asdict() | {"options": [each._asdict() for each in step.options]} for step in steps]
        runs.append({"beta": beta, "picture": picture, "steps": plain, "heads": heads, "labels": labels})
    method = {"system": pipeline.system, "formula": formula, **mixing._asdict()}
    return page("steps_page.html", **method, words=list(map(shown, words)), pictures=[*pictures], runs=runs)
