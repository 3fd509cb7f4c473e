"""Finding where a reply says that something was changed. It judges a sentence at a time."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from holistic.safety.screen.passages import sentences
from holistic.safety.screen.phrases import plain
from memory.chat.wordings import Language, in_any_language, languages

CHECKLIST = {"task_action"}
FACTS = {"store_user_info", "forget_user_info"}
# These change only the character's own life, and these others can only add.
OWN_LIFE = {
    "store_character_info",
    "manage_narrative_arc",
    "manage_dynamic_relationship",
    "manage_story_retelling",
}
ADDING = {"add_commitment", "add_plan_task"}


@dataclass(frozen=True)
class Done:
    """A change that was really made, or that was found to be made already."""

    tool: str
    only_adds: bool = False
    is_new: bool = True


@dataclass(frozen=True)
class Claim:
    sentence: str
    language: Language
    is_about_earlier: bool
    is_of_an_act: bool
    """As in "I added it", where "It is on your list" is only of how things stand."""

    def is_borne_out(self, done: Collection[Done]) -> bool:
        """Adding a to-do bears out neither "I deleted it" nor "It is in your calendar"."""
        words, has = plain(self.sentence), self.language.has
        done = [each for each in done if each.is_new or not self.is_of_an_act]
        tools = {each.tool for each in done}
        is_more_than_adding = has("erasing", words) or has("altering", words)
        if is_more_than_adding and all(each.only_adds for each in done):
            return False
        if has("checklist", words) and not tools & CHECKLIST:
            return False
        if has("schedule", words) and not tools - CHECKLIST - FACTS - OWN_LIFE:
            return False
        return bool(tools - OWN_LIFE if has("of_the_member", words) else tools)


def claims_in(reply: str, *, message: str) -> Iterator[Claim]:
    asked = [plain(each) for each in sentences(message)]
    wants_change = any(in_any_language("asks_for_change", each) for each in asked)
    looks_back = any(in_any_language("asks_about_earlier", each) for each in asked)
    for sentence in sentences(reply):
        # "I've added it, is that all right?" asks one thing and claims another.
        stated = sentence.rpartition(",")[0] if sentence.endswith("?") else sentence
        for language in languages():
            words = language.without("no_claim", plain(stated))
            is_of_an_act = language.has("claims", words)
            if is_of_an_act or (
                wants_change and language.has("claims_if_asked", language.without("denied", words))
            ):
                is_about_earlier = looks_back or language.has("earlier", words)
                yield Claim(stated, language, is_about_earlier, is_of_an_act)
                break


def false_claim_in(
    reply: str, *, message: str, done: Collection[Done], earlier: Callable[[], Collection[Done]]
) -> Claim | None:
    """`earlier` gives the changes of past turns, of which the companion may speak."""
    for claim in claims_in(reply, message=message):
        if not claim.is_borne_out([*done, *earlier()] if claim.is_about_earlier else done):
            return claim
    return None
