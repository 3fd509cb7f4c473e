"""The response fields, as the model gives them and as the caller gets them."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field, ValidationError

from holistic.errors import Invalid, Problem
from holistic.llm.tools import ToolUse
from holistic.safety.concerns import Concern
from holistic.safety.replies import Safety
from memory.character.almost_moments import AlmostMomentUsed
from memory.character.facts import CharacterCategory
from memory.chat.news import Headline
from memory.chat.tic_tac_toe import Status
from memory.chat.whiteboard import Cell, WhiteboardAction


class CalendarAction(BaseModel):
    action: Literal["create", "delete", "list"]
    summary: str | None = None
    start: str | None = Field(None, description="ISO 8601, such as 2027-01-11T09:30.")
    end: str | None = None
    timezone: str | None = None
    event_ids: list[str] | None = None


class SelfInfo(BaseModel):
    category: CharacterCategory
    key: str
    value: str


class NewsAction(BaseModel):
    action: Literal["fetch"]


class SelfieAction(BaseModel):
    scene: Annotated[str, Field(min_length=1, max_length=1000)]
    mood: Annotated[str, Field(max_length=200)] | None = None
    outfit_hint: Annotated[str, Field(max_length=200)] | None = None


class ResponseFields(BaseModel):
    text_response: str = Field(description="What you say to the member.")
    action_id: str | None = Field(None, description="One of your video actions.")
    user_transcription: str | None = Field(None, description="Null: the server fills it in.")
    open_app: str | None = Field(None, description="One of your app links, to open.")
    calendar_action: CalendarAction | None = Field(None, description="Unless the tool did it.")
    game_move: Cell | None = Field(None, description="Your tic-tac-toe move: a free cell, 0 to 8.")
    user_move_detected: Cell | None = Field(
        None, description="The member's new tic-tac-toe move, from their words or picture: 0 to 8."
    )
    news_action: NewsAction | None = Field(None, description="Show the latest headlines.")
    whiteboard_action: WhiteboardAction | None = None
    selfie_action: SelfieAction | None = Field(None, description="Send a picture of yourself.")
    store_self_info: SelfInfo | None = Field(None, description="A new fact about yourself.")
    almost_moment_used: AlmostMomentUsed | None = Field(
        None, description="The almost-moment that your reply uses."
    )
    concern: Concern | None = Field(
        None, description="Null, unless their last message shows that someone is at risk now."
    )


class FieldWarning(BaseModel):
    field: str
    code: str
    message: str


class BoardState(BaseModel):
    cells: list[Literal["X", "O"] | None]
    status: Status


class Change(BaseModel):
    tool: str
    summary: str


def changes_in(calls: Iterable[Mapping[str, Any]]) -> list[dict[str, str]]:
    """Read from the stored calls each time, so that masking a forgotten fact there is enough."""
    return [{"tool": c["name"], "summary": c["message"]} for c in calls if c.get("changed")]


class TurnResult(ResponseFields):
    """What was really done. A refused field is null, and has a warning."""

    changes: list[Change] = Field([], description="What was changed. Show it beside the reply.")
    tool_calls: list[ToolUse] = []
    warnings: list[FieldWarning] = []
    board: BoardState | None = None
    headlines: list[Headline] = []
    selfie_job_id: UUID | None = None
    safety: Safety | None = None

    def warn(self, field: str, problem: Problem) -> None:
        self.warnings.append(FieldWarning(field=field, code=problem.code, message=problem.detail))

    def refuse(self, field: str, problem: Problem) -> None:
        setattr(self, field, None)
        self.warn(field, problem)


def read_response(text: str, given: Mapping[str, Any]) -> TurnResult:
    """Validate each field alone, so that one bad action costs neither the reply nor the others."""
    result = TurnResult(text_response=text)
    for field in ResponseFields.model_fields:
        if field == "text_response" or given.get(field) in (None, ""):
            continue
        try:
            alone = ResponseFields.model_validate({"text_response": text, field: given[field]})
        except ValidationError as error:
            result.warn(field, Invalid.from_pydantic(error, most=3))
        else:
            setattr(result, field, getattr(alone, field))
    return result
