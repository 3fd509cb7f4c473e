"""What a character is offered in a turn. A field that could only be refused is left out."""

from functools import cache

from django.conf import settings

from holistic.llm.moves import Extra, Offer
from holistic.llm.schemas import plain_schema
from holistic.llm.tool_declarations import Schema
from holistic.llm.tools import all_tools
from memory.chat.response_fields import ResponseFields
from memory.models import Character

EXTRAS = {
    "game_move": Extra("Play a turn of tic-tac-toe", ["user_move_detected", "game_move"]),
    "whiteboard_action": Extra("Draw, mark or guess on the whiteboard", ["whiteboard_action"]),
    "news_action": Extra("Show the latest headlines", ["news_action"]),
    "open_app": Extra("Open one of your app links", ["open_app"]),
    "selfie_action": Extra("Send a picture of yourself", ["selfie_action"]),
}
BESIDE_TEXT = ["action_id", "almost_moment_used", "concern"]


@cache
def _every_field() -> Schema:
    return plain_schema(ResponseFields)


def offer_for(character: Character) -> Offer:
    """It is the same for all of the character's members, so they share a cached prompt."""
    videos = [each.action_id for each in character.video_actions.all()]
    is_possible = {
        "action_id": bool(videos),
        "open_app": character.app_links.exists(),
        "news_action": character.news_feeds.exists(),
        "almost_moment_used": character.almost_moments.exists(),
        "selfie_action": bool(settings.HOLISTIC_IMAGE_MODEL),
        "user_transcription": False,
    }
    schema = _every_field()
    fields = {n: each for n, each in schema["properties"].items() if is_possible.get(n, True)}
    if videos:
        choices = [{"type": "string", "enum": videos}, {"type": "null"}]
        fields["action_id"] = fields["action_id"] | {"anyOf": choices}
    return Offer(
        tools=all_tools(),
        final_tool={
            "name": "respond",
            "description": "Give your reply to the member. Set every action that you don't need "
            "to null.",
            "parameters": schema | {"properties": fields, "required": list(fields)},
        },
        text_field="text_response",
        extras={name: extra for name, extra in EXTRAS.items() if name in fields},
        beside_text=[name for name in BESIDE_TEXT if name in fields],
    )
