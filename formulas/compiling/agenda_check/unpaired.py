"""Filters that only one side has: the seed's flag IS_RELEVANT, or a rule that no field can tell."""

from formulas.compiling.agenda_check.pairing import Setting
from formulas.compiling.agenda_check.probe_runner import ProbeRunner
from formulas.compiling.agenda_check.rows import exclusion, meeting
from formulas.compiling.policy import Is, terms_of
from formulas.compiling.policy.words import content


def find_background(runner: ProbeRunner) -> bool:
    """If the seed ignores every probe, sets its unpaired fields so that it doesn't, or is False."""
    pairing, policy = runner.pairing, runner.policy
    if not (free := pairing.free_fields):
        return True
    bases = [a for a in policy.awards if a.points and not a.is_modifier] or policy.awards
    anchors = [[meeting(pairing, award.only, dict([award.fact]))] for award in bases[:20]]
    counts = [(test.match, test.span.low or 0) for test in policy.counts()[:20]]
    anchors += [[meeting(pairing, match)] * min(int(low) + 1, 100) for match, low in counts if low]
    anchors = [rows for rows in anchors if pairing.settings(rows[0]) is not None][:8]

    def response(extra: Setting) -> int:
        """A point for each anchor that has an effect, and another if it scores right."""
        tries = [(rows, found) for rows in anchors if (found := runner.run(rows, extra=extra))]
        moved = [
            (r, f) for r, f in tries if runner.added(f) or f.verdict != runner.baseline.verdict
        ]
        return sum(2 - runner.misscores(rows, found) for rows, found in moved)

    if not anchors or response({}):
        return True
    singles = [setting for setting in pairing.spare_settings if setting.keys() <= free]
    everything = {name: value for setting in reversed(singles) for name, value in setting.items()}
    runner.background = best = max([*singles, everything], key=response)
    runner.unverified(
        f"The seed also asks for {', '.join(best or sorted(free))}, which the agenda lacks"
    )
    return bool(response(best))


def check_filters(runner: ProbeRunner) -> None:
    pairing, policy = runner.pairing, runner.policy
    texts = (f"{f.description} {' '.join(f.values.values())}" for f in runner.formula.fields)
    described = content(" ".join(texts))
    for clause in dict.fromkeys(policy.scope + tuple(c for a in policy.awards for c in a.only)):
        claim = exclusion(policy, clause)
        if not isinstance(clause, Is):
            if not pairing.can_tell(clause) and terms_of((clause,)) & pairing.gates:
                runner.unverified(f"{claim.said} No field matches")
        elif clause.term in pairing.gates and all(
            term != clause.term for term, _ in pairing.options
        ):
            words = content(" ".join(map(str, clause.values))) - {"not"}
            if pairing.free_fields or words <= described:
                runner.unverified(f"{claim.said} No field matches")
            else:
                runner.report(claim, "extract.fields", "No field of the seed tells them apart.")
