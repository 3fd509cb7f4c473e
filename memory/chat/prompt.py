"""What the model is told before a turn, cut to a budget so that old members cost no more."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import dropwhile

from holistic.accounts.models import Member
from holistic.llm.actions import Hint
from holistic.llm.choosing import advice
from holistic.llm.media import Media
from holistic.llm.moves import Offer
from holistic.llm.prompts import render
from holistic.llm.tool_loop import uses_schema
from holistic.llm.transcript import Reply, System, TranscriptItem, User, alternating
from memory.character.almost_moments import unused_moments
from memory.character.arcs import ongoing_arcs
from memory.character.facts import profile_of
from memory.chat.saved_game import current_board
from memory.chat.tic_tac_toe import CHARACTER, FREE, MEMBER
from memory.facts.editing import current_facts
from memory.messages.passages import passage
from memory.models import Character, CharacterFact, Message, Relationship, Story
from memory.recall.search import recall

# In tokens. The persona and the member's new message are always sent whole.
BUDGET = {"facts": 1500, "history": 2500, "passages": 1000, "list": 400, "profile": 1000}
BYTES_PER_TOKEN = 3
RECENT_MESSAGES = 20
HISTORY_STEP = 6
HISTORY_MESSAGE_CHARACTERS = 1500
PASSAGES = 6
MOMENTS_OFFERED = 3
ROWS_READ = 50


def within(tokens: int, lines: Iterable[str]) -> list[str]:
    """The first of `lines` that fit. One that is too long is passed over."""
    room, kept = tokens * BYTES_PER_TOKEN, []
    for line in lines:
        if len(line.encode()) <= room:
            room -= len(line.encode())
            kept.append(line)
    return kept


def _history_before(message: Message) -> list[Message]:
    """The latest messages that fit, oldest first. Their text is clipped, and never saved."""
    earlier = Message.objects.filter(member=message.member, sent_at__lte=message.sent_at)
    latest = earlier.filter(conversation=message.conversation).exclude(pk=message.pk)
    room, kept = BUDGET["history"] * BYTES_PER_TOKEN, []
    for each in latest.defer("embedding").order_by("-sent_at", "-id")[:RECENT_MESSAGES]:
        each.text = each.text[:HISTORY_MESSAGE_CHARACTERS]
        room -= len(each.text.encode())
        if room < 0:
            break
        kept.append(each)
    if len(kept) >= 2 * HISTORY_STEP:
        # A start that moved with every turn would leave nothing of the history cached.
        kept = kept[: len(kept) - (len(kept) - latest.count()) % HISTORY_STEP]
    # Some chat templates refuse a conversation that the assistant opens.
    return list(dropwhile(lambda each: each.role == "assistant", reversed(kept)))


def build_prompt(
    *,
    character: Character,
    offer: Offer,
    message: Message,
    hints: Sequence[Hint],
    image: Media | None,
    now: datetime,
) -> list[TranscriptItem]:
    """What changes least comes first, so that a server can keep what it has read."""
    history = _history_before(message)
    shown = [each.pk for each in [*history, message]]
    about_member = _about_member(message.member, character)
    note = advice(hints[0] if hints else None, offer) if uses_schema() else ""
    last = _with_notes(message, now, shown, note)
    return alternating(
        [
            System(text=for_every_member(character, offer)),
            *([User(text=about_member)] if about_member else []),
            *(Reply(text=m.text) if m.role == "assistant" else User(text=m.text) for m in history),
            User(text=last, image=image.data_url() if image else None),
        ]
    )


def for_every_member(character: Character, offer: Offer) -> str:
    profile = within(BUDGET["profile"], (_line(*fact) for fact in profile_of(character).items()))
    videos = (f"{each.action_id}: {each.description}" for each in character.video_actions.all())
    links = (f"{link.prefix} ({link.name})" for link in character.app_links.all())
    return render(
        "memory",
        "turn.txt",
        character=character,
        sections=[
            ("Your profile, which you never contradict", profile),
            ("Your video actions, for action_id", within(BUDGET["list"], videos)),
            ("Your app links: open_app must start with one", within(BUDGET["list"], links)),
        ],
        menu=offer.menu.items() if uses_schema() else None,
    )


def _about_member(member: Member, character: Character) -> str:
    facts = [f"({f.category}) {_line(f.key, f.value)}" for f in current_facts(member=member)]
    kept, lists = within(BUDGET["facts"], facts), _lists(member, character)
    return render(
        "memory",
        "turn_member.txt",
        member_name=member.name and _quoted(member.name),
        sections=[
            *((heading, within(BUDGET["list"], lines)) for heading, lines in lists.items()),
            ("What you know about the member", kept),
        ],
        facts_left_out=len(facts) - len(kept),
    )


def _with_notes(message: Message, now: datetime, shown: list[int], note: str) -> str:
    member = message.member
    hits = recall(member=member, query=message.text, limit=PASSAGES, now=now, exclude=shown).hits
    board, zone = current_board(member=member, now=now), member.zone_at(now)
    marks = {"member": MEMBER, "character": CHARACTER, "free": FREE}
    return render(
        "memory",
        "turn_message.txt",
        passages=within(BUDGET["passages"], (passage(hit.message, member) for hit in hits)),
        board=board.last_mover and {side: board.cells_of(mark) for side, mark in marks.items()},
        now=f"{now.astimezone(zone):%A %Y-%m-%d %H:%M} ({zone.key})",
        message=message.text,
        advice=note,
    )


def _lists(member: Member, character: Character) -> dict[str, list[str]]:
    own = {"member": member, "character": character}
    said = CharacterFact.objects.filter(**own).exclude(key__in=profile_of(character))
    relationships = Relationship.objects.filter(**own).order_by("-updated_at")
    stories = Story.objects.known_to(member, character).order_by("-updated_at")
    return {
        "What you have told this member about yourself": [
            _line(fact.key, fact.value) for fact in said.order_by("-updated_at")[:ROWS_READ]
        ],
        "What is going on in your life, by arc_key": [
            _line(arc.key, ". ".join([arc.title, *(e.text for e in list(arc.events.all())[-2:])]))
            for arc in ongoing_arcs(member=member, character=character)
        ],
        "How things stand with your people": [
            f"{_line(r.person_key, r.status)}, warmth {r.warmth}, trust {r.trust}, "
            f"familiarity {r.familiarity}, mentions {r.mentions}"
            + "".join(f", lately {_quoted(e.text)}" for e in list(r.events.all())[-1:])
            for r in relationships.prefetch_related("events")[:ROWS_READ]
        ],
        "Your stories, by story_key": [
            _line(story.key, story.title) for story in stories[:ROWS_READ]
        ],
        "Almost-moments: if one fits, say it and report it in almost_moment_used": [
            f"feeling_id {moment.feeling_id}, stage {moment.stage}: {moment.expression}"
            for moment in unused_moments(member=member, character=character)[:MOMENTS_OFFERED]
        ],
    }


def _line(key: str, value: str) -> str:
    return f"{key}: {_quoted(value)}"


def _quoted(text: str) -> str:
    """On one line and in quotes, so that stored text can't pass for a part of the prompt."""
    return json.dumps(text, ensure_ascii=False)
