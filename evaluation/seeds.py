"""A seed from prose is sound if, with every document read rightly, it gives each right verdict."""

import re
import tomllib
from datetime import date, timedelta
from importlib.resources import files
from typing import Any

from pydantic import BaseModel

from evaluation.outcome import Outcome
from formulas.compiling.approaches import Approach, compile_agenda
from formulas.compiling.model_session import CHECK, CompileFailed, Event
from formulas.language import REVIEW_DATE, Formula, load

_TODAY = date(2025, 6, 30)


class PolicyCase(BaseModel):
    agenda: str
    facts: dict[str, str]
    cases: list[list[str]]
    short: bool = False


def policy_cases() -> list[PolicyCase]:
    text = (files("evaluation") / "policies.toml").read_text(encoding="utf-8")
    return [PolicyCase(**each) for each in tomllib.loads(text)["policies"]]


def gives_a_sound_seed(policy: PolicyCase) -> Outcome:
    events: list[Event] = []
    try:
        compiled = compile_agenda(policy.agenda, Approach.PLAN_AND_ACT, record=events.append)
    except CompileFailed as failure:
        faults, warnings = [f"Refused: {failure.detail}"], []
    else:
        faults = wrong_verdicts(policy, load(compiled.seed))
        warnings = [f"Warning: {finding.message}" for finding in compiled.problems]
    replies = [f"{event.kind}: {event.content}" for event in events if event.kind != CHECK]
    return Outcome(passed=not faults, lines=[*replies, *warnings, *faults])


def wrong_verdicts(policy: PolicyCase, formula: Formula) -> list[str]:
    faults = []
    for right, *documents in policy.cases:
        rows = [_row(policy, formula, document.split()) for document in documents]
        if (given := formula.evaluate(rows, as_of=_TODAY).verdict) != right:
            faults.append(f"Differs: {documents} gives {given}, not {right}.")
    return faults


def _row(policy: PolicyCase, formula: Formula, words: list[str]) -> dict[str, Any]:
    """A field is true if the document has the facts that it names, or with "or" one of them."""
    days = next((int(word) for word in words if word.isdecimal()), 0)
    row: dict[str, Any] = {REVIEW_DATE: str(_TODAY - timedelta(days))}
    for field in formula.fields:
        asked = field.description.partition(". Background:")[0].rpartition(": ")[2]
        held = [
            fact in words for fact, sign in policy.facts.items() if re.search(sign, asked, re.I)
        ]
        row[field.name] = any(held) if " or " in asked else bool(held) and all(held)
    return row
