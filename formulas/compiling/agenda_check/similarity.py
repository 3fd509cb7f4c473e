"""How closely a value of a seed's field resembles a value or a flag of the agenda."""

from dataclasses import dataclass

from formulas.compiling.policy import Fact, Term
from formulas.compiling.policy.words import NEGATIONS, bare, content, is_blank, key_words, stems
from formulas.language import SeedField
from holistic.text.words import run_together

SAME = 10.0
CLOSE = 4.0
LOOSE = 2.2

_YES = frozenset(stems("yes true present given mentioned reported occurred applies"))


@dataclass(frozen=True)
class ValueWords:
    """The words of one value. A flag's own words are its name."""

    fact: Fact
    label: str
    own: frozenset[str]
    key: frozenset[str]
    field: frozenset[str]
    detail: frozenset[str]
    is_blank: bool

    @property
    def is_flag(self) -> bool:
        return self.fact[1] is True

    @property
    def words(self) -> frozenset[str]:
        return self.own | self.field | self.detail


def wordings(source: Term | SeedField) -> list[ValueWords]:
    title = bare(source.label) if isinstance(source, Term) else source.name
    name = frozenset(content(title) or stems(title))
    if not source.values or (isinstance(source, SeedField) and source.type == "bool"):
        detail = content(f"{source.description} {source.values.get('true', '')}")
        return [
            ValueWords(
                (source.name, True), run_together(title), name, name, name, frozenset(detail), False
            )
        ]
    found = []
    for value, key in key_words(list(source.values)).items():
        own = frozenset(content(bare(value)) or stems(value))
        detail = content(f"{value} {source.values[value]}")
        own, key = (name, set(name)) if own <= _YES else (own, key)
        found.append(
            ValueWords(
                (source.name, value),
                run_together(bare(value)),
                own,
                frozenset(key),
                name,
                frozenset(detail),
                is_blank(value),
            )
        )
    return found


def similarity(wanted: ValueWords, offered: ValueWords) -> float:
    kinship = _overlap(wanted.field, offered.field) + _overlap(wanted.detail, offered.detail)
    if wanted.own == offered.own or (
        wanted.label == offered.label and not offered.own == offered.field != wanted.field
    ):
        return SAME + kinship + (wanted.label == offered.label)
    if wanted.is_flag and offered.is_flag and wanted.detail == offered.detail != set():
        return SAME
    if _is_negative(wanted) != _is_negative(offered):
        return 0
    if wanted.is_flag:
        return _as_flag(wanted, offered)
    if offered.is_flag and wanted.is_blank:
        return 0
    shared = (wanted.key & offered.own) - NEGATIONS
    if shared and (wanted.key <= offered.own or offered.own <= wanted.own):
        return CLOSE + 2 * _overlap(wanted.own, offered.own) + kinship
    described = len(wanted.detail) > 3 and _overlap(wanted.detail, offered.detail) >= 0.6
    if (
        described
        or 2 * len(shared) >= len(wanted.key) > 0
        or wanted.own == offered.detail - offered.own
    ):
        return LOOSE + _overlap(wanted.own, offered.own) + kinship / 2
    return 0


def as_flag(wanted: ValueWords, offered: ValueWords) -> float:
    """For the only value of a term that says yes: "Assurance given" may be a flag ASSURANCE."""
    if offered.own != offered.field or _is_negative(offered):
        return 0
    return 4 * len(offered.own & (wanted.own | wanted.field)) / max(1, len(offered.own)) - 0.5


def _as_flag(wanted: ValueWords, offered: ValueWords) -> float:
    evidence = offered.own & wanted.words
    if not evidence:
        described = offered.is_flag and wanted.own <= offered.detail
        return LOOSE if described else 0
    named = len(wanted.own & (offered.own | offered.field)) / max(1, len(wanted.own))
    return 3 * named + 2 * len(evidence) / len(offered.own) + _overlap(wanted.words, offered.words)


def _is_negative(wording: ValueWords) -> bool:
    return wording.is_blank or bool(wording.own & NEGATIONS)


def _overlap(left: frozenset[str], right: frozenset[str]) -> float:
    return len(left & right) / max(1, len(left | right))
