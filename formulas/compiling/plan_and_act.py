"""PLAN_AND_ACT: observe the verdicts, plan the search, then write every rule. Three calls."""

from formulas.compiling.model_session import ModelSession
from formulas.compiling.prose.reading import Judged, judge


def plan_and_act(session: ModelSession) -> Judged:
    reading = session.begin()
    if not reading.unread:
        return judge(reading)
    return session.insist(lambda: session.write("act", reading, dict.fromkeys(reading.unread, ())))
