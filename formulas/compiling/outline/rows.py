"""Which documents a phrase means: by defined names, by age, or by a question about each one."""

import re
from typing import Literal

from formulas.compiling.outline.amounts import age_of
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import refusal
from formulas.compiling.outline.naming import NOUNS, Named, find_names
from formulas.compiling.outline.syntax import Part, find, parse
from formulas.compiling.policy import Aged, Is, Match, leaves, terms_of
from formulas.compiling.policy.words import bare, content, is_blank, split_aside, stems

# Where the phrase stands: in a rule of what counts, after "for each", before "mention", after a
# number (of one or of many), or anywhere else.
Use = Literal["scope", "each", "subject", "one", "many", "other"]


def read_rows(draft: Draft, rows: Part, line: int, use: Use = "other") -> Match:
    ages = rows.parts("age")
    phrase = rows.text
    for age in ages:
        phrase = phrase.replace(age.text, " ")
    phrase = " ".join(phrase.split()).strip(" ,")
    is_joined = re.search(r"\b(and|or)( \w+)?( that| which)?( is| are)?$", phrase)
    if ages and is_joined and (not is_joined[2] or stems(is_joined[2])[0] in NOUNS):
        if not (is_joined[1] == "and" and not is_joined[2] and re.search(r"\b(is|are)\b", phrase)):
            raise refusal(line, "joined_age", rows.text)
        phrase = phrase[: is_joined.start()]
    # In "staff notes and minor notes older than a month", the age may be meant of both or of one.
    if (ages and use == "scope" and re.search(r"\w+s,? (or|and) \w+ \w+s$", phrase)) or len(
        ages
    ) > 1:
        raise refusal(line, "joined_age", rows.text)
    if ages and re.match(r"(or|and)\b", phrase):
        raise refusal(line, "joined_age", rows.text)
    for age in ages:
        if age.words.startswith("within") and not re.search("last|past", age.words):
            draft.assume(line, f'"{age.text}" is counted back from the day of the run.')
    return (
        *read_phrase(draft, phrase, line, use),
        *(Aged(age_of(age, line), line) for age in ages),
    )


def read_phrase(draft: Draft, phrase: str, line: int, use: Use = "other") -> Match:
    if (match := by_names(draft, phrase, line, use)) is not None:
        return match
    if told := _told(phrase, needs_subject=use == "each"):
        whose, what = told
        own = by_names(draft, whose, line, "subject")
        if own is not None:
            refuse_unaskable(what, line, is_told=True)
            tail = re.search(r" (?:and (?:is|are)|from|by) (.+)", what)
            if tail and (named := find_names(draft, tail[1], line)).match and not named.others:
                raise refusal(line, "one_or_two", phrase)
            asked = phrase[len(whose) :].strip() if own else phrase
            return (*own, draft.ask(what, asked, line))
        # The subject of "20% of reviews mention…" is a share, which no one document can tell.
        if re.search(r"%|\w of\b", whose):
            raise refusal(line, "share", phrase)
    found = find_names(draft, phrase, line)
    if use == "each" and not re.search(r"[,(]|\b(and|or|not|that|with|from|in|by)\b", phrase):
        return (*found.match, _status(draft, phrase, found, line))
    is_askable = use == "scope" and not (found.match or find("ordering", phrase))
    if use in ("scope", "each") and not told and not is_askable:
        raise refusal(line, "undefined", phrase)
    if found.match and not told and re.search(r"\b(and|after|before) (an?|the|they)\b", phrase):
        raise refusal(line, "one_or_two", phrase)
    refuse_unaskable(phrase, line, is_told=bool(told))
    return (draft.ask(phrase, phrase, line),)


def by_names(draft: Draft, phrase: str, line: int, use: Use) -> Match | None:
    """None unless defined names say all of it."""
    text, aside = split_aside(phrase)
    found = find_names(draft, phrase, line)
    if found.others and re.search(r",|^(e\.g\.|such as)", aside) and not find("arithmetic", aside):
        found = find_names(draft, text, line)
        found.repeated.append(f"({aside})")
    others = [word for _, word in found.others]
    if not found.match:
        return _any_document(draft, phrase, others, line, use)
    # A noun follows the first name, or opens the phrase as in "sessions were missed".
    opens = len(others) == 1 and re.match(rf"{re.escape(others[0])} (is|are|was|were) ", phrase)
    if (opens or [place for place, _ in found.others] == [found.head]) and _is_noun(others[0], use):
        if use == "each":
            draft.nouns.update(stems(others[0]))
        elif not _is_known(draft, found.match, others[0]):
            raise refusal(line, "noun", others[0])
        found.repeated += others
    elif others:
        return None
    if found.doubt:
        raise refusal(line, "doubt", phrase, found.doubt)
    if found.repeated:
        words = " ".join(found.repeated)
        draft.assume(line, f'"{phrase}" is read by its defined values: "{words}" narrows nothing.')
    return found.match


