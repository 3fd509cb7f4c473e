"""Reading what a message asks for, and of which stored things, to help a small model choose.

A hint changes nothing by itself. A message that gives none leaves the model with the whole menu.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from holistic.llm.actions import Hint, Place, Thing, Verb
from holistic.llm.moves import NONE, Offer
from holistic.llm.tools import ToolContext, get_tool, things_in
from holistic.safety.screen.phrases import plain
from holistic.text.words import QUOTED
from memory.chat.consent import agrees, held_in, is_an_answer, questions_in
from memory.chat.last_turn import LastTurn
from memory.chat.naming import clauses, is_object_of, named_in, places_in, topic_of
from memory.chat.wordings import found_in, in_any_language

MOST_HINTS = 5
MOST_RECORDS = 4
LONGEST_MESSAGE = 1000
# "I've moved to night shifts" is no change of address.
_MOVED_TO_NO_PLACE = re.compile(r"moved to [^A-Z]")
# Each list of phrases, with its verb and any place that it implies. The first that matches counts.
_REQUESTS: dict[str, tuple[Verb, list[Place]]] = {
    "to_finish": ("finish", []),
    "to_skip": ("delete", ["plan"]),
    "to_forget": ("delete", ["facts"]),
    "to_remember": ("add", ["facts"]),
    "to_delete": ("delete", []),
    "to_change": ("change", []),
    "to_add": ("add", []),
    "to_read": ("read", []),
}
# A statement may call for an action too.
_NEWS: dict[str, tuple[Verb, list[Place]]] = {
    "tells_done": ("finish", []),
    "tells_skipped": ("delete", ["plan"]),
    "tells_fact": ("add", ["facts"]),
}


@dataclass(frozen=True)
class Request:
    clause: str
    verb: Verb
    places: list[Place]
    words: str
    """The clause, with those around it that ask for nothing."""
    is_whole: bool
    """There are no such clauses, and it lists no more than one thing."""


def requests_in(message: str) -> list[Request]:
    parts = [(each, plain(each)) for each in clauses(message[:LONGEST_MESSAGE])]
    # "Remember my job: I'm a nurse" is one request.
    is_told = any(_cue(words, ["to_remember", "to_forget"]) for _, words in parts)
    found: list[Request] = []
    others: list[str] = []
    was_news = False
    for part, words in parts:
        others.append(part)
        news: Iterable[str] = [] if is_told or questions_in(part) else _NEWS
        if kind := _cue(words, [*_REQUESTS, *news]):
            verb, places = (_REQUESTS | _NEWS)[kind]
            is_whole = len(others) == 1 and _is_single(part)
            # In "I've paid the bill. Tick it off", the second clause only says what to do.
            goes_on = found and not topic_of(part) and (was_news or found[-1].verb == verb)
            # In "I changed jobs: I'm a chef", it says what changed.
            explains = (
                kind == "tells_fact"
                and found
                and _cue(plain(found[-1].clause), ["tells_only_of_change"])
            )
            if goes_on or explains:
                is_whole &= found[-1].is_whole
                others.insert(0, found.pop().words)
            found.append(
                Request(part, verb, places or places_in(part), ", ".join(others), is_whole)
            )
            others, was_news = [], kind in _NEWS
    if found and others:
        found[-1] = replace(found[-1], words=", ".join([found[-1].words, *others]), is_whole=False)
    return found


def _is_single(clause: str) -> bool:
    return "," not in clause and not in_any_language("several", plain(clause))


def _cue(words: str, kinds: Sequence[str]) -> str | None:
    return next((each for each in kinds if in_any_language(each, words)), None)


def hints_for(message: str, last: LastTurn, context: ToolContext, offer: Offer) -> list[Hint]:
    is_yes = agrees(message) and questions_in(last.reply)
    if is_yes and (held := [use for use in last.uses if held_in(use) is not None]):
        actions = [(get_tool(use.name).action_for(use.arguments), use) for use in held]
        return [Hint(message, {each.name: use.arguments}) for each, use in actions if each]
    hints, words = _hints_in(message, last, context, offer), plain(message[:LONGEST_MESSAGE])
    cued = [name for name in offer.choices if in_any_language(name, words)]
    if cued and not any(hint.choices.keys() - {NONE} for hint in hints):
        return [Hint(message, {name: {} for name in cued})]
    return hints


def _hints_in(message: str, last: LastTurn, context: ToolContext, offer: Offer) -> list[Hint]:
    requests = requests_in(message)
    if len(requests) == 1:
        requests = [replace(requests[0], words=message)]
    is_asked = any(in_any_language("asks_for_more", plain(each)) for each in clauses(last.reply))
    if not requests and is_an_answer(message) and (is_asked or questions_in(last.reply)):
        requests = _taken_up(message, last)
    earlier = f"{last.said}\n{last.reply}"
    read = [list(_hints(each, earlier, context, offer)) for each in requests]
    # A request that gave no hint may still need a tool.
    is_whole = (
        all(each.is_whole for each in requests) and all(read) and len(message) <= LONGEST_MESSAGE
    )
    hints = [hint for each in read for hint in each]
    is_whole &= len(hints) <= MOST_HINTS
    left_open = ["date", "days"] if _may_mean_other_day(message, earlier) else []
    return [replace(each, is_whole=is_whole, left_open=left_open) for each in hints[:MOST_HINTS]]


def _may_mean_other_day(words: str, earlier: str) -> bool:
    """After "What is on tomorrow?", "Skip the run" is not about today's."""
    return in_any_language("other_day", plain(earlier)) and "today" not in plain(words)


