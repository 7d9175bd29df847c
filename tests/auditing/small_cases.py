"""Cases that are small enough to work out by hand, and targets that run in the test's own process."""

from math import inf

import numpy as np

from refparse.auditing.cases.calls import AuditCase, Call, Reply
from refparse.auditing.kinds import kind_of
from refparse.auditing.running.session import Session
from refparse.auditing.settings import Settings
from refparse.auditing.targets.function import Target

# The heads [2, 0] score 10, [0, 1] score 5, and the two roots of [0, 0] score 3.
TWO_WORDS = [[0, 1, 2], [0, 0, 4], [0, 8, 0]]
NO_TREE = [[0, -inf, -inf], [0, 0, 4], [0, 8, 0]]
ONE_WORD = [[0, 3], [0, 0]]


def kind(name, **flags):
    return kind_of(Settings(name, **flags))


def case(scores, **extras):
    return AuditCase(np.array(scores, float), extras)


def level(words, score=0, **extras):
    """A sentence whose arcs all have this score."""
    return case(np.full((words + 1, words + 1), score), **extras)


def gold(heads, actions=()):
    return AuditCase(np.array(heads), {"actions": list(actions)})


def call(*cases, family="gaussian", padding=0.0):
    return Call(family, cases, padding)


class Scripted(Target):
    """Its `script` makes the reply to a call. It remembers the calls since it was last stopped."""

    name = "target"

    def __init__(self, settings, script):
        self.settings = settings
        self.script = script
        self.asked = []

    def ask(self, call, timeout):
        self.asked.append(call)
        return self.script(call)

    def stop(self):
        self.asked.clear()


def session_of(name, script=lambda call: Reply(), **flags):
    its_kind = kind(name, **flags)
    return Session(its_kind, Scripted(its_kind.settings, script))