def _is_noun(word: str, use: Use) -> bool:
    """In "3 missed sessions" the last word is what is counted. In "3 staff resign" it is not."""
    agrees = use in ("each", "many" if re.search(r"[^su]s$", word) else "one")
    return (
        agrees
        and bool(re.fullmatch(r"[a-z]+(?<!ed)(?<!ly)", word, re.I))
        and not find("uncounted", word)
    )


def _is_known(draft: Draft, match: Match, noun: str) -> bool:
    """Whether the noun is one for the documents. In "2 staff injuries" it may pick some out."""
    terms = [draft.terms[name] for name in terms_of(match)]
    values = [str(v) for leaf in leaves(match) if isinstance(leaf, Is) for v in leaf.values]
    said = [f"{name} {meaning}" for term in terms for name, meaning in term.values.items()]
    said += re.findall(r"\w+s\b", draft.title)
    return any(v.endswith("ed") for v in values) or set(stems(noun)) <= set(stems(" ".join(said)))


def _any_document(draft: Draft, phrase: str, words: list[str], line: int, use: Use) -> Match | None:
    nouns = set(stems(" ".join(words)))
    if use == "each" and (
        len(words) == 1 or " " not in phrase or nouns - NOUNS <= content(draft.title)
    ):
        draft.nouns.update(content(" ".join(words[-1:] if " " in phrase else words)))
        return ()
    if not words or (len(words) == 1 and parse("document", words[0])):
        return ()
    if len(words) > 1:
        return None
    if use == "subject":
        return () if nouns <= NOUNS | draft.nouns or re.match(r"(the|an?) ", phrase, re.I) else None
    if use == "scope":
        return () if nouns <= NOUNS | draft.nouns else None
    # "3 incidents" are those of a field whose values are "No incident", "Mild incident" and so on.
    for term in draft.terms.values():
        values = tuple(
            v for v in term.values if {*stems(bare(v))[-1:]} == nouns and not is_blank(v)
        )
        if len(values) > 1:
            return (Is(term.name, values, line),)
    has_blank = any(is_blank(value) for term in draft.terms.values() for value in term.values)
    if nouns <= draft.nouns and not has_blank:
        draft.assume(line, f'"{phrase}" is read as every document that counts.')
        return ()
    return None


def _told(phrase: str, *, needs_subject: bool) -> tuple[str, str] | None:
    """ "Staff notes mention a rival" as its subject, and what is told."""
    # In "for each call log", the first word is no verb.
    for space in [-1, *(found.start() for found in re.finditer(" ", phrase))][needs_subject:8]:
        verb = parse("telling", rest := phrase[space + 1 :], whole=False)
        what = rest[len(verb.text) :].strip() if verb else ""
        if (
            what
            and not re.match(r"(of|that|from|by)\b", what)
            and not parse("telling", what, whole=False)
        ):
            whose = phrase[: max(space, 0)]
            return None if re.search(r"(\bnot|n't|\bnever)$", whose) else (whose, what)
    return None


def _status(draft: Draft, phrase: str, found: Named, line: int) -> Is:
    """ "For each verified ticket", where nothing defines "verified"."""
    words = [word for _, word in found.others]
    if len(words) > 1 and phrase.endswith(words[-1]):
        draft.nouns.update(stems(words.pop()))
    quality = " ".join(words).lower()
    refuse_unaskable(quality, line)
    yes, no = quality.capitalize(), f"Not {quality}"
    name = next((t.name for t in draft.terms.values() if no in t.values), None)
    name = (
        name
        or draft.define(f"{yes} status", f"Is it a {phrase}?", {yes: phrase, no: ""}, line).name
    )
    draft.assume(line, f'"{quality}" is not defined, so each document is asked for it, as {name}.')
    return Is(name, (no,), line, negated=True)


def refuse_unaskable(phrase: str, line: int, *, is_told: bool = False) -> None:
    """A question is answered from one document alone, so it holds no arithmetic and no dates."""
    unmeasured = phrase
    while measure := find("measure", unmeasured):
        unmeasured = unmeasured.replace(measure.text, "", 1)
    found = find("spanning", phrase) or find("number", unmeasured)
    found = found or (None if is_told else find("uncounted", phrase))
    if found and re.search(r"\b(maximum|max|up to|at most|once|never go)\b", phrase):
        raise refusal(line, "item_limit")
    if found or not content(phrase):
        raise refusal(line, "unaskable", found.text if found else phrase, phrase)
