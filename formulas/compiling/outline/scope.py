"""Which documents count."""

from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import refusal
from formulas.compiling.outline.layout import Layout
from formulas.compiling.outline.rows import read_rows
from formulas.compiling.outline.syntax import Part, parse
from formulas.compiling.policy import (
    Is,
    Match,
    Policy,
    Row,
    any_of,
    matches,
    negation,
    or_undated,
    terms_of,
)
from formulas.compiling.policy.variations import MOST_VARIATIONS, variations


def read_scope(draft: Draft, layout: Layout) -> Match:
    rules: list[tuple[Block, Part | None]] = [*layout.said("only"), *layout.said("ignore")]
    rules += [(block, parse("ignore", f"Ignore {block.text}")) for block in layout.ignored]
    scope: Match = ()
    for block, part in rules:
        with draft.reading():
            if not part:
                raise refusal(block.line, "no_rows")
            if layout.led(block, "lowers", "modifies", "raises"):
                raise refusal(block.line, "scope_in_list")
            scope += _rule(draft, part, block.line)
    return tuple(dict.fromkeys(scope))


def _rule(draft: Draft, rule: Part, line: int) -> Match:
    match = read_rows(draft, rule["rows"], line, "scope")
    exception = rule.part("exception")
    spared = read_rows(draft, exception["rows"], line, "scope") if exception else ()
    if not (spared if exception else match) or (rule.rule == "only" and not match):
        raise refusal(line, "no_rows")
    if rule.rule == "ignore":
        return negation(match + negation(spared, line), line)
    match = or_undated(match)
    if not exception:
        return match
    if exception.part("except") or terms_of(match) & terms_of(spared):
        raise refusal(line, "exception")
    draft.assume(line, f"Any other document also counts if {exception['rows'].text}.")
    return any_of([match, spared], line)


def refuse_unreachable(policy: Policy) -> None:
    """A rule about documents that are all ignored can't be what was meant."""
    wanted = [(policy.scope, policy.scope[-1].line)] if policy.scope else []
    wanted += [(test.match + policy.scope, test.line) for test in policy.counts()]
    flags = [award for award in policy.awards if award.is_modifier and policy.scope]
    wanted += [((Is(award.fact[0]), *policy.scope), award.line) for award in flags]
    for match, line in wanted:
        tries = list(variations(policy, Row({}), match))
        if len(tries) < MOST_VARIATIONS and not any(matches(match, row) for row in tries):
            raise refusal(line, "unreachable")
