"""Whether the member asked for something to be forgotten or deleted, or agreed to it."""

from collections.abc import Callable, Sequence
from datetime import timedelta

from holistic.llm.tools import NEEDS_CONFIRMING, Erasure
from holistic.safety.screen.passages import sentences
from holistic.safety.screen.phrases import plain
from memory.chat.wordings import in_any_language, languages
from memory.models import Message, Turn

SAME_TALK = timedelta(hours=12)
LONGEST_ANSWER_IN_WORDS = 12
_ASKED_BY = {
    "forget": ["forget", "delete"],
    "delete": ["forget", "delete", "stop"],
    "replace": ["forget", "delete", "stop", "corrects"],
}
# Agreement in languages that have no list of their own.
_YES = {"tak", "ano", "da", "да", "так", "evet", "kylla", "joo", "igen", "نعم", "כן", "हा"}
_YES |= {"是", "是的", "好", "好的", "对", "はい", "네", "예", "ya", "iya", "vang", "👍"}


def asks_to_erase(text: str, erasure: Erasure) -> bool:
    for words in map(plain, sentences(text)):
        for language in languages():
            words = language.without("not_asking", words)
        # "Take milk off my list" is no leave to forget a fact.
        names_a_place = any(in_any_language(place, words) for place in ("checklist", "schedule"))
        kinds = ["forget"] if erasure == "forget" and names_a_place else _ASKED_BY[erasure]
        if any(in_any_language(kind, words) for kind in kinds):
            return True
    return False


def agrees(text: str) -> bool:
    words = plain(text)
    if len(words.split()) > LONGEST_ANSWER_IN_WORDS or _declines(text):
        return False
    opens_with_yes = any(
        language.lists["yes"].match(words) for language in languages() if "yes" in language.lists
    )
    return opens_with_yes or text.strip() in _YES or words.partition(" ")[0] in _yes_words()


def _yes_words() -> set[str]:
    return set(filter(None, map(plain, _YES)))


def _declines(text: str) -> bool:
    # `plain` drops a "no" that has a comma after it.
    return in_any_language("no", plain(text.replace(",", " ")))


def consents(
    erasure: Erasure, message: str, *, reply: str = "", before: str = "", was_held: bool = False
) -> bool:
    """`reply` is what the companion last said, to `before`, with a call held or not."""
    if asks_to_erase(message, erasure):
        return True
    questions = [plain(each) for each in sentences(reply) if each.endswith(("?", "\uff1f", "؟"))]
    if agrees(message):
        offered = any(in_any_language("erasing", each) for each in questions or [plain(reply)])
        if (offered and (bool(questions) or was_held)) or (was_held and bool(questions)):
            return True
    # They asked, and this answers "Which one?".
    is_short = len(message.split()) <= LONGEST_ANSWER_IN_WORDS and not message.endswith("?")
    return (
        bool(questions) and is_short and not _declines(message) and asks_to_erase(before, erasure)
    )


def consent_in(message: Message) -> Callable[[Erasure], bool]:
    def may_erase(erasure: Erasure) -> bool:
        turns = Turn.objects.filter(
            member=message.member,
            message_id__lt=message.pk,
            started_at__gte=message.sent_at - SAME_TALK,
        )
        last = turns.select_related("message", "reply").order_by("message_id").last()
        if last is None or last.reply is None or last.result is None:
            return consents(erasure, message.text)
        calls: Sequence[dict[str, object]] = last.result["tool_calls"]
        return consents(
            erasure,
            message.text,
            reply=last.reply.text,
            # A request that was carried out is used up.
            before="" if any(call.get("changed") for call in calls) else last.message.text,
            was_held=any(call["data"] == {"code": NEEDS_CONFIRMING} for call in calls),
        )

    return may_erase
