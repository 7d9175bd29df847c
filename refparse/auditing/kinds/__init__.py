"""What a kind of audit must supply, and what all kinds share: fair cases, tolerances and batches.

Each other file here is one kind, which is found by its name: `k-best` is `k_best.KBestKind`. A kind gives
the right answer (`reference`), judges an answer (`compare`), and writes that as a test (`assertion`).
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import fields
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refparse.auditing.cases.calls import (
    CHANGED_INPUT,
    EXCEPTION,
    MALFORMED,
    AuditCase,
    Call,
    Reply,
    ReplyProblem,
)
from refparse.auditing.cases.families import Draw, MatrixMaker, arcs_of, random_tree
from refparse.auditing.settings import SCORE_BEHAVIOURS, Settings, flag
from refparse.auditing.targets.protocol import brief
from refparse.auditing.truth import rounding, trees
from refparse.batch import Tree
from refparse.runtime.errors import InputError

FLAGS_OF_EVERY_KIND = ("multi_root", "unsupported", "max_length", "seed", "budget", "timeout")
MOST_PLANTED_TREES = 1500  # of one length
TIGHT = 0.01  # a bound on rounding below this is not worth tightening
LOOSE = 1  # a tolerance above this judges next to nothing
HOPELESS = 5  # nats of rounding, past which sound half-precision probabilities may overflow


def kind_of(settings: Settings) -> "Kind":
    module = import_module(f"{__name__}.{settings.kind.replace('-', '_')}")
    class_name = settings.kind.title().replace("-", "") + "Kind"
    return getattr(module, class_name)(settings)


def checked_settings(kind_name: str, flags: Mapping[str, Any]) -> Settings:
    """The settings for the flags that a user gave. A flag that would do nothing is refused."""
    known = [field.name for field in fields(Settings)]
    for name in flags:
        if name not in known:
            raise InputError(f"{flag(name)} is not for {kind_name}")
    settings = Settings(kind_name, **flags)
    kind = kind_of(settings)
    for name, value in flags.items():
        if value is not False and name not in (*FLAGS_OF_EVERY_KIND, *kind.flags):
            raise InputError(f"{flag(name)} is not for {kind_name}")
    for behaviour in settings.unsupported:
        if behaviour not in kind.behaviours():
            raise InputError(f"--unsupported {behaviour} does nothing: this audit never asks for it")
    return settings


def malformed(answer: Any, wanted: str) -> ReplyProblem:
    return ReplyProblem(MALFORMED, f"the answer is not {wanted}: {brief(answer)}")


class MeasuredError(NamedTuple):
    error: float
    tolerance: float


class Kind(ABC):
    # The fields of `Settings` that it has, beside FLAGS_OF_EVERY_KIND.
    flags: tuple[str, ...] = ("precision", "strict_no_tree", "non_projective", "transposed", "weights")
    extra_names: tuple[str, ...] = ()  # of the target's arguments after the first
    may_raise = True  # where there is no tree, even under --strict-no-tree
    sums_over_trees = False
    exponentiates = False  # its rounding errors, so that huge scores could excuse any answer
    share_of_calls = 1.0  # less, where a call is costly

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.tree_set = settings.tree_set
        self.precision = rounding.PRECISIONS[settings.precision]
        # Each of these is worked out once for a case.
        self.expected = cache(self.reference)
        self.admits = cache(self.is_fair)
        self.rounding = cache(self._rounding)
        self.best = cache(self._best)
        # What `is_close` has seen of the answers that passed.
        self.largest_error: MeasuredError | None = (
            None  # on ordinary scores, under a tolerance that is not loose
        )
        self.largest_share_of_tolerance = 0.0  # on any scores

    # What each kind must define

    @abstractmethod
    def reference(self, case: AuditCase) -> Any:
        """The right answer. Callers use `expected`, which remembers it."""

    @abstractmethod
    def compare(self, case: AuditCase, answer: Any) -> ReplyProblem | None:
        """What is wrong with the target's answer, which is in JSON's types."""

    @abstractmethod
    def assertion(self, case: AuditCase) -> str:
        """`compare` as pytest source, about `answer` and the target's arguments."""

    # The cases

    def behaviours(self) -> list[str]:
        """Those that this audit asks for, unless they are declared unsupported."""
        behaviours = [*SCORE_BEHAVIOURS, "unchanged-input"]
        if self.settings.takes_batches:
            behaviours.append("mixed-lengths")
        if self.settings.padded:
            behaviours.append("nan-padding")
        return behaviours

    def drawn(self, rng: np.random.Generator, draw: Draw, words: int) -> AuditCase:
        """A random case, whose scores `draw` makes."""
        noise = rng.normal(size=(words + 1, words + 1))
        maker = MatrixMaker(rng, random_tree(rng, words, **self.tree_set), noise)
        return self._case(maker, draw(maker))

    def systematic(self, rng: np.random.Generator, words: int) -> dict[str, list[AuditCase]]:
        """Further cases of this length, by family. Here: for each tree, a case in which it alone wins."""
        if words > trees.LONGEST:
            return {}
        every_tree = trees.all_trees(words, **self.tree_set).tolist()
        if len(every_tree) > MOST_PLANTED_TREES * self.share_of_calls:
            return {}
        makers = [MatrixMaker(rng, heads, 3.0 * arcs_of(heads)) for heads in every_tree]
        return {"each-tree": [self._case(maker, maker.noise) for maker in makers]}

    def _case(self, maker: MatrixMaker, scores: np.ndarray) -> AuditCase:
        return AuditCase(rounding.as_sent(scores, self.settings), self.extras(maker, scores))

    def extras(self, maker: MatrixMaker, scores: np.ndarray) -> dict[str, Any]:
        """Draws the arguments after the first."""
        return {}

    def simpler_extras(self, case: AuditCase) -> Iterable[dict[str, Any]]:
        """Changes to those arguments, for shrinking to try."""
        return ()

    def extras_without(self, case: AuditCase, words: range) -> dict[str, Any]:
        """Those arguments, for the sentence without these words."""
        return case.extras

    def is_fair(self, case: AuditCase) -> bool:
        """Whether a target with these settings can fairly be asked this. Callers use `admits`."""
        if not rounding.suits(case.values, self.settings):
            return False
        if not self.settings.supports("no-tree") and not self.has_tree(case):
            return False
        return not (self.exponentiates and self.is_huge(case) and self.tolerance(case) > 0.1)

    # The truth

    def scores(self, case: AuditCase) -> np.ndarray:
        """The case's scores in refparse's conventions."""
        return rounding.as_meant(case.values, self.settings)

    def _best(self, case: AuditCase) -> Tree | None:
        found = trees.best_trees(self.scores(case), 1, **self.tree_set)
        return found[0] if found else None

    def best_tree(self, case: AuditCase) -> Tree:
        """Of a case that has a tree."""
        tree = self.best(case)
        assert tree
        return tree

    def has_tree(self, case: AuditCase) -> bool:
        return bool(np.isfinite(self.scores(case)).all() or self.best(case))

    def exported(self, case: AuditCase) -> tuple[Any, float]:
        """The `expected` and the `tolerance` that `--export` writes."""
        return self.expected(case), self.tolerance(case)

    # Tolerances

    def tolerance(self, case: AuditCase) -> float:
        """The absolute error that the answer may have."""
        return self.precision.least_tolerance + self.rounding(case)

    def _rounding(self, case: AuditCase) -> float:
        """How far rounding may move a sum: by all the scores or, if that is loose, by those that matter."""
        nodes = case.words + 1
        unit = self.precision.error_a_word
        size = rounding.largest_sum(rounding.as_meant(case.values, self.settings))
        if self.sums_over_trees:
            size += rounding.log_count(case.words)
        worst = unit * nodes * size
        if worst < TIGHT or self.is_huge(case) or not self.has_tree(case):
            return worst
        size = self.magnitude(case)
        # Adding a term that is all but 0 loses no more than the term, so small sums have few roundings.
        roundings = min(nodes, size)
        if not self.sums_over_trees:
            # One tree's roundings mostly cancel, until its sum is so large that it swallows whole terms.
            roundings = min(roundings, max(1.5 * nodes**0.5, nodes / 6))
        likely = unit * roundings * size
        return min(worst, max(TIGHT, likely))

    def is_huge(self, case: AuditCase) -> bool:
        return rounding.largest_sum(self.scores(case)) > rounding.ORDINARY * case.words

    def magnitude(self, case: AuditCase) -> float:
        """The size of the sums that bear on the answer, with or without each word's best score taken off."""
        scores = np.where(rounding.ignored_cells(case.words + 1), -np.inf, self.scores(case))[:, 1:]
        best_trees_arcs = scores[self.best_tree(case).heads, range(case.words)]
        below_favourites = scores.max(axis=0) - best_trees_arcs
        return float(2 + np.abs(best_trees_arcs).sum() + below_favourites.sum() + self.spread(case))

    def spread(self, case: AuditCase) -> float:
        """How far the sums behind the answer lie from the best tree's score."""
        if not self.sums_over_trees:
            return 0.0
        return trees.log_partition(self.scores(case), **self.tree_set) - self.best_tree(case).score

    def is_close(self, case: AuditCase, errors: ArrayLike, tolerances: ArrayLike) -> bool:
        """Whether each error is within its tolerance. If so, they count towards what a pass reports."""
        errors = np.ravel(errors)
        tolerances = np.ravel(tolerances)
        if (errors > tolerances).any():
            return False
        share = float((errors / tolerances).max())
        self.largest_share_of_tolerance = max(self.largest_share_of_tolerance, share)
        largest = errors.argmax()
        is_largest_so_far = self.largest_error is None or errors[largest] > self.largest_error.error
        if is_largest_so_far and tolerances[largest] <= LOOSE and not self.is_huge(case):
            self.largest_error = MeasuredError(float(errors[largest]), float(tolerances[largest]))
        return True

    def limits_of_a_pass(self, cases: list[AuditCase]) -> list[str]:
        """Notes on what a pass of these cases does not show."""
        tolerances = {case: self.tolerance(case) for case in cases if not self.is_huge(case)}
        loose = [case for case, tolerance in tolerances.items() if tolerance > LOOSE]
        tight = [case for case, tolerance in tolerances.items() if tolerance <= LOOSE]
        if not loose:
            return []
        shortest = min(case.words for case in loose)
        note = f"All but unjudged: {len(loose)} cases of {shortest} words or more, "
        note += f"where rounding excuses an error above {LOOSE}."
        if tight:
            longest = max(tight, key=lambda case: (case.words, -tolerances[case]))
            note += f" The longest other case has {longest.words} words, "
            note += f"and a tolerance of {tolerances[longest]:.2g}."
        return [note]

    # Judging a reply

    def judge(self, call: Call, reply: Reply) -> ReplyProblem | None:
        if reply.failure:
            return self.misconduct(call, reply)
        answers = reply.answer if self.settings.takes_batches else [reply.answer]
        if not isinstance(answers, list) or len(answers) != len(call.cases):
            if all(map(self.needs_answer, call.cases)):
                return malformed(answers, f"a list of {len(call.cases)} answers")
            return None
        for row, (case, answer) in enumerate(zip(call.cases, answers)):
            problem = self._judge_one(case, answer)
            if problem:
                return problem._replace(sentence=row)
        return self.misconduct(call, reply)

    def _judge_one(self, case: AuditCase, answer: Any) -> ReplyProblem | None:
        if not self.needs_answer(case) or (self.exponentiates and self.rounding(case) > HOPELESS):
            return None
        if self.settings.padded and isinstance(answer, list):
            answer = self.unpadded(case, answer)
        problem = self.compare(case, answer)
        if problem and not self.has_tree(case):
            return problem._replace(name="no-tree")
        return problem

    def needs_answer(self, case: AuditCase) -> bool:
        """Where no tree exists anything passes, unless the user asks for more."""
        return self.settings.strict_no_tree or self.has_tree(case)

    def unpadded(self, case: AuditCase, answer: list[Any]) -> Any:
        """The part of a padded batch's answer that is about the sentence's own words."""
        return answer

    def excuses_exception(self, call: Call) -> bool:
        may_raise = self.may_raise or not self.settings.strict_no_tree
        return may_raise and not all(map(self.has_tree, call.cases))

    def misconduct(self, call: Call, reply: Reply) -> ReplyProblem | None:
        """What is wrong with a reply, whatever its answer."""
        if reply.changed_input and self.settings.supports("unchanged-input"):
            return ReplyProblem(CHANGED_INPUT, "the call changed its input")
        if not reply.failure or (reply.failure == EXCEPTION and self.excuses_exception(call)):
            return None
        return ReplyProblem(reply.failure, reply.detail, {"printed": reply.printed} if reply.printed else {})
