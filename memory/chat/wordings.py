"""The lists in `phrases`, one to a language. `en.toml` explains their notation."""

import functools
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from holistic.safety.screen.phrases import any_of

_NEVER = any_of([])


@dataclass(frozen=True)
class Language:
    nothing_changed: str
    only_changed: str
    shall_i_erase: str
    same: list[str]
    lists: dict[str, re.Pattern[str]]

    def has(self, kind: str, words: str) -> bool:
        return bool(self.lists.get(kind, _NEVER).search(words))

    def without(self, kind: str, words: str) -> str:
        return self.lists.get(kind, _NEVER).sub("_", words)


@functools.cache
def languages() -> list[Language]:
    """English comes first."""
    paths = (Path(__file__).parent / "phrases").glob("*.toml")
    return [_read(path) for path in sorted(paths, key=lambda path: (path.stem != "en", path))]


def in_any_language(kind: str, words: str) -> bool:
    return any(language.has(kind, words) for language in languages())


def found_in(kind: str, words: str) -> list[str]:
    """What the list's phrases match in a group named `it`, or else whole."""
    found = (language.lists.get(kind, _NEVER).search(words) for language in languages())
    return [each.groupdict().get("it") or each[0] for each in found if each]


def _read(path: Path) -> Language:
    given = tomllib.loads(path.read_text(encoding="utf-8"))
    terms = {name: f"(?:{'|'.join(each)})" for name, each in given.pop("terms", {}).items()}

    def filled(phrase: str) -> str:
        return re.sub(r"(?<!P)<([a-z]+)>", lambda found: terms[found[1]], phrase)

    nothing, only, shall = map(given.pop, ("nothing_changed", "only_changed", "shall_i_erase"))
    same = given.pop("same", [])
    lists = {kind: any_of([*map(filled, each)]) for kind, each in given.items()}
    return Language(nothing, only, shall, same, lists)
