"""Every decision in the parse of one sentence, as the parser really took it: as text, or as a web page."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from refparse.corpus.sentences import Analysis
from refparse.display.pages import page
from refparse.display.tree_picture import tree_svg
from refparse.display.widths import shown, table
from refparse.inference.building import with_mixing
from refparse.inference.pipeline import Pipeline
from refparse.inference.tracing import Traced, TracedStep
from refparse.models.systems import is_reranked
from refparse.search.mixing import FORMULAS, GREEDY
from refparse.search.reranking import candidates
from refparse.transitions.arc_eager import MOVE_NAMES, NO_LABEL

WORDS_SHOWN = 8  # of the stack and of the buffer
SLIDER_STOPS = [stop / 20 for stop in range(21)]


class ExplainedOption(NamedTuple):
    """A legal move, with the label that stands for it."""

    action: str
    probability: float
    reward: float | None  # None without a scorer
    mixed: float | None  # None too for a greedy action whose move got another label, and so never competed
    is_taken: bool
    is_greedy: bool


class ExplainedStep(NamedTuple):
    stack: list[int]
    front: int  # of the buffer
    options: list[ExplainedOption]


class Explanation(NamedTuple):
    steps: list[ExplainedStep]
    parse: Analysis  # the tree that the steps build, so none of its arcs cross yet


def formula_of(pipeline: Pipeline) -> str | None:
    return FORMULAS[pipeline.mixing.reading] if is_reranked(pipeline.system) else None


def explain(pipeline: Pipeline, sentence: Analysis, betas: list[float]) -> list[Explanation]:
    """One for each β."""
    batch = pipeline.scored([sentence])
    explanations = []
    for beta in betas:
        mixed = with_mixing(pipeline, pipeline.mixing._replace(beta=beta))
        (parse,) = pipeline.with_own_tags(batch, Traced(mixed.builder)(batch))
        steps = [_explained(mixed, step) for step in parse.trace.steps]
        explanations.append(Explanation(steps, parse._replace(trace=None)))
    return explanations


def _explained(pipeline: Pipeline, step: TracedStep) -> ExplainedStep:
    vocabulary = pipeline.model.vocabulary
    actions = vocabulary.actions
    mixing = pipeline.mixing
    log_p = step.log_probabilities[None]  # the search takes batches, and this is a batch of one

    greedy = candidates(actions, log_p, None, GREEDY.beta).best(GREEDY).item()
    best = candidates(actions, log_p, step.rewards, mixing.beta)
    rivals = best.actions[best.log_probabilities > -np.inf].tolist()
    # At β = 0 and 1 the search ranks by one bare term. Just inside them, it gives the formula's own value.
    formula = mixing._replace(beta=min(max(mixing.beta, 1e-12), 1 - 1e-12))

    def option(action: int) -> ExplainedOption:
        name = MOVE_NAMES[actions.move[action]]
        if actions.label[action] != NO_LABEL:
            name += " " + vocabulary.labels[actions.label[action]]
        reward = None
        mixed = None
        if step.rewards is not None:
            own = step.rewards.of_actions(actions)[:, [action]]
            reward = own.item()
            if action in rivals:
                mixed = formula.scores(log_p[:, [action]], own, best.rewards).item()
        probability = math.exp(log_p[0, action])
        return ExplainedOption(name, probability, reward, mixed, action == step.action, action == greedy)

    options = [option(action) for action in sorted({*rivals, greedy})]
    return ExplainedStep(list(step.state.stack), step.state.front, options)


def steps_lines(pipeline: Pipeline, sentence: Analysis) -> Iterator[str]:
    beta = pipeline.mixing.beta
    formula = formula_of(pipeline)
    ((steps, parse),) = explain(pipeline, sentence, [beta])
    nodes = ["ROOT", *map(shown, parse.words)]
    if formula:
        yield f"{pipeline.system}, β = {beta:g}. Each step takes (>) the best mixed score: {formula},"
        yield "where p is the action's probability and R its future reward.\n"
    else:
        yield f"{pipeline.system}: each step takes (>) the likeliest action.\n"
    yield from _table_of_steps(steps, nodes, has_rewards=bool(formula))
    yield ""
    if formula:
        overruled = sum(option.is_greedy and not option.is_taken for step in steps for option in step.options)
        yield f"The future reward overruled the greedy choice in {overruled} of {len(steps)} steps.\n"
    arcs = [
        [str(node), nodes[node], shown(tag), shown(label), str(head), nodes[head]]
        for node, (tag, head, label) in enumerate(zip(parse.tags, parse.heads, parse.labels), 1)
    ]
    yield from table([["", "word", "tag", "label", "", "head"], *arcs], "><<<><")


def _table_of_steps(steps: list[ExplainedStep], nodes: list[str], has_rewards: bool) -> Iterator[str]:
    """All the options make one table, so that they line up. Each step's state is set in among its rows."""
    rows = [["", "action", "probability", "future reward", "mixed score", ""]]
    rows += [_row(option) for step in steps for option in step.options]
    if not has_rewards:
        rows = [row[:3] for row in rows]
    lines = (f"    {line}" for line in table(rows, "<<>>><"))
    yield next(lines)
    for number, step in enumerate(steps, 1):
        stack = [nodes[node] for node in step.stack]
        if len(stack) > WORDS_SHOWN:
            stack = ["…", *stack[-WORDS_SHOWN:]]
        buffer = nodes[step.front :]
        if len(buffer) > WORDS_SHOWN:
            buffer = [*buffer[:WORDS_SHOWN], "…"]
        yield f"step {number}  stack [{' '.join(stack)}]  buffer [{' '.join(buffer)}]"
        yield from (next(lines) for _ in step.options)


def _row(option: ExplainedOption) -> list[str]:
    values = option.probability, option.reward, option.mixed
    figures = ["" if value is None else f"{value:z.3f}" for value in values]
    note = ""
    if option.is_greedy and not option.is_taken:
        note = "! the greedy choice, overruled"
        if option.mixed is None:
            note += ": β log p + (1 - β) R picks the label"
    return [">" if option.is_taken else "", shown(option.action), *figures, note]


def steps_page(pipeline: Pipeline, sentence: Analysis) -> str:
    """Another β may take other actions, so the page holds a parse for each."""
    mixing = pipeline.mixing
    formula = formula_of(pipeline)
    betas = sorted({mixing.beta, *SLIDER_STOPS}) if formula else [mixing.beta]
    runs = []
    number_of_picture: dict[str, int] = {}  # most values of β share a tree, which is drawn once
    for beta, (steps, parse) in zip(betas, explain(pipeline, sentence, betas)):
        picture = tree_svg(parse.words, parse.tags, parse.heads, parse.labels)
        run = {
            "beta": beta,
            "picture": number_of_picture.setdefault(picture, len(number_of_picture)),
            "steps": [step._asdict() | {"options": [o._asdict() for o in step.options]} for step in steps],
            "heads": parse.heads,
            "labels": parse.labels,
        }
        runs.append(run)
    return page(
        "steps_page.html",
        system=pipeline.system,
        formula=formula,
        reading=mixing.reading,
        beta=mixing.beta,
        words=[shown(word) for word in sentence.words],
        pictures=list(number_of_picture),
        runs=runs,
    )
