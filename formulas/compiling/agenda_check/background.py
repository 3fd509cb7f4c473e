"""A seed may ask for more than the agenda names, such as a flag IS_RELEVANT on every row."""

from collections.abc import Iterator

from formulas.compiling.agenda_check.pairing import Setting
from formulas.compiling.agenda_check.probe_runner import Trial, Unverifiable, unverified
from formulas.compiling.outline.policy import CountTest, Row
from formulas.language import Finding, fold

_MOST_ANCHORS = 8
_MOST_ROWS = 100


def settle_background(trial: Trial) -> Iterator[Finding]:
    """If the seed ignores every probe, find what its unpaired fields must be for it not to."""
    free = trial.pairing.free_fields
    anchors = _anchors(trial) if free else []
    if not anchors or _response(trial, anchors, {}):
        return
    singles = [setting for setting in trial.pairing.spare_settings if setting.keys() <= free]
    everything = {name: value for setting in reversed(singles) for name, value in setting.items()}
    best = max([*singles, everything], key=lambda setting: _response(trial, anchors, setting))
    if not _response(trial, anchors, best):
        message = (
            f"No probe has any effect, perhaps because of {', '.join(sorted(free))}, which "
            "nothing in the agenda matches. The seed's points and rules went unverified."
        )
        raise Unverifiable(unverified("extract.fields", message))
    trial.background = best
    yield unverified(
        "extract.fields",
        f"Probes had to set {', '.join(best)}, which the agenda lacks: it went unverified.",
    )


def _anchors(trial: Trial) -> list[list[Row]]:
    """Sets of rows that should each have some effect."""
    awards = [award for award in trial.policy.awards if award.points]
    bases = [award for award in awards if not award.is_modifier]
    anchors = [[trial.earning(award)] for award in bases or awards]
    for test in trial.policy.tests():
        if isinstance(test, CountTest) and test.span.low:
            anchors.append([trial.row(test.match)] * min(int(test.span.low) + 1, _MOST_ROWS))
    return [rows for rows in anchors if trial.settings(rows[0]) is not None][:_MOST_ANCHORS]


def _response(trial: Trial, anchors: list[list[Row]], extra: Setting) -> int:
    """A point for each anchor that has an effect, and another if it is the right one."""
    points = 0
    for rows in anchors:
        found = trial.run(rows, extra=extra)
        score, verdict = trial.policy.judge(rows)
        if found and trial.added(found):
            points += 1 + (found.score == score)
        elif found and found.verdict != trial.baseline.verdict:
            points += 1 + (fold(found.verdict) == fold(verdict.label))
    return points