def _taken_up(answer: str, last: LastTurn) -> list[Request]:
    """The request that the companion's question was about, or the offer that gets a yes."""
    asked = [each for each in requests_in(last.unmet) if each.verb != "read"]
    if agrees(answer):
        offered = requests_in(" ".join(questions_in(last.reply)))
        # "Yes, at 7 pm" changes the offer.
        more = "" if in_any_language("only_agrees", plain(answer)) else f"\n{answer}"
        return [
            replace(
                each, words=f"{last.said}\n{each.words}{more}", is_whole=each.is_whole and not more
            )
            for each in offered or asked
        ]
    is_closing = in_any_language("closes", plain(answer))
    return [
        replace(each, clause=answer, words=f"{last.unmet}\n{answer}", is_whole=_is_single(answer))
        for each in ([] if is_closing else asked[-1:])
        if each.places != ["facts"] or not topic_of(each.words)
    ]


def _hints(request: Request, earlier: str, context: ToolContext, offer: Offer) -> Iterator[Hint]:
    words, names = request.words, offer.actions_to(request.verb)
    if request.verb == "add":
        if places := _places_to_add(request):
            yield _hint_to_add(request, places, earlier, context, names)
        return
    places = [each for each in request.places or get_args(Place) if each in names]
    if request.verb == "read":
        yield _hint_to_read(request, places, context, names)
        return
    if not request.places:
        places = _places_meant(plain(words), places)
    groups = _named(request, places, earlier, context)
    for group in groups:
        by_place = {place: [each for at, each in group if at == place] for place, _ in group}
        yield Hint(
            words,
            {names[at]: its[0].arguments if len(its) == 1 else {} for at, its in by_place.items()},
            _records(group),
        )
    if not groups and request.places and in_any_language("asks_for_change", plain(request.clause)):
        yield Hint(words, {names[each]: {} for each in places})


