"""REFLEXION: a first draft, then rounds of critique, reflection and revision. The best wins."""

from contextlib import suppress
from typing import Annotated

from pydantic import Field

from formulas.compiling.model_session import ModelSession
from formulas.compiling.plan_and_act import plan_and_act
from formulas.compiling.prose.reading import Judged
from holistic.llm.failures import BadReply
from holistic.text.lenient import Lenient

MAX_ROUNDS = 2


class Issue(Lenient):
    sentence: int
    fault: str


class Critique(Lenient):
    is_faithful: bool = False
    issues: Annotated[list[Issue], Field(json_schema_extra={"maxItems": 3})]


class Reflection(Lenient):
    lesson: str


def reflexion(session: ModelSession) -> Judged:
    """Four calls if the draft has no fault, and three more for each round."""
    versions = [plan_and_act(session)]
    critiques: list[dict[int, list[str]]] = []
    lessons: list[str] = []
    # An unusable reply ends the rounds; the versions so far still stand.
    with suppress(BadReply):
        critiques.append(_critique(session, versions[-1]))
        while critiques[-1] and len(versions) <= MAX_ROUNDS:
            reading, wanted = versions[-1].reading, critiques[-1]
            issues = [(number, " ".join(faults)) for number, faults in wanted.items()]
            lessons.append(session.ask("reflect", Reflection, issues=issues).lesson)
            versions.append(session.write("revise", reading, wanted, lessons=lessons))
            if versions[-1].reading == reading:
                break
            critiques.append(_critique(session, versions[-1]))

    def faults(index: int) -> tuple[float, ...]:
        issues = len(critiques[index]) if index < len(critiques) else float("inf")
        return not versions[index].seed, len(versions[index].errors), issues

    return versions[min(range(len(versions)), key=faults)]


def _critique(session: ModelSession, version: Judged) -> dict[int, list[str]]:
    """The faults that the model finds in the rules as code words them, and those of the checker."""
    reading = version.reading
    readings = [(number, reading.said(number)) for number in sorted(reading.rules)]
    critique = session.ask("critique", Critique, readings=readings)
    issues = [] if critique.is_faithful else critique.issues
    return {i.sentence: [i.fault] for i in issues if i.sentence in reading.rules} | version.faults
