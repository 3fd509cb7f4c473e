"""How much a day should ask of a member."""

from collections.abc import Sequence
from datetime import date

from routines.common.choices import Readiness
from routines.models import Sleep
from routines.planning.day.situation import ChosenReadiness
from routines.readiness.rule_outcomes import RuleOutcome, deciding
from routines.timing import readiness_estimate

# Members and calendar feeds see the reason, so it does not say what happened.
AFTER_A_CRISIS = ChosenReadiness(Readiness.RECOVERY, "safety", "A gentler day for now.")


def choose_readiness(
    day: date, asked: Readiness | None, found: list[RuleOutcome], sleeps: Sequence[Sleep]
) -> ChosenReadiness:
    if asked:
        return ChosenReadiness(asked, "request", "The request asked for it.")
    if ruled := deciding(found):
        mode, outcome = ruled
        chosen = ChosenReadiness(mode, "rule", f"Their recent notes gave {outcome}.")
    else:
        chosen = _from_rest(day, sleeps)
    doubt = next((outcome for outcome in found if outcome.doubt), None)
    if doubt and (chosen.mode == Readiness.PERFORMANCE or chosen.source == "default"):
        reason = f"{doubt.assessment.seed} is not settled, so the day asks no more than usual."
        return ChosenReadiness(Readiness.PRODUCTIVE, "rule", reason)
    return chosen


def _from_rest(day: date, sleeps: Sequence[Sleep]) -> ChosenReadiness:
    """That morning's score, or else the day before's. A night's outranks a nap's."""
    recent = (each for each in sleeps if 0 <= (day - each.day).days <= 1)
    if scores := [(e.day, not e.is_nap, e.score) for e in recent if e.score is not None]:
        scored = readiness_estimate.from_score(max(scores)[2])
        return ChosenReadiness(scored.mode, "wearable", scored.reason)
    minutes = [(each.day, each.minutes_slept) for each in sleeps]
    if slept := readiness_estimate.from_minutes(minutes, day=day):
        return ChosenReadiness(slept.mode, "sleep", slept.reason)
    return ChosenReadiness()
