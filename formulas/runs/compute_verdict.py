"""From a subject's readings to its verdict."""

import datetime
from collections.abc import Sequence
from typing import Any

from formulas.language import REVIEW_DATE, Formula, Tally
from formulas.models import EarlyStop, Reading, Verdict
from holistic.errors import Invalid

Dated = tuple[Reading, datetime.date | None]


def compute_verdict(verdict: Verdict, readings: Sequence[Dated]) -> None:
    """Work out an unsaved verdict's fields. An unread document never counts as harmless."""
    formula = verdict.run.version.formula
    verdict.unread = sum(reading.source == Reading.Source.UNREAD for reading, _ in readings)
    verdict.partial = verdict.unread > 0
    verdict.status, verdict.label, verdict.proven = Verdict.Status.UNDECIDED, "", False
    verdict.output, verdict.trace = dict.fromkeys(formula.output_names), []
    verdict.possible_verdicts, verdict.error = list(formula.verdicts), ""
    try:
        _decide(verdict, formula, readings)
    except Invalid as fault:
        verdict.error = fault.detail


def _decide(verdict: Verdict, formula: Formula, readings: Sequence[Dated]) -> None:
    as_of = verdict.run.as_of
    scored = [(reading, day) for reading, day in readings if reading.fields is not None]
    rows = [{**(reading.fields or {}), REVIEW_DATE: day} for reading, day in scored]
    result = formula.evaluate(rows, context=verdict.context, as_of=as_of, trace=True)
    label, possible, proven = result.verdict, [result.verdict], True
    if verdict.unread:
        totals = _totals(verdict, formula, readings)
        outlook = totals.outlook()
        possible, proven = outlook.verdicts, outlook.decided
        if verdict.run.early_stop == EarlyStop.SEED and (stop := totals.seed_stop()):
            label, proven = label if stop.verdict is None else stop.verdict, False
        elif not proven:
            label = None
    verdict.possible_verdicts = list(possible)
    verdict.output = result.output
    if formula.verdict_name in verdict.output:
        verdict.output[formula.verdict_name] = label
    verdict.trace = [_by_document(step.as_dict(), scored) for step in result.trace]
    if label is not None:
        verdict.status, verdict.label = Verdict.Status.DECIDED, str(label)
        verdict.proven = proven and not verdict.filtered_out


def _totals(verdict: Verdict, formula: Formula, readings: Sequence[Dated]) -> Tally:
    days = [day for _, day in readings]
    totals = formula.tally(days, context=verdict.context, as_of=verdict.run.as_of)
    for reading, day in readings:
        if reading.source != Reading.Source.UNREAD:
            totals.add(reading.fields, day)
    return totals


def _by_document(step: dict[str, Any], scored: Sequence[Dated]) -> dict[str, Any]:
    rows = [
        {"document": scored[part["row"]][0].document_id, "adds": part["adds"]}
        for part in step["rows"]
    ]
    return step | {"rows": rows}
