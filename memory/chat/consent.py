"""Whether the member asked for this thing to be forgotten or deleted, or agreed to it."""

from collections.abc import Callable

from holistic.llm.tools import NEEDS_CONFIRMING, Erasing, Erasure, ToolUse
from holistic.safety.screen.passages import sentences
from holistic.safety.screen.phrases import plain
from holistic.text.words import QUOTED
from memory.chat.last_turn import LastTurn, turn_before
from memory.chat.naming import clauses, named_in, places_in, topic_of
from memory.chat.wordings import found_in, in_any_language, languages
from memory.models import Message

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


def _asking(text: str, erasure: Erasure) -> list[str]:
    """The clauses that ask to erase something."""
    found = []
    for clause in clauses(text):
        words = plain(QUOTED.sub("x", clause))
        for language in languages():
            words = language.without("not_asking", words)
        # "Take milk off my list" is no leave to forget a fact.
        kinds = ["forget"] if erasure == "forget" and places_in(clause) else _ASKED_BY[erasure]
        if any(in_any_language(kind, words) for kind in kinds):
            found.append(clause)
    return found


def questions_in(text: str) -> list[str]:
    return [each for each in sentences(text) if each.endswith(_QUESTION_MARKS)]


def agrees(text: str) -> bool:
    if not is_an_answer(text):
        return False
    words = plain(text)
    is_yes = (words or text.strip()) in {plain(each) or each for each in _YES}
    return is_yes or any(language.lists["yes"].match(words) for language in languages())


def is_an_answer(text: str) -> bool:
    """Short, and neither a question nor a refusal."""
    is_short = len(text.split()) <= LONGEST_ANSWER_IN_WORDS
    # `plain` drops a "no" that has a comma after it.
    declines = in_any_language("no", plain(text.replace(",", " ")))
    return is_short and not declines and not text.endswith(_QUESTION_MARKS)


def held_in(use: ToolUse) -> str | None:
    """The titles that a call would have erased, if it waits for the member's word."""
    is_held = use.data == {"code": NEEDS_CONFIRMING}
    return use.message.partition("“")[2].rpartition("”")[0] if is_held else None


def consents(erasing: Erasing, message: str, last: LastTurn) -> bool:
    earlier = f"{last.said}\n{last.reply}"
    # "Not nuts, but sesame" is one correction.
    asking = _asking(
        message.replace(",", "") if erasing.kind == "replace" else message, erasing.kind
    )
    if any(_means(erasing, each, message, earlier) for each in asking):
        return True
    if not (questions := questions_in(last.reply)) or not is_an_answer(message):
        return False
    if not agrees(message):
        return bool(_asking(last.unmet, erasing.kind)) and _means(erasing, message, last.said)
    held = [titles for use in last.uses if (titles := held_in(use)) is not None]
    if any(erasing.title in titles for titles in held):
        return True
    asked = [each for each in questions if in_any_language("erasing", plain(each))]
    asked += _asking(last.unmet, erasing.kind)
    return any(_means(erasing, each, earlier) for each in asked)


def _means(erasing: Erasing, clause: str, *around: str) -> bool:
    """A clause that names nothing, as in "Delete it", means what was spoken of around it."""
    if not erasing.title:
        return True
    if erasing.place not in (places_in(clause) or [erasing.place]):
        return False
    words = plain(clause)
    # "Cancel Friday's walk" is no leave to end the habit.
    is_for_good = places_in(clause) == ["habits"] or in_any_language("repeats", words)
    if erasing.place == "habits" and in_any_language("one_day", words) and not is_for_good:
        return False
    titles = {erasing.title, *erasing.others}
    spared = " ".join(found_in("spared", words))
    if any(erasing.title in each for each in named_in(spared, titles, is_aside=True)):
        return False
    is_all = in_any_language("everything", words)
    text = next(filter(topic_of, [clause] if is_all else [clause, *around]), None)
    if text is None:
        return is_all or len(titles) == 1
    is_plural = any(
        w.endswith("s") and topic_of(w) & topic_of(erasing.title) for w in words.split()
    )
    groups = named_in(text, titles, is_aside=text != clause)
    return any(erasing.title in each and (len(each) == 1 or is_all or is_plural) for each in groups)


def consent_in(message: Message) -> Callable[[Erasing], bool]:
    return lambda erasing: consents(erasing, message.text, turn_before(message))
