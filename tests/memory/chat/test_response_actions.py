import base64
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from benchmarks.harness.replies import Call, Http
from memory.character.selection import default_character
from memory.chat.saved_game import current_board
from memory.chat.tic_tac_toe import Board
from memory.models import AlmostMomentUse, Attachment, CharacterFact, Message
from tests.support.api import Api
from tests.support.chat import calls, chat, respond, warnings
from tests.support.site import Page

pytestmark = pytest.mark.usefixtures("no_embeddings")

PNG = b"\x89PNG\r\n\x1a\n made-up pixels"
WAV = b"RIFF\0\0\0\0WAVE made-up sound"
FEED = b"""<rss version="2.0"><channel><title>Made-up</title>
<item><title>Naps &amp;amp; &lt;b&gt;walks&lt;/b&gt;</title><link>https://example.org/naps</link>
<pubDate>Mon, 11 Jan 2027 09:30:00 +0100</pubDate></item>
<item><title>Odd link</title><link>javascript:alert(1)</link></item></channel></rss>"""


@pytest.fixture
def coach(db):
    return default_character()


@pytest.fixture
def turn(api, model):
    def take(text="Here you are.", user="ada", **fields):
        model.script(respond(text, **fields))
        result = chat(api, user=user)
        assert result["text_response"] == text
        return result

    return take


@pytest.fixture
def site(site):
    garbled = FEED.replace(b"Odd", b"&#99999999999999999999;")
    site.pages |= {"/feed": Page(FEED), "/garbled": Page(garbled), "/down": Page(status=503)}
    site.pages["/page"] = Page(b"<html>Not a feed</html>")
    return site.url


def upload(api, name, content, **fields):
    body = {"file": SimpleUploadedFile(name, content), **fields}
    return api.job("/api/user/ada/chat", body, format="multipart")


def test_listed_videos_and_links_are_kept_and_others_refused(turn, coach):
    coach.app_links.create(name="Music", prefix="spotify:")
    kept = turn(action_id="wave", open_app="spotify:track:1")
    assert (kept["action_id"], kept["open_app"], kept["warnings"]) == (
        "wave",
        "spotify:track:1",
        [],
    )
    refused = turn(action_id="dance", open_app="tel:123")
    assert (refused["action_id"], refused["open_app"]) == (None, None)
    assert warnings(refused) == [("action_id", "not_allowed"), ("open_app", "not_allowed")]


def test_a_game_is_played_to_its_end_and_then_begins_again(turn):
    turn(user_move_detected=0, game_move=3)
    taken = turn(user_move_detected=1, game_move=0)
    assert (taken["game_move"], warnings(taken)) == (None, [("game_move", "illegal_move")])
    assert turn(user="bob", game_move=0)["warnings"] == []
    turn(game_move=4)
    won = turn(user_move_detected=2, game_move=5)
    assert won["board"] == {"cells": [*"XXXOO", None, None, None, None], "status": "member_won"}
    assert turn(user_move_detected=0)["board"]["cells"] == ["X"] + [None] * 8


def test_a_game_is_shown_to_the_model_until_it_is_abandoned(api, model, turn, ada):
    turn(game_move=4)
    turn()
    assert "you (O) have [4]" in model.requests[1].prompt
    assert current_board(member=ada, now=timezone.now() + timedelta(days=2)) == Board()
    assert api.delete("/api/user/ada/chat/board").status_code == 204
    assert api.get("/api/user/ada/chat/board").json()["cells"] == [None] * 9


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("game_move", 9),
        ("game_move", True),
        ("selfie_action", "a beach"),
        ("whiteboard_action", {"type": "mark_cell"}),
        ("whiteboard_action", {"type": "draw", "draw_shapes": [{"shape": "line", "x": 1, "y": 1}]}),
        (
            "whiteboard_action",
            {"type": "draw", "draw_shapes": [{"shape": "point", "x": 101, "y": 1}]},
        ),
    ],
)
def test_a_malformed_field_costs_only_itself(turn, field, value):
    result = turn(action_id="nod", **{field: value})
    assert (result[field], result["action_id"]) == (None, "nod")
    assert warnings(result) == [(field, "invalid")]


def test_a_drawing_reaches_the_client(turn):
    circle = {"shape": "circle", "x": 0, "y": 50, "size": 10, "color": "#fa0"}
    drawn = turn(whiteboard_action={"type": "draw", "draw_shapes": [circle]})["whiteboard_action"]
    assert {k: v for k, v in drawn["draw_shapes"][0].items() if v is not None} == circle


def test_headlines_come_from_the_feeds_that_are_up(turn, coach, site):
    for name in ["down", "feed", "garbled", "page"]:
        coach.news_feeds.create(name=name, url=f"{site}/{name}")
    result = turn(news_action={"action": "fetch"})
    assert [
        (h["title"], h["url"], h["source"], h["published_at"]) for h in result["headlines"]
    ] == [
        ("Naps & walks", "https://example.org/naps", "feed", "2027-01-11T08:30:00Z"),
        ("Odd link", None, "feed", None),
    ]
    assert warnings(result) == [("news_action", "feed_unavailable")] * 3


def test_the_model_cannot_name_a_feed(turn, site):
    result = turn(news_action={"action": "fetch", "url": f"{site}/feed"})
    assert (result["headlines"], warnings(result)) == ([], [("news_action", "not_configured")])


