"""Plans point to the words of facts and hold no copy, so a forgotten fact leaves them all at once.

The words are in `Quote` rows, which go with their fact. A stored plan has a pointer in their
place: in its influences, its warnings and its blocks' insights.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any
from uuid import UUID

from memory.models import Fact
from routines.models import Quote
from routines.plans.state import Influence, PlanState

FORGOTTEN = "(since forgotten)"
FACT_KINDS = ("constraint", "fact")
# A pointer lies between control characters, which are removed from all other text.
POINTER = re.compile("\x02quote (\\d{1,18})\x03")


def cite_facts(state: PlanState, member_id: int, plan_id: UUID) -> PlanState:
    """The state with pointers in place of the words of the facts that have newly shaped it."""
    fresh = list(filter(_has_words, state.influences))
    if not fresh:
        return state
    quotes = _quotes_for(fresh, member_id)
    sentences = "\n".join([*state.warnings, *(b.connection_to_insights for b in state.blocks)])
    # The longest first, since one fact's words may hold another's.
    used = sorted((i for i in fresh if i.text in sentences), key=lambda i: -len(i.text))
    cited = {each.text: quotes.get(_wording(each)) for each in used}
    blocks = [block.model_copy() for block in state.blocks]
    for block in blocks:
        for words, quote in cited.items():
            pointer = _pointer(quote) if quote else FORGOTTEN
            block.connection_to_insights = block.connection_to_insights.replace(words, pointer)
    influences = []
    for each in state.influences:
        if not _has_words(each):
            influences.append(each)
        elif quote := quotes.get(_wording(each)):
            influences.append(Influence(kind=each.kind, text=_pointer(quote), ref=each.ref))
    warnings = _cited_warnings(state.warnings, cited, plan_id)
    return state.model_copy(
        update={"blocks": blocks, "influences": influences, "warnings": warnings}
    )


def _has_words(influence: Influence) -> bool:
    return influence.kind in FACT_KINDS and not POINTER.fullmatch(influence.text)


def _wording(influence: Influence) -> tuple[int, str, str]:
    return int(influence.ref), influence.text, influence.note


def _pointer(quote: Quote) -> str:
    return f"\x02quote {quote.pk}\x03"


def _quotes_for(influences: list[Influence], member_id: int) -> dict[tuple[int, str, str], Quote]:
    """One `Quote` for each wording of each existing fact. A member's plans share them."""
    wanted = dict.fromkeys(map(_wording, influences))
    facts = Fact.objects.filter(member=member_id, pk__in={pk for pk, _, _ in wanted})
    stored = Quote.objects.filter(fact__in=facts, plan=None)
    quotes = {(each.fact_id, each.text, each.note): each for each in stored}
    if missing := [wording for wording in wanted if wording not in quotes]:
        standing = set(facts.values_list("pk", flat=True))
        new = {w: Quote(fact_id=w[0], text=w[1], note=w[2]) for w in missing if w[0] in standing}
        Quote.objects.bulk_create(new.values())
        quotes |= new
    return quotes


def _cited_warnings(
    warnings: list[str], cited: dict[str, Quote | None], plan_id: UUID
) -> list[str]:
    """A warning about a constraint reveals the constraint, so the whole warning is quoted."""
    if not cited:
        return warnings
    mention = re.compile("|".join(map(re.escape, cited)))
    pieces: list[tuple[str, list[Quote]]] = []
    for warning in warnings:
        found = list(mention.finditer(warning))
        facts = [quote.fact_id for each in found if (quote := cited[each[0]])]
        if len(facts) == len(found):
            cuts = pairwise([0, *(each.start() for each in found[1:]), len(warning)])
            quotes = [
                Quote(fact_id=fact, plan_id=plan_id, text=warning[start:end])
                for fact, (start, end) in zip(facts, cuts, strict=False)
            ]
            pieces.append((warning, quotes))
    Quote.objects.bulk_create(quote for _, quotes in pieces for quote in quotes)
    return ["".join(map(_pointer, quotes)) or warning for warning, quotes in pieces]


def _texts_of(plan: dict[str, Any]) -> Iterator[str]:
    """Where a dumped plan or block, or a row of either, may have pointers."""
    yield from (each["text"] for each in plan.get("influences", ()))
    yield from plan.get("warnings", ())
    for block in plan.get("blocks", [plan]):
        yield block.get("connection_to_insights", "")


class Quotes:
    """The words that some plans or blocks point to, read together."""

    def __init__(self, member_ids: Iterable[int], dumped: Iterable[dict[str, Any]]) -> None:
        texts = "".join(text for each in dumped for text in _texts_of(each))
        own = Quote.objects.filter(fact__member__in=set(member_ids))
        self._quotes = own.in_bulk(set(map(int, POINTER.findall(texts))))

    def spell_out(self, dumped: dict[str, Any]) -> dict[str, Any]:
        """Replace each pointer with its words, and leave out the facts that have been forgotten."""
        spelled = dict(dumped)
        if "influences" in dumped:
            spelled["influences"] = list(filter(None, map(self._influence, dumped["influences"])))
        if "warnings" in dumped:
            spelled["warnings"] = [self._words(w) for w in dumped["warnings"] if self._stands(w)]
        if "connection_to_insights" in dumped:
            spelled["connection_to_insights"] = self._words(dumped["connection_to_insights"])
        if "blocks" in dumped:
            spelled["blocks"] = [self.spell_out(block) for block in dumped["blocks"]]
        return spelled

    def _influence(self, influence: dict[str, str]) -> dict[str, str] | None:
        pointer = POINTER.fullmatch(influence["text"])
        if not pointer or influence["kind"] not in FACT_KINDS:
            return influence
        quote = self._quotes.get(int(pointer[1]))
        return influence | {"text": quote.text, "note": quote.note} if quote else None

    def _stands(self, warning: str) -> bool:
        return all(int(pk) in self._quotes for pk in POINTER.findall(warning))

    def _words(self, text: str) -> str:
        def words(pointer: re.Match[str]) -> str:
            quote = self._quotes.get(int(pointer[1]))
            return quote.text if quote else FORGOTTEN

        return POINTER.sub(words, text)


def spelled_out(member_ids: Iterable[int], states: list[PlanState]) -> list[PlanState]:
    """Copies of the states with words in place of pointers. Show them, but never store them."""
    explained: Any = {
        "influences": True,
        "warnings": True,
        "blocks": {"__all__": {"connection_to_insights"}},
    }
    dumped = [state.model_dump(include=explained) for state in states]
    quotes = Quotes(member_ids, dumped)
    return [
        _with_words(state, quotes.spell_out(each))
        for state, each in zip(states, dumped, strict=True)
    ]


def _with_words(state: PlanState, words: dict[str, Any]) -> PlanState:
    blocks = zip(state.blocks, words["blocks"], strict=True)
    return state.model_copy(
        update={
            "influences": [Influence(**each) for each in words["influences"]],
            "warnings": words["warnings"],
            "blocks": [block.model_copy(update=insights) for block, insights in blocks],
        }
    )
