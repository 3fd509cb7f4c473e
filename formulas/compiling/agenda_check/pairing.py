"""Pairs the agenda's values and flags with the seed's, by names, values and descriptions."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from formulas.compiling.agenda_check.similarity import (
    CLOSE,
    LOOSE,
    SAME,
    ValueWords,
    as_flag,
    similarity,
    wordings,
)
from formulas.compiling.policy import Clause, Fact, Is, Policy, Row, Value, leaves, terms_of
from formulas.compiling.policy.words import is_blank
from formulas.language import Formula

Setting = dict[str, Value]

_UNSET: dict[str, Any] = {"bool": False, "int": 0, "float": 0, "string": "something happened"}


def allowed(policy: Policy, test: Is) -> list[Value]:
    if not test.negated:
        return list(test.values)
    return [value for value in policy.terms[test.term].values if value not in test.values]


class Pairing:
    """`options[fact]` holds each way to say an agenda's fact in the seed's own fields."""

    def __init__(self, formula: Formula, policy: Policy) -> None:
        self.options: dict[Fact, list[Setting]] = {}
        self.policy = policy
        self._read = formula.used_fields
        fields = [field for field in formula.fields if field.type in ("enum", "bool")]
        self._spare = {w.fact: w for field in fields for w in wordings(field)}
        self._owners: dict[str, str] = {}
        self._homes: dict[str, str] = {}
        self._index: dict[str, list[ValueWords]] = defaultdict(list)
        for offered in self._spare.values():
            for word in {offered.label, *offered.words}:
                self._index[word].append(offered)

        tests = {test for test in leaves(policy.clauses()) if isinstance(test, Is)}
        self._awarded = {award.fact for award in policy.awards}
        live = {
            (test.term, value) for test in tests for value in (*test.values, *allowed(policy, test))
        }
        live |= self._awarded
        names = {test.term for test in tests} | {term for term, _ in live}
        wanted = [w for term in policy.terms.values() if term.name in names for w in wordings(term)]
        self._pair([w for w in wanted if w.fact in live])
        # The seed's values that stand for something that the agenda acts on.
        active = {fact for [option] in self.options.values() for fact in option.items()}
        self._pair([w for w in wanted if w.fact not in live])
        self._add_synonyms([w for w in wanted if w.fact in live and w.fact in self.options])
        unpaired = {w.fact[0] for w in wanted if w.fact in live and w.fact not in self.options}
        self._pair_leftovers(
            [w for w in wanted if w.fact not in live and w.fact[0] not in unpaired]
        )

        paired = {
            name for options in self.options.values() for option in options for name in option
        }
        self.free_fields = self._read - paired
        self.spare_settings = [
            {name: value}
            for (name, value), offered in self._spare.items()
            if name in self._read and not offered.is_blank
        ]
        # The terms that only say which rows count.
        self.gates = terms_of(policy.scope + tuple(c for a in policy.awards for c in a.only))
        self.gates -= {term for term, _ in self._awarded}
        # A row on which nothing applies.
        self.blank: dict[str, Any] = {}
        for field in (field for field in formula.fields if field.name in self._read):
            idle = (v for v in field.values if is_blank(v) and (field.name, v) not in active)
            self.blank[field.name] = _UNSET.get(field.type, next(idle, None))

    def knows(self, fact: Fact) -> bool:
        return fact in self.options

    def can_tell(self, clause: Clause) -> bool:
        """Whether the seed has a way to say every value that the clause names."""
        tests = [leaf for leaf in leaves((clause,)) if isinstance(leaf, Is)]
        return all(self.knows((test.term, value)) for test in tests for value in test.values)

    def can_meet(self, clause: Clause) -> bool:
        if not isinstance(clause, Is):
            return self.can_tell(clause)
        known = (self.knows((clause.term, value)) for value in allowed(self.policy, clause))
        return clause.negated or clause.term in self.gates or any(known)

    def fields_of(self, terms: set[str]) -> set[str]:
        return {name for fact, ways in self.options.items() if fact[0] in terms for name in ways[0]}

    def ways(self, rows: Sequence[Row]) -> int:
        facts = {fact for row in {id(r): r for r in rows}.values() for fact in row.facts.items()}
        return max((len(self.options.get(fact, ())) for fact in facts), default=1) or 1

    def settings(self, row: Row, option: int = 0) -> Setting | None:
        """The row in the seed's own fields, unless the seed has no way to say it."""
        said: Setting = {}
        for fact in row.facts.items():
            if not (options := self.options.get(fact, [{}] if fact[0] in self.gates else [])):
                return None
            for name, value in options[option % len(options)].items():
                if said.setdefault(name, value) != value:
                    return None
        return said

    def _pair(self, wanted: list[ValueWords]) -> None:
        """The best matches choose first, and a field that the seed reads beats one it ignores."""
        ranked = [
            (offered.fact[0] in self._read and score >= min(best, CLOSE), score, own, offered)
            for own in wanted
            for scores in [self._candidates(own)]
            for best in [max((score for score, _ in scores), default=0)]
            for score, offered in scores
        ]
        for _, _, own, offered in sorted(ranked, key=lambda pair: pair[:2], reverse=True):
            if (
                own.fact not in self.options
                and offered.fact in self._spare
                and self._fits(own, offered)
            ):
                self.options[own.fact] = [self._claim(own, offered)]

    def _candidates(self, own: ValueWords) -> list[tuple[float, ValueWords]]:
        same = [
            o
            for o in self._index.get(own.label, ())
            if o.fact[0] in self._read and o.label == own.label
        ]
        words = [
            own.label,
            *sorted(own.key | own.detail | (own.field if self._only_yes(own) else set())),
        ]
        near = {o.fact: o for word in words for o in self._index.get(word, ())} if not same else {}
        # A condition's flag is a whole sentence, which shares a few words with almost anything.
        least = CLOSE if own.is_flag and own.fact not in self._awarded else LOOSE
        scored = [(self._similarity(own, offered), offered) for offered in same or near.values()]
        return [(score, offered) for score, offered in scored if score >= least]

    def _similarity(self, own: ValueWords, offered: ValueWords) -> float:
        if own.is_flag and not offered.is_flag and own.fact not in self._awarded:
            return similarity(own, offered) if offered.own == offered.field else 0
        return max(similarity(own, offered), as_flag(own, offered) if self._only_yes(own) else 0)

    def _only_yes(self, own: ValueWords) -> bool:
        return own.fact[1] == self.policy.terms[own.fact[0]].affirming

    def _fits(self, own: ValueWords, offered: ValueWords) -> bool:
        """The values of one term stay in one enum, which serves no other term."""
        term, field = own.fact[0], offered.fact[0]
        if offered.is_flag:
            return True
        if own.is_flag:
            return field not in self._owners
        if own.is_blank and term not in self._homes and similarity(own, offered) < SAME + 1.5:
            return False
        return self._owners.get(field, term) == term and self._homes.get(term, field) == field

    def _claim(self, own: ValueWords, offered: ValueWords) -> Setting:
        del self._spare[offered.fact]
        if not own.is_flag and not offered.is_flag:
            self._owners[offered.fact[0]] = own.fact[0]
            self._homes[own.fact[0]] = offered.fact[0]
        return dict([offered.fact])

    def _add_synonyms(self, paired: list[ValueWords]) -> None:
        """A flag may be several values of one enum, and a value may be repeated by a flag."""
        for own in paired:
            options = self.options[own.fact]
            words = own.detail if own.is_flag else own.key
            near = {o.fact: o for word in sorted(words) for o in self._index.get(word, ())}
            for offered in [o for o in near.values() if o.fact in self._spare and not o.is_blank]:
                if own.is_flag and offered.fact[0] in options[0]:
                    listed = not self._contrasts(own) and offered.own <= own.detail - own.own
                    options += [self._claim(own, offered)] if listed else []
                elif not own.is_flag and offered.is_flag and similarity(own, offered) >= CLOSE:
                    options[0] |= self._claim(own, offered)

    def _contrasts(self, own: ValueWords) -> bool:
        words = self.policy.terms[own.fact[0]].description.casefold().split()
        return not {"not", "no", "than", "instead", "except", "but", "without"}.isdisjoint(words)

    def _pair_leftovers(self, idle: list[ValueWords]) -> None:
        """A value that does nothing stands for whatever else the seed's enum holds."""
        for own in idle:
            home = self._homes.get(own.fact[0])
            if own.fact in self.options:
                continue
            if home is None:
                self.options[own.fact] = [{}]
                continue
            rest = [offered for offered in self._spare.values() if offered.fact[0] == home]
            if len(self.policy.terms[own.fact[0]].values) > 2:
                rest = [offered for offered in rest if offered.is_blank == own.is_blank]
            if rest:
                rest.sort(key=lambda offered: offered.is_blank)
                self.options[own.fact] = [dict([offered.fact]) for offered in rest]
