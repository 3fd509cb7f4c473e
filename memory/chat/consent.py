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
_QUESTION_MARKS = ("?", "\uff1f", "\u061f")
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
    if not _is_an_answer(text):
        return False
    words = plain(text)
    is_yes = (words or text.strip()) in {plain(each) or each for each in _YES}
    return is_yes or any(language.lists["yes"].match(words) for language in languages())


def _is_an_answer(text: str) -> bool:
    """Short, and neither a question nor a refusal."""
    is_short = len(text.split()) <= LONGEST_ANSWER_IN_WORDS
    # `plain` drops a "no" that has a comma after it.
    declines = in_any_language("no", plain(text.replace(",", " ")))
    return is_short and not declines and not text.endswith(_QUESTION_MARKS)


def consents(
    erasure: Erasure, message: str, *, reply: str = "", before: str = "", was_held: bool = False
) -> bool:
    """`reply` is what the companion last said, to `before`, with a call held or not."""
    if asks_to_erase(message, erasure):
        return True
    questions = [plain(each) for each in sentences(reply) if each.endswith(_QUESTION_MARKS)]
    if was_held:
        was_asked = bool(questions) or in_any_language("erasing", plain(reply))
    else:
        was_asked = any(in_any_language("erasing", each) for each in questions)
    answers_which_one = questions and _is_an_answer(message) and asks_to_erase(before, erasure)
    return bool(answers_which_one) or (was_asked and agrees(message))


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
