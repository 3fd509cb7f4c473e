"""REACT: one edit a call, with the checker's findings fed back after each."""

from typing import Literal

from formulas.compiling.model_session import CheckedDraft, ModelSession
from formulas.compiling.seed_reply import (
    DraftField,
    DraftStep,
    Extract,
    Few,
    Filter,
    Many,
    SearchStrategy,
    SeedDraft,
)
from formulas.language import fold
from holistic.llm.failures import BadReply
from holistic.text.lenient import Lenient

MAX_EDITS = 10


class Edit(Lenient):
    thought: str = ""
    action: Literal["set_keywords", "add_fields", "set_compute", "set_search_strategy", "finish"]
    task_name: str = ""
    keywords: Many = []
    fields: list[DraftField] = []
    remove_fields: Few = []
    compute: list[DraftStep] = []
    output: Few = []
    search_strategy: SearchStrategy | None = None
    assumptions: Many = []


def react(session: ModelSession) -> CheckedDraft:
    draft = SeedDraft(extract=Extract(), compute=[])
    current = CheckedDraft(draft, [])
    history: list[str] = []
    for calls_left in range(MAX_EDITS, 0, -1):
        try:
            edit = session.ask(
                "react",
                Edit,
                draft=current.draft,
                findings=current.findings,
                history=history,
                calls_left=calls_left,
            )
        except BadReply as failure:
            history.append(f"Your reply could not be used: {' '.join(failure.faults)}")
            continue
        current = session.judge(_edited(current.draft, edit))
        if edit.action == "finish" and not current.errors:
            break
        refused = " (refused: errors remain)" if edit.action == "finish" else ""
        history.append(f"{edit.action}{refused}: {edit.thought[:200]}")
    # If no reply was usable, the empty draft has not met the checker yet.
    return session.judge(draft) if current.draft is draft else current


def _edited(draft: SeedDraft, edit: Edit) -> SeedDraft:
    changes: dict[str, object] = {
        "task_name": edit.task_name or draft.task_name,
        "assumptions": list(dict.fromkeys([*draft.assumptions, *edit.assumptions])),
    }
    match edit.action:
        case "set_keywords":
            changes["filter"] = Filter(keywords=edit.keywords)
        case "add_fields":
            fields = {fold(field.name): field for field in (*draft.extract.fields, *edit.fields)}
            removed = set(map(fold, edit.remove_fields))
            changes["extract"] = Extract(fields=[f for k, f in fields.items() if k not in removed])
        case "set_compute":
            changes["compute"] = edit.compute
            changes["output"] = edit.output or [step.name for step in reversed(edit.compute)]
        case "set_search_strategy":
            changes["search_strategy"] = edit.search_strategy or SearchStrategy()
    return draft.model_copy(update=changes)
