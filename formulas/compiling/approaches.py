"""Chooses an approach to compiling, and checks the seed that it writes."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Any

from formulas.compiling.agenda_check import findings_of
from formulas.compiling.model_session import MAX_FIXES, CompileFailed, Event, ModelSession, checked
from formulas.compiling.outline import compile_outline, is_outline
from formulas.compiling.plan_and_act import plan_and_act
from formulas.compiling.prose.reading import Judged
from formulas.compiling.react import MAX_EDITS, react
from formulas.compiling.reflexion import MAX_ROUNDS, reflexion
from formulas.language import Finding, InvalidSeed, load
from holistic.llm import gateway


class Approach(StrEnum):
    PLAN_AND_ACT = "plan_and_act"
    REACT = "react"
    REFLEXION = "reflexion"
    OUTLINE = "outline"


MOST_CALLS = {
    Approach.PLAN_AND_ACT: 3 + MAX_FIXES,
    Approach.REACT: 2 + MAX_EDITS + MAX_FIXES,
    Approach.REFLEXION: 4 + 3 * MAX_ROUNDS + MAX_FIXES,
}
_WRITERS = {
    Approach.PLAN_AND_ACT: plan_and_act,
    Approach.REACT: react,
    Approach.REFLEXION: reflexion,
}


@dataclass(frozen=True)
class Compiled:
    seed: dict[str, Any]
    problems: list[Finding]
    assumptions: list[str]
    model_calls: int = 0


def choose_approach(agenda: str, wanted: str | None) -> Approach:
    """The approach to take. Refuses now what no model call could put right."""
    needs_model = not is_outline(agenda) and gateway.configured("judging")
    approach = Approach(wanted or (Approach.PLAN_AND_ACT if needs_model else Approach.OUTLINE))
    if approach is not Approach.OUTLINE:
        gateway.require_model("judging")
    return approach


def compile_agenda(
    agenda: str, approach: str | None = None, *, record: Callable[[Event], None] = lambda _: None
) -> Compiled:
    """A seed with no error, by itself or against its agenda; or a Problem. Stores nothing."""
    chosen = choose_approach(agenda, approach)
    if chosen is Approach.OUTLINE:
        return _from_outline(agenda, record)
    session = ModelSession(agenda, record)
    best = _fixed(session, _WRITERS[chosen](session))
    return Compiled(best.seed, best.findings, best.assumptions, session.calls)


def _fixed(session: ModelSession, judged: Judged) -> Judged:
    while judged.errors or not judged.seed:
        before = judged.reading
        findings = judged.findings or [Finding("error", "misread", "agenda", "It went unread.")]
        if not (wanted := judged.wanted()):
            raise CompileFailed(findings)
        session.spend_fix(findings)
        judged = session.insist(partial(session.write, "fix", before, wanted), findings)
        # The same question would get the same answer again.
        if judged.reading == before:
            raise CompileFailed(findings)
    return judged


def _from_outline(agenda: str, record: Callable[[Event], None]) -> Compiled:
    written = compile_outline(agenda)
    findings = findings_of(load(written.seed), agenda)
    record(checked(written.seed, findings))
    if any(finding.severity == "error" for finding in findings):
        raise InvalidSeed(findings)
    return Compiled(written.seed, findings, list(written.assumptions))
