"""A seed may ask for more than the agenda names, such as a flag IS_RELEVANT on every row."""

from collections.abc import Iterator

from formulas.compiling.agenda_check.pairing import Setting
from formulas.compiling.agenda_check.probe_runner import ProbeRunner, Unverifiable, unverified
from formulas.compiling.policy import CountTest, Row
from formulas.language import Finding, fold

_MOST_ANCHORS = 8
_MOST_ROWS = 100


def find_background(runner: ProbeRunner) -> Iterator[Finding]:
    """If the seed ignores every probe, find what its unpaired fields must be for it not to."""
    free = runner.pairing.free_fields
    anchors = _anchors(runner) if free else []
    if not anchors or _response(runner, anchors, {}):
        return
    singles = [setting for setting in runner.pairing.spare_settings if setting.keys() <= free]
    everything = {name: value for setting in reversed(singles) for name, value in setting.items()}
    best = max([*singles, everything], key=lambda setting: _response(runner, anchors, setting))
    if not _response(runner, anchors, best):
        message = (
            f"No probe has any effect, perhaps because of {', '.join(sorted(free))}, which "
            "nothing in the agenda matches. The seed's points and rules went unverified."
        )
        raise Unverifiable(unverified("extract.fields", message))
    runner.background = best
    yield unverified(
        "extract.fields",
        f"Probes had to set {', '.join(best)}, which the agenda lacks: it went unverified.",
    )


def _anchors(runner: ProbeRunner) -> list[list[Row]]:
    """Sets of rows that should each have some effect."""
    awards = [award for award in runner.policy.awards if award.points]
    bases = [award for award in awards if not award.is_modifier]
    anchors = [[runner.earning(award)] for award in bases or awards]
    for test in runner.policy.tests():
        if isinstance(test, CountTest) and test.span.low:
            anchors.append([runner.row(test.match)] * min(int(test.span.low) + 1, _MOST_ROWS))
    return [rows for rows in anchors if runner.settings(rows[0]) is not None][:_MOST_ANCHORS]


def _response(runner: ProbeRunner, anchors: list[list[Row]], extra: Setting) -> int:
    """A point for each anchor that has an effect, and another if it is the right one."""
    points = 0
    for rows in anchors:
        found = runner.run(rows, extra=extra)
        score, verdict = runner.policy.judge(rows)
        if found and runner.added(found):
            points += 1 + (found.score == score)
        elif found and found.verdict != runner.baseline.verdict:
            points += 1 + (fold(found.verdict) == fold(verdict.label))
    return points
