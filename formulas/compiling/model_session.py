"""The model calls of one compile. Each is recorded, and only three may be spent on fixes."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import BaseModel

from formulas.compiling.agenda_check import findings_of
from formulas.compiling.seed_reply import SeedDraft
from formulas.language import Finding, InvalidSeed, load
from holistic.errors import Problem
from holistic.llm import gateway
from holistic.llm.failures import BadReply
from holistic.llm.prompts import render

CHECK = "check"
MAX_FIXES = 3
MAX_FINDINGS_SHOWN = 12

Value = TypeVar("Value", bound=BaseModel)


@dataclass(frozen=True)
class Event:
    """A model call, or a check of the seed that it led to."""

    kind: str
    prompt: str = ""
    content: str = ""
    findings: Sequence[Finding] = ()
    error: str = ""


@dataclass(frozen=True)
class CheckedDraft:
    draft: SeedDraft
    findings: list[Finding]
    loads: bool = False

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


class CompileFailed(Problem):
    status = 422
    code = "compile_failed"

    def __init__(self, cause: str, findings: Sequence[Finding]) -> None:
        super().__init__(
            f"The model wrote no sound seed, even after {MAX_FIXES} fixes. {cause}",
            problems=[finding.as_dict() for finding in findings],
        )


@dataclass
class ModelSession:
    agenda: str
    record: Callable[[Event], None]
    calls: int = field(default=0, init=False)
    fixes: int = field(default=0, init=False)

    def ask(self, step: str, kind: type[Value], **values: Any) -> Value:
        """Exactly one call. The gateway's own repairs are off, as they'd overrun the budget."""
        system, user = self._prompts(step, values)
        self.calls += 1
        try:
            answer = gateway.answer(
                kind, purpose=f"compile.{step}", system=system, user=user, repairs=0
            )
        except Problem as failure:
            text = failure.text if isinstance(failure, BadReply) else ""
            self.record(Event(step, user, text, error=failure.detail))
            raise
        self.record(Event(step, user, answer.text))
        return answer.value

    def insist(self, step: str, kind: type[Value], **values: Any) -> Value:
        """Ask for what can't be done without. Each unusable reply uses up one of the fixes."""
        cause = ""
        while True:
            try:
                return self.ask(step, kind, cause=cause, **values)
            except BadReply as bad:
                cause = " ".join(bad.faults)
                error = Finding("error", bad.code, step, cause)
                self.spend_fix([*values.get("findings", ()), error])

    def spend_fix(self, findings: Sequence[Finding]) -> None:
        if self.fixes == MAX_FIXES:
            first = next(finding for finding in findings if finding.severity == "error")
            raise CompileFailed(f"{first.path}: {first.message}", findings)
        self.fixes += 1

    def judge(self, draft: SeedDraft) -> CheckedDraft:
        seed = draft.stored()
        try:
            formula = load(seed)
        except InvalidSeed as refusal:
            candidate = CheckedDraft(draft, refusal.findings)
        else:
            candidate = CheckedDraft(draft, findings_of(formula, self.agenda), loads=True)
        self.record(checked(seed, candidate.findings))
        return candidate

    def _prompts(self, step: str, values: dict[str, Any]) -> tuple[str, str]:
        shown = {
            key: value.model_dump_json(exclude_defaults=True)
            if isinstance(value, BaseModel)
            else value
            for key, value in values.items()
        }
        findings = sorted(values.get("findings", ()), key=lambda each: each.severity != "error")
        shown |= {"findings": findings[:MAX_FINDINGS_SHOWN], "agenda": self.agenda}
        system = ["system"] if step in ("observe", "plan") else ["system", "seed"]
        user = ["agenda", "draft", step] if "draft" in values else ["agenda", step]
        if values.get("cause"):
            user.append("again")
        return _joined(system, {}), _joined(user, shown)


def checked(seed: dict[str, Any], findings: Sequence[Finding]) -> Event:
    return Event(CHECK, content=json.dumps(seed, ensure_ascii=False), findings=findings)


def _joined(names: Sequence[str], values: dict[str, Any]) -> str:
    return "\n\n".join(render("formulas", f"compile/{name}.txt", **values) for name in names)
