"""A run's verdicts as a table for a terminal."""

from collections.abc import Iterable

from django.utils.text import Truncator
from rich import box
from rich.table import Table
from rich.text import Text

from formulas.models import Run, Verdict
from formulas.runs.evidence import evidence
from holistic.text.sanitize import printable

QUOTES_SHOWN = 3


def verdict_table(run: Run, verdicts: Iterable[Verdict]) -> Table:
    formula = run.version.formula
    numbers = [name for name in formula.output_names if name != formula.verdict_name]
    table = Table(
        title=_plain(run.version.seed.name),
        caption=f"Run {run.pk}. Model calls: {run.model_calls}.{_recall(run)}",
        box=box.SIMPLE_HEAD,
    )
    for heading in ("Subject", "Verdict", *numbers, "Evidence"):
        table.add_column(_plain(heading), overflow="fold")
    for verdict in verdicts:
        values = (_plain(verdict.output.get(name)) for name in numbers)
        table.add_row(_plain(verdict.subject), _outcome(verdict), *values, _quotes(verdict))
    return table


def _recall(run: Run) -> str:
    if not (run.coverage.get("sampled") and run.coverage["unread"]):
        return ""
    low, high = run.coverage["interval"]
    return f" Estimated recall: {run.estimated_recall:.1%} ({low:.1%} to {high:.1%})."


def _plain(value: object, style: str = "") -> Text:
    """Text objects are never read as rich markup."""
    return Text(printable("" if value is None else str(value)), style=style)


def _outcome(verdict: Verdict) -> Text:
    if verdict.status == Verdict.Status.DECIDED:
        text = _plain(verdict.label + ("" if verdict.proven else " (unproven)"), "bold")
    else:
        doubt = verdict.error or " or ".join(map(str, verdict.possible_verdicts))
        text = _plain(f"undecided: {doubt}" if doubt else "undecided", "yellow")
    for count, what in ((verdict.unread, "unread"), (verdict.filtered_out, "filtered out")):
        if count:
            text.append(f"\n{count} {what}", "not bold dim")
    return text


def _opening(quote: str) -> str:
    return Truncator(" ".join(quote.split())).chars(90)


def _quotes(verdict: Verdict) -> Text:
    """The documents that weigh most come first."""
    weight: dict[int, float] = {}
    for step in verdict.trace:
        for part in step["rows"]:
            weight[part["document"]] = weight.get(part["document"], 0) + abs(part["adds"])
    quotes = sorted(evidence(verdict), key=lambda quote: -weight.get(quote.document, 0))
    lines = [f"row {q.row}: {_opening(q.quote)}" for q in quotes[:QUOTES_SHOWN]]
    if len(quotes) > QUOTES_SHOWN:
        lines.append(f"and {len(quotes) - QUOTES_SHOWN} more")
    return _plain("\n".join(lines))
