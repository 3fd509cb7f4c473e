"""Reads an outline into a policy. Every line is read whole, shown as description, or refused."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from formulas.compiling.outline import thresholds
from formulas.compiling.outline.amounts import figure
from formulas.compiling.outline.blocks import Block, read_blocks
from formulas.compiling.outline.definitions import read_definitions
from formulas.compiling.outline.description import read_description
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import NotAnOutline, refusal
from formulas.compiling.outline.layout import Layout
from formulas.compiling.outline.naming import NOUNS, find_names
from formulas.compiling.outline.points import read_awards
from formulas.compiling.outline.recency import read_bands
from formulas.compiling.outline.scope import read_scope, refuse_unreachable
from formulas.compiling.outline.syntax import find_all, parse
from formulas.compiling.outline.verdicts import illustrations, label_of, read_verdicts
from formulas.compiling.policy import Band, NumberRange, Policy, ScoreTest, with_guidance
from formulas.compiling.policy.words import stems

MAX_VERDICTS = 50
MAX_CONDITIONS = 400
MAX_AWARDS = 400
MAX_LINES = 3_000


@dataclass(frozen=True)
class Reading:
    policy: Policy
    assumptions: tuple[str, ...]


@lru_cache(maxsize=8)
def read_outline(agenda: str) -> Reading:
    root = read_blocks(agenda)
    _refuse_past(MAX_LINES, [block.line for block in root.walk()], "sentences and items")
    layout = Layout()
    layout.sort(root)
    _refuse_past(MAX_VERDICTS, [each.block.line for each in layout.verdicts], "verdict rules")
    scored = [block.line for items in layout.points.values() for block, _ in items]
    _refuse_past(MAX_AWARDS, scored + [b.line for b, _ in layout.said("award")], "point values")
    listed = [b.line for each in layout.verdicts for b in each.block.walk() if not b.children]
    _refuse_past(MAX_CONDITIONS, listed, "conditions")
    first = next(iter(root.children), root)
    draft = Draft(first.text if first.kind == "heading" and first.level == 1 else "")
    policy = _read(draft, layout, root)
    return Reading(policy, tuple(draft.assumptions))


def _read(draft: Draft, layout: Layout, root: Block) -> Policy:
    read_definitions(draft, layout)
    awards = read_awards(draft, layout)
    scope = read_scope(draft, layout)
    guidance = read_description(draft, layout)
    bands: tuple[Band, ...] = ()
    with draft.reading():
        bands, young = read_bands(draft, layout.bands)
        scope += young
    verdicts, default = read_verdicts(draft, layout.verdicts)
    for line, text in (shown for each in layout.verdicts for shown in illustrations(each)):
        draft.describe(line, text)
    _refuse_partial_scores(draft, layout)
    draft.stop_if_refused()
    if not verdicts:
        raise refusal([root, *root.walk()][-1].line, "no_verdicts")
    _refuse_past(
        MAX_CONDITIONS, list({t: t.line for v in verdicts for t in v.tests}.values()), "conditions"
    )
    policy = Policy(
        title=draft.title or "Policy",
        terms=draft.terms,
        verdicts=tuple(verdicts),
        default=default or verdicts[-1],
        keywords=_keywords(draft, layout),
        scope=scope,
        awards=awards,
        start=_only_figure(layout, "start") or Fraction(0),
        limits=NumberRange(_only_figure(layout, "floor"), _only_figure(layout, "ceiling")),
        bands=bands if awards else (),
    )
    scoring = [test.line for test in policy.tests() if isinstance(test, ScoreTest)]
    scoring += [band.line for band in bands if band.weight not in (0, 1)]
    if scoring and not awards:
        raise refusal(scoring[0], "no_points")
    refuse_unreachable(policy)
    declared = {
        label_of(p): b.line for b, part in layout.said("labels") for p in part.parts("label")
    }
    return with_guidance(thresholds.settled(draft, policy, default, declared), guidance)


def _refuse_past(most: int, lines: list[int], what: str) -> None:
    if len(lines) > most:
        raise NotAnOutline(lines[most], f"An outline may have at most {most:,} {what}.")


def _refuse_partial_scores(draft: Draft, layout: Layout) -> None:
    """There is one score, for every subject: no "staff score", and no "Staff start at 5"."""
    said = [(b, p) for b, part in layout.statements for p in part.within("holder")]
    for block in (b for v in layout.verdicts for b in (v.block, *v.block.walk())):
        said += [(block, n) for s in find_all("score", block.text) for n in s.parts("score_name")]
    said += [(b, p) for b, part in layout.statements for p in part.within("score_name")]
    for each in (each for each in layout.verdicts if each.part and each.part.part("becomes")):
        if find_names(draft, each.label, each.block.line).match:
            draft.refusals.append(refusal(each.block.line, "condition", each.block.text))
    for block, name in said:
        is_part = name.words not in draft.title.lower().split()
        is_document = (
            name.rule == "holder"
            and name.words != "account"
            and set(stems(name.words)) <= NOUNS | draft.nouns
        )
        if is_document or (is_part and find_names(draft, name.text, block.line).match):
            draft.refusals.append(refusal(block.line, "one_score", name.text))


def _keywords(draft: Draft, layout: Layout) -> tuple[str, ...]:
    blocks = [block for block, _ in layout.said("keywords")]
    if not blocks:
        draft.assume(1, 'No "Keywords:" line is given, so every document is read.')
    parts = [t for b in blocks for t in (b.text.partition(":")[2], *(c.text for c in b.walk()))]
    words = (word.strip(" .\"'") for word in re.split("[,;]", ",".join(parts)))
    return tuple(dict.fromkeys(filter(None, words)))


def _only_figure(layout: Layout, rule: str) -> Fraction | None:
    said = [(b, part) for b, part in layout.statements if part.rule == rule or part.part(rule)]
    for block, part in said:
        if part.within("period") or figure(part["amount"]) != figure(said[0][1]["amount"]):
            raise refusal(block.line, "one_start")
    return figure(said[0][1]["amount"]) if said else None


def declared_labels(agenda: str) -> list[str]:
    """The labels in a sentence such as "Assign a label: Low, High, or Critical"."""
    try:
        blocks = list(read_blocks(agenda).walk())[:MAX_LINES]
    except NotAnOutline:
        return []
    found = next(filter(None, (parse("labels", block.text) for block in blocks)), None)
    return [label_of(label) for label in found.parts("label")] if found else []