def test_a_self_fact_given_both_ways_is_stored_once(api, model, ada):
    fact = {"category": "quirk", "key": "Morning song", "value": "hums"}
    again = fact | {"key": "morning_song"}
    model.script(calls(Call("store_character_info", fact)), respond(store_self_info=again))
    assert len(chat(api)["tool_calls"]) == 1
    assert CharacterFact.objects.get(member=ada).key == "morning_song"


def test_a_self_fact_field_runs_the_tool(turn, ada):
    turn(store_self_info={"category": "quirk", "key": "song", "value": "hums"})
    refused = turn(store_self_info={"category": "detail", "key": "name", "value": "Zed"})
    assert warnings(refused) == [("store_self_info", "refused")]
    assert CharacterFact.objects.get(member=ada).value == "hums"


@pytest.mark.parametrize(
    ("field", "runs"),
    [
        ({}, 1),
        ({"summary": "dentist visit", "start": "2027-01-11T09:00:00+01:00"}, 1),
        ({"start": "2027-01-11T08:00"}, 2),
        ({"summary": "Call the bank"}, 2),
    ],
)
def test_an_event_given_both_ways_is_made_once(api, model, ada, field, runs):
    event = {
        "action": "create",
        "summary": "Dentist",
        "start": "2027-01-11T09:00",
        "end": "2027-01-11T10:00",
    }
    model.script(calls(Call("calendar_action", event)), respond(calendar_action=event | field))
    assert [call["ok"] for call in chat(api)["tool_calls"]] == [True] * runs


def test_an_almost_moment_is_offered_until_it_is_used(turn, model, coach):
    coach.almost_moments.create(feeling_id="pride", stage="hint", expression="I'm quite proud.")
    coach.almost_moments.create(feeling_id="worry", stage="hint", expression="Never mind that.")
    found = turn("Well… I’m quite PROUD, you know.")
    assert found["almost_moment_used"]["feeling_id"] == "pride"
    turn(almost_moment_used={"feeling_id": "worry", "stage": "hint", "expression_used": "Oh well"})
    turn()
    turn(user="bob")
    offered = [("quite proud" in r.prompt, "Never mind" in r.prompt) for r in model.requests]
    assert offered == [(True, True), (False, True), (False, False), (True, True)]
    uses = AlmostMomentUse.objects.order_by("pk").values_list("feeling_id", "reported")
    assert list(uses) == [("pride", False), ("worry", True)]


def test_a_selfie_is_drawn_by_a_job_and_shown_only_to_its_member(api, model, settings, bob):
    settings.HOLISTIC_IMAGE_MODEL = "gpt-image-1"
    drawn = Http(200, {"data": [{"b64_json": base64.b64encode(PNG).decode()}]})
    model.script(respond(selfie_action={"scene": "a harbour", "mood": "calm"}), drawn)
    url = api.get(f"/api/jobs/{chat(api)['selfie_job_id']}").json()["result"]["url"]
    assert "Scene: a harbour\nMood: calm" in model.requests[1].body["prompt"]
    assert (api.get(url).content, api.get(url)["Content-Type"]) == (PNG, "image/png")
    assert Api(member=bob).get(url).status_code == 404


def test_a_picture_that_is_not_one_fails_its_job(api, model, settings):
    settings.HOLISTIC_IMAGE_MODEL = "painter"
    model.script(respond(selfie_action={"scene": "a harbour"}), Http(200, {"data": [{}]}))
    job = api.get(f"/api/jobs/{chat(api)['selfie_job_id']}").json()
    assert job["error"]["code"] == "model_bad_response"


def test_with_no_image_model_a_selfie_names_the_setting(turn):
    result = turn(selfie_action={"scene": "a harbour"})
    assert "HOLISTIC_IMAGE_MODEL" in result["warnings"][0]["message"]


def test_audio_is_transcribed_and_is_the_message(api, model, settings):
    settings.HOLISTIC_TRANSCRIPTION_MODEL = "ears"
    model.script(Http(200, {"text": " I slept well. "}), respond(user_transcription="Invented"))
    assert upload(api, "blob", WAV)["result"]["user_transcription"] == "I slept well."
    assert model.requests[0].path == "/v1/audio/transcriptions"
    assert b'filename="audio.wav"' in model.requests[0].raw
    assert Message.objects.get(role="user").text == "I slept well."
    assert bytes(Attachment.objects.get().content) == WAV


def test_with_no_transcription_model_typed_words_are_still_answered(api, model):
    model.script("I read you.")
    result = upload(api, "note.wav", WAV, message="Listen")["result"]
    assert warnings(result) == [("user_transcription", "not_configured")]


@pytest.mark.parametrize(
    ("name", "content", "status"),
    [("note.wav", WAV, 503), ("board.png", b"<svg/>", 400), ("empty.png", b"", 400)],
)
def test_a_file_that_cannot_be_used_is_refused_at_once(api, model, name, content, status):
    body = {"file": SimpleUploadedFile(name, content)}
    assert api.post("/api/user/ada/chat", body, format="multipart").status_code == status


def test_an_image_reaches_the_model(api, each_wire):
    each_wire.script(respond(user_move_detected=8))
    assert upload(api, "board.png", PNG)["result"]["board"]["cells"][8] == "X"
    assert b"data:image/png;base64," + base64.b64encode(PNG) in each_wire.requests[0].raw
