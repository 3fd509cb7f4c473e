"""Verdict statements become rules in order, and the verdict for every other case."""

import re
from itertools import product

from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.conditions import Ways, read_condition
from formulas.compiling.outline.draft import PolicyDraft
from formulas.compiling.outline.errors import NotAnOutline, OutlineError
from formulas.compiling.outline.policy import PolicyVerdict
from formulas.compiling.outline.scope import Scope
from formulas.compiling.outline.statements import Statement
from formulas.compiling.outline.words import content

MAX_WAYS = 200
# The agenda check probes each of them with all the others met.
MAX_TOGETHER = 30

_PRECEDENCE = re.compile(
    r"^(?:[^,]{1,80}? (?:do(?:es)? not|doesn't|don't) apply"
    r"|(?:it is )?not (?:already )?(?-i:[A-Z])[\w ]{0,40}?)"
    r"(?:,? (?:but|and)|,|(?=:?$))(?: if)? ?",
    re.I,
)
_OPENS_LIST = re.compile(
    r"(?:^|,? (?P<joiner>and|or) )(?P<how>any|all|both|either|each|(?:at least )?(?:one|1))"
    r"(?: one| or more)?(?: of)?(?: (?:the following|these|the below))?(?: \w+){0,3}:?$",
    re.I,
)
_DECLARED = re.compile(
    r"\b(?:labels?|verdicts?|ratings?)(?: (?:are|is))?(?: one of)?: "
    r"([^.:]+,[^.:]+|[^.:]+ or [^.:]+)",
    re.I,
)


def declared_labels(text: str) -> list[str]:
    """The labels in a sentence such as "Assign a label: Low, High, or Critical"."""
    found = _DECLARED.search(text)
    labels = re.split(r",? (?:or|and) |, ", found[1]) if found else []
    labels = [label.strip(" \"'*") for label in labels]
    return labels if all(0 < len(label.split()) <= 4 for label in labels) else []


def read_verdicts(
    draft: PolicyDraft, statements: list[Statement], scope: Scope
) -> tuple[list[PolicyVerdict], PolicyVerdict | None]:
    verdicts: list[PolicyVerdict] = []
    default: PolicyVerdict | None = None
    spellings: dict[str, str] = {}
    for statement in statements:
        line = statement.block.line
        label = spellings.setdefault(statement.label.casefold(), statement.label)
        if statement.rest:
            draft.leave_out(line, statement.rest, matters=bool(re.search(r"\d", statement.rest)))
        if not statement.otherwise:
            verdicts.append(PolicyVerdict(label, tuple(_ways(draft, scope, statement)), line))
            continue
        if default and default.label != label:
            cause = f'"{default.label}" and "{label}" both claim every other case.'
            raise OutlineError(line, cause)
        default = PolicyVerdict(label, (), line)
        rest = statement.when[statement.otherwise.end() :].strip(" ,.:)")
        remarks = [(c.line, c.text) for c in statement.clauses if c.text != statement.when]
        for at, remark in remarks or [(line, rest)] * bool(rest):
            draft.assume(at, f'"{remark}" is taken as an illustration of {label}, not as a rule.')
    return verdicts, default


def _ways(draft: PolicyDraft, scope: Scope, statement: Statement) -> Ways:
    when = re.sub(r"^(?:only )?(?:if|when|whenever|where)\b:? ?", "", statement.when, flags=re.I)
    if when.startswith("(") and when.endswith(")"):
        when = when[1:-1]
    clauses = [clause for clause in statement.clauses if clause.text != statement.when]
    ways = _group(draft, scope, _PRECEDENCE.sub("", when), statement.block.line, clauses)
    if not ways:
        cause = f'No condition of "{statement.label}" can be read as a score or a count.'
        raise NotAnOutline(statement.block.line, cause)
    return ways


def _group(draft: PolicyDraft, scope: Scope, text: str, line: int, clauses: list[Block]) -> Ways:
    """A condition, or a lead-in such as "all of the following" with the list under it."""
    if not clauses:
        if re.match(r"(?:\w+ ){1,4}of the following\b", text, re.I):
            raise NotAnOutline(line, 'No list follows this line. Start each condition with "- ".')
        text = re.sub(r"^(?:if|when|or|and) |[,;]? (?:or|and)$", "", text, flags=re.I)
        return read_condition(draft, scope, text, line)
    if re.search(r"\b([2-9]|two|three|four|five)( or more)? of (the following|these)", text, re.I):
        raise NotAnOutline(line, 'A list of conditions must need "any" or "all" of them.')
    draft.used.update(clauses)
    parts = [_group(draft, scope, clause.text, clause.line, clause.items) for clause in clauses]
    opener = _OPENS_LIST.search(text)
    how = opener["how"] if opener else text
    joined = any(re.search(r"\band$|^and\b", clause.text, re.I) for clause in clauses)
    needs_all = joined or re.search(r"\b(all|both|each)\b", how, re.I)
    ways = _all(parts, line) if needs_all else [way for part in parts for way in part]
    if opener and opener["joiner"]:
        first = read_condition(draft, scope, text[: opener.start()], line)
        return _all([first, ways], line) if opener["joiner"].lower() == "and" else first + ways
    if not opener and content(text):
        draft.leave_out(line, text, matters=bool(re.search(r"\d", text)))
    if not opener and not joined and len(clauses) > 1:
        draft.assume(
            line, f"{'All' if needs_all else 'Any one'} of the listed conditions must hold."
        )
    return ways


def _all(parts: list[Ways], line: int) -> Ways:
    ways: Ways = [()]
    for part in parts:
        if len(ways) * len(part) > MAX_WAYS:
            raise NotAnOutline(line, f"These conditions combine in more than {MAX_WAYS} ways.")
        ways = [left + right for left, right in product(ways, part)]
        if any(len(way) > MAX_TOGETHER for way in ways):
            raise NotAnOutline(line, f"At most {MAX_TOGETHER} conditions may have to hold at once.")
    return ways
