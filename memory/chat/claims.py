"""Finding where a reply says that something was changed. It judges a sentence at a time."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from holistic.llm.actions import Place, Verb
from holistic.safety.screen.passages import sentences
from holistic.safety.screen.phrases import plain
from memory.chat.hints import Request, requests_in
from memory.chat.naming import PLACES_NAMED, clauses, topic_of
from memory.chat.wordings import Language, in_any_language, languages

# A claim with a word of one of these lists needs a change with one of its verbs.
_NEEDS: dict[str, set[Verb]] = {
    "erasing": {"delete"},
    "moving": {"change"},
    "finishing": {"finish", "delete"},
    "adding": {"add"},
}


@dataclass(frozen=True)
class Done:
    """A change that was really made, or that was found to be made already."""

    place: Place
    verb: Verb
    report: str = ""
    is_new: bool = True


@dataclass(frozen=True)
class Claim:
    sentence: str
    language: Language
    is_about_earlier: bool
    is_of_an_act: bool
    """As in "I added it", where "It is on your list" is only of how things stand."""

    def is_borne_out(self, done: Collection[Done], message: str) -> bool:
        """Adding a to-do bears out neither "I deleted it" nor "It is in your calendar"."""
        words, has = plain(self.sentence), self.language.has
        done = [each for each in done if each.is_new or not self.is_of_an_act]
        if has("of_the_member", words):
            done = [each for each in done if each.place != "own_life"]
        # A title such as "Cancel the gym" is no part of what is claimed.
        titles = set(plain(" ".join(each.report for each in done)).split())
        own_words = " ".join(each for each in words.split() if each not in titles)
        verbs, places = {each.verb for each in done}, {each.place for each in done}
        named = (where for kind, where in PLACES_NAMED.items() if has(kind, words))
        if "habits" in places:
            places.add("plan")
        return (
            bool(done)
            and all(verbs & {*v, "other"} for kind, v in _NEEDS.items() if has(kind, own_words))
            and all(places & {*where, "other"} for where in named)
            and not any(self._passes_off(each, done) for each in requests_in(message))
        )

    def _passes_off(self, request: Request, done: Collection[Done]) -> bool:
        """Whether it speaks of something that was asked for, and that no change was about."""
        topic = topic_of(request.clause)
        # A fact is stored in the model's own words, which may share none with the member's.
        is_met = any(
            not each.report
            or topic & topic_of(each.report)
            or [each.place] == request.places == ["facts"]
            for each in done
        )
        return request.verb != "read" and not is_met and bool(topic & topic_of(self.sentence))


def claims_in(reply: str, *, message: str) -> Iterator[Claim]:
    asked = [plain(each) for each in sentences(message)]
    wants_change = any(
        in_any_language("asks_for_change", each) and not in_any_language("to_read", each)
        for each in map(plain, clauses(message))
    )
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
        if not claim.is_borne_out([*done, *earlier()] if claim.is_about_earlier else done, message):
            return claim
    return None
