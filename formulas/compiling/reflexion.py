"""REFLEXION: a first draft, then rounds of critique, reflection and revision. The best wins."""

from contextlib import suppress

from formulas.compiling.model_session import CheckedDraft, ModelSession
from formulas.compiling.plan_and_act import plan_and_act
from formulas.compiling.seed_reply import Few, SeedDraft
from holistic.llm.failures import BadReply
from holistic.text.lenient import Lenient

MAX_ROUNDS = 2


class Critique(Lenient):
    issues: Few


class Reflection(Lenient):
    lessons: Few


def reflexion(session: ModelSession) -> CheckedDraft:
    """Seven calls if the first revision has no fault, otherwise ten."""
    versions = [plan_and_act(session)]
    critiques: list[list[str]] = []
    lessons: list[str] = []
    # An unusable reply ends the rounds; the versions so far still stand.
    with suppress(BadReply):
        critiques.append(_critique(session, versions[-1]))
        for _ in range(MAX_ROUNDS):
            latest = versions[-1]
            review = {"draft": latest.draft, "findings": latest.findings, "issues": critiques[-1]}
            lessons += session.ask("reflect", Reflection, **review).lessons
            versions.append(
                session.judge(session.ask("revise", SeedDraft, lessons=lessons, **review))
            )
            critiques.append(_critique(session, versions[-1]))
            if not versions[-1].errors and not critiques[-1]:
                break

    def faults(index: int) -> tuple[float, ...]:
        version = versions[index]
        issues = len(critiques[index]) if index < len(critiques) else float("inf")
        return not version.loads, len(version.errors), issues, len(version.findings), -index

    return versions[min(range(len(versions)), key=faults)]


def _critique(session: ModelSession, version: CheckedDraft) -> list[str]:
    return session.ask("critique", Critique, draft=version.draft, findings=version.findings).issues