def _hint_to_read(
    request: Request, places: list[Place], context: ToolContext, names: dict[Place, str]
) -> Hint:
    words = plain(request.clause)
    groups = _named(request, places, "", context) if topic_of(request.clause) else []
    asks_when = in_any_language("asks_when", words)
    if groups:
        choices = [NONE] if asks_when else []
    else:
        is_open = in_any_language("asks_what_is_on", words)
        wanted: list[Place] = request.places or (["calendar", "plan"] if is_open else [])
        choices = [names[each] for each in wanted if each in names]
    records = _records([each for group in groups for each in group])
    # "When I wake I take my pills" only begins like a question.
    is_question = bool(questions_in(request.clause)) and not in_any_language("may_want_more", words)
    return Hint(
        request.words, {each: {} for each in choices}, records, is_question=is_question or asks_when
    )


def _hint_to_add(
    request: Request,
    places: list[Place],
    earlier: str,
    context: ToolContext,
    names: dict[Place, str],
) -> Hint:
    """The model would make up a missing title, or an event's missing time."""
    words = request.words
    points_back = in_any_language("points_back", plain(request.clause))
    has_what = topic_of(words) or QUOTED.search(words) or points_back
    has_when = in_any_language("has_time", plain(f"{words} {earlier}"))
    if not has_what:
        return Hint(words, {NONE: {}})
    if places == ["calendar"] and not has_when:
        # It may be told in words that code can't read, as in "on my birthday".
        return Hint(words, {NONE: {}}, way_out=["calendar_action"])
    changed = topic_of(" ".join(found_in("tells_change", plain(words))))
    is_sure = places == ["facts"] and changed and not _MOVED_TO_NO_PLACE.search(words)
    known = things_in("facts", context, words) if is_sure else []
    outdated = [each.arguments for each in known if topic_of(each.arguments["key"]) == changed]
    # Under another key, the new job would stand beside the old one.
    same = {**outdated[0], "mode": "replace"} if len(outdated) == 1 else {}
    same.pop("value", None)
    return Hint(words, {names[each]: same for each in places if each in names})


def _places_to_add(request: Request) -> list[Place]:
    words = plain(request.words)
    places = request.places or places_in(request.words)
    if len(places) == 1:
        return places
    if in_any_language("repeats", words):
        return ["habits"] if "habits" in places or not places else places
    if not in_any_language("has_time", words):
        return places or (
            ["checklist"] if in_any_language("is_errand", plain(request.clause)) else []
        )
    return ["calendar"] if in_any_language("other_day", words) else ["plan", "calendar"]


def _places_meant(words: str, places: list[Place]) -> list[Place]:
    """A habit is in the day's plan too. "Cancel today's run" must not end it for good."""
    if in_any_language("repeats", words):
        return [each for each in places if each != "plan"]
    is_one_day = in_any_language("one_day", words)
    return [each for each in places if each != "habits" or not is_one_day]


def _named(
    request: Request, places: Sequence[Place], earlier: str, context: ToolContext
) -> list[list[tuple[Place, Thing]]]:
    """An "it" is looked for in the rest of the message, and then in the exchange before."""
    text = next(filter(topic_of, [request.clause, request.words, earlier]), "")
    held = [(at, thing) for at in places for thing in things_in(at, context, request.words)]
    groups = named_in(
        text,
        {thing.title: None for _, thing in held},
        is_aside=text != request.clause or request.verb != "delete",
    )
    if text != request.clause and len(groups) > 1:
        return []
    if text != earlier and request.verb != "read":
        groups = [group for group in groups if any(is_object_of(text, each) for each in group)]
    unsure: list[Place] = ["plan"] if _may_mean_other_day(request.words, earlier) else []
    # Of several things, only the model can tell which gets which time, or was only partly done.
    if len(groups) > 1 and request.verb != "delete":
        unsure = ["plan", "calendar", "habits"]
    held = [(at, replace(each, arguments={}) if at in unsure else each) for at, each in held]
    return [[each for each in held if each[1].title in group] for group in groups]


def _records(things: Sequence[tuple[Place, Thing]]) -> list[str]:
    return [f"{at}: {thing.title} ({thing.detail})" for at, thing in things[:MOST_RECORDS]]
