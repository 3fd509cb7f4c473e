"""REACT: a thought and a few sentences a call, with the checker's findings fed back after each."""

from contextlib import suppress
from math import ceil

from formulas.compiling.model_session import ModelSession
from formulas.compiling.prose.reading import Judged, judge
from holistic.llm.failures import BadReply

MAX_EDITS = 8
# The rest of the edits are left for corrections.
_FIRST_PASS = 4


def react(session: ModelSession) -> Judged:
    current = judge(session.begin())
    at_once = ceil(len(current.reading.unread) / _FIRST_PASS)
    for _ in range(MAX_EDITS):
        before = current.reading
        if not (wanted := current.wanted(at_once)):
            break
        with suppress(BadReply):
            current = session.write("react", before, wanted)
            if current.reading == before:
                break
    return current
