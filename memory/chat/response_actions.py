"""What the server does about each response field. A refusal never costs the member their reply."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from holistic.errors import Conflict, Forbidden, NotConfigured, Problem
from holistic.llm.tool_loop import use_tool
from holistic.llm.tools import ToolContext, ToolResult
from memory.character.almost_moments import log_moments
from memory.chat.allowed_links import is_under
from memory.chat.news import fetch_headlines
from memory.chat.response_fields import TurnResult
from memory.chat.saved_game import board_state, current_board, save_board
from memory.chat.selfies import request_selfie
from memory.chat.tic_tac_toe import CHARACTER, MEMBER
from memory.models import Character, Turn
from memory.models.keys import normalize_key


@dataclass(frozen=True)
class TurnContext:
    turn: Turn
    character: Character
    tool_context: ToolContext


_field_tools: dict[str, Callable[..., ToolResult]] = {}


def register_field_tool(field: str, tool: Callable[..., ToolResult]) -> None:
    """Have `tool` carry out a response field. An app calls this from its `ready` method."""
    _field_tools[field] = tool


def fetch_news(result: TurnResult, character: Character) -> None:
    """This is not among the handlers, because it waits on the network and they may not."""
    if not result.news_action:
        return
    if feeds := list(character.news_feeds.all()):
        result.headlines, problems = fetch_headlines(feeds)
        for problem in problems:
            result.warn("news_action", problem)
    else:
        detail = f"No news feed is configured for {character.name}. Staff add them in admin."
        result.refuse("news_action", NotConfigured(detail))


def apply_actions(result: TurnResult, current: TurnContext) -> None:
    """Call this in the transaction that ends the turn, so that each action happens once."""
    for field, handler in HANDLERS.items():
        if getattr(result, field) is not None:
            try:
                handler(result, current)
            except Problem as problem:
                result.refuse(field, problem)
    _play(result, current.tool_context)
    result.user_transcription = current.turn.transcription or None
    result.almost_moment_used = log_moments(
        member=current.tool_context.member,
        character=current.character,
        text=result.text_response,
        reported=result.almost_moment_used,
        now=current.tool_context.now,
    )


def _video(result: TurnResult, current: TurnContext) -> None:
    allowed = {each.action_id for each in current.character.video_actions.all()}
    if result.action_id not in allowed:
        raise Forbidden("That is not one of the character's video actions.", code="not_allowed")


def _app(result: TurnResult, current: TurnContext) -> None:
    links = current.character.app_links.all()
    if not any(is_under(result.open_app or "", link.prefix) for link in links):
        raise Forbidden("That link is not one of the character's app links.", code="not_allowed")


def _calendar(result: TurnResult, current: TurnContext) -> None:
    assert result.calendar_action
    wanted = result.calendar_action.model_dump(exclude_none=True)

    def same(done: dict[str, Any]) -> bool:
        if done["action"] != wanted["action"]:
            return False
        if wanted.get("event_ids") and done.get("event_ids"):
            return set(wanted["event_ids"]) <= set(map(str, done["event_ids"]))
        short, long = sorted(
            (normalize_key(a.get("summary") or "") for a in (done, wanted)), key=len
        )
        return short in long and (
            wanted["action"] != "create" or _same_time(done.get("start"), wanted.get("start"))
        )

    _use_once("calendar_action", wanted, same, result, current.tool_context)


def _self_info(result: TurnResult, current: TurnContext) -> None:
    assert result.store_self_info
    wanted = result.store_self_info.model_dump()

    def same(done: dict[str, Any]) -> bool:
        return all(normalize_key(done[f]) == normalize_key(wanted[f]) for f in ("key", "value"))

    _use_once("store_self_info", wanted, same, result, current.tool_context)


def _selfie(result: TurnResult, current: TurnContext) -> None:
    assert result.selfie_action
    result.selfie_job_id = request_selfie(
        result.selfie_action,
        turn=current.turn,
        character=current.character,
        actor=current.tool_context.actor,
    ).pk


HANDLERS: dict[str, Callable[[TurnResult, TurnContext], None]] = {
    "action_id": _video,
    "open_app": _app,
    "calendar_action": _calendar,
    "store_self_info": _self_info,
    "selfie_action": _selfie,
}


def _play(result: TurnResult, context: ToolContext) -> None:
    moves = {"user_move_detected": MEMBER, "game_move": CHARACTER}
    board = before = current_board(member=context.member, now=context.now)
    for field, mark in moves.items():
        if (cell := getattr(result, field)) is not None:
            try:
                board = board.play(mark, cell)
            except Problem as problem:
                result.refuse(field, problem)
    if board != before:
        save_board(board, member=context.member, now=context.now)
    if board.last_mover:
        result.board = board_state(board)


def _use_once(
    field: str,
    arguments: dict[str, Any],
    same: Callable[[dict[str, Any]], bool],
    result: TurnResult,
    context: ToolContext,
) -> None:
    """Call the field's tool, unless the model already made the same call in this turn."""
    name = _field_tools[field].__name__
    if any(use.name == name and use.ok and same(use.arguments) for use in result.tool_calls):
        return
    use = use_tool(name, context, arguments)
    result.tool_calls.append(use)
    if not use.ok:
        raise Conflict(use.message, code="refused")


def _same_time(one: Any, other: Any) -> bool:
    """One instant, or one clock time when either is written with no offset."""
    with suppress(TypeError, ValueError):
        first, second = datetime.fromisoformat(one), datetime.fromisoformat(other)
        if first.tzinfo and second.tzinfo:
            return first == second
        return first.replace(tzinfo=None) == second.replace(tzinfo=None)
    return bool(one == other)
