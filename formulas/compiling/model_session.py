"""The model calls of one compile. Each is recorded, and only three may be spent on fixes."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel

from formulas.compiling.prose.reading import Judged, Observations, Plan, Reading, judge
from formulas.compiling.prose.rules import reply_type
from formulas.compiling.prose.sentences import cue, read_sentences
from formulas.language import Finding
from holistic.errors import Problem
from holistic.llm import gateway
from holistic.llm.failures import BadReply
from holistic.llm.prompts import render

CHECK = "check"
MAX_FIXES = 3

Value = TypeVar("Value", bound=BaseModel)
Result = TypeVar("Result")


@dataclass(frozen=True)
class Event:
    """A model call, or a check of the seed that it led to."""

    kind: str
    prompt: str = ""
    content: str = ""
    findings: Sequence[Finding] = ()
    error: str = ""


class CompileFailed(Problem):
    status = 422
    code = "compile_failed"

    def __init__(self, findings: Sequence[Finding]) -> None:
        first = next(finding for finding in findings if finding.severity == "error")
        super().__init__(
            f"The model wrote no sound seed. {first.message}",
            problems=[finding.as_dict() for finding in findings],
        )


@dataclass
class ModelSession:
    agenda: str
    record: Callable[[Event], None]
    calls: int = field(default=0, init=False)
    fixes: int = field(default=0, init=False)
    # What was wrong with the last reply, if it could not be used.
    _cause: str = field(default="", init=False)

    def ask(self, step: str, kind: type[Value], **values: Any) -> Value:
        """Exactly one call. The gateway's own repairs are off, as they'd overrun the budget."""
        values |= {"sentences": read_sentences(self.agenda), "cause": self._cause}
        names = ["agenda", step, *["again"] * bool(self._cause)]
        user = "\n\n".join(render("formulas", f"compile/{name}.txt", **values) for name in names)
        self.calls += 1
        try:
            answer = gateway.answer(
                kind,
                purpose=f"compile.{step}",
                system=render("formulas", "compile/system.txt"),
                user=user,
                repairs=0,
                # Some servers take a schema and ignore it.
                show_schema=bool(self._cause),
            )
        except Problem as failure:
            text = failure.text if isinstance(failure, BadReply) else ""
            self._cause = " ".join(failure.faults) if isinstance(failure, BadReply) else ""
            self.record(Event(step, user, text, error=failure.detail))
            raise
        self._cause = ""
        self.record(Event(step, user, answer.text))
        return answer.value

    def insist(self, call: Callable[[], Result], findings: Sequence[Finding] = ()) -> Result:
        """Ask for what can't be done without. Each unusable reply uses up one of the fixes."""
        while True:
            try:
                return call()
            except BadReply as bad:
                self.spend_fix([*findings, Finding("error", bad.code, "reply", self._cause)])

    def spend_fix(self, findings: Sequence[Finding]) -> None:
        if self.fixes == MAX_FIXES:
            raise CompileFailed(findings)
        self.fixes += 1

    def begin(self) -> Reading:
        """OBSERVE and PLAN, with which every approach starts."""
        observed = self.insist(partial(self.ask, "observe", Observations))
        return Reading(self.agenda, observed, self.insist(partial(self.ask, "plan", Plan)))

    def write(
        self, step: str, reading: Reading, wanted: Mapping[int, Sequence[str]], **values: Any
    ) -> Judged:
        """Asks for the rules of the `wanted` sentences, and shows what was wrong with each."""
        asked = [each for each in reading.sentences if each.number in wanted]
        is_scored = bool(cue("scoring", self.agenda))
        kind = reply_type(asked, is_scored=is_scored, thinks=step == "react")
        shown = [(each, wanted[each.number]) for each in asked]
        reply = self.ask(step, kind, asked=shown, labels=reading.labels, **values)
        written = {each.number: getattr(reply, f"s{each.number}") for each in asked}
        judged = judge(replace(reading, rules={**reading.rules, **written}))
        self.record(checked(judged.seed, judged.findings))
        return judged


def checked(seed: dict[str, Any], findings: Sequence[Finding]) -> Event:
    content = json.dumps(seed, ensure_ascii=False) if seed else ""
    return Event(CHECK, content=content, findings=findings)
