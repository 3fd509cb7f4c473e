"""Judges a member's recent notes by the readiness rules. Only new text costs model calls."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Any

from django.db import transaction
from django.db.models import Max

from formulas.models import Dataset, EarlyStop, Run, Seed, SeedVersion
from formulas.runs.execution import execute
from formulas.runs.extraction.reader import PURPOSE
from holistic.accounts.models import Member
from holistic.alerts.raising import clear_alerts
from holistic.database.batches import Writing
from holistic.errors import Invalid
from holistic.llm import gateway
from holistic.llm.quota import allowed_calls
from holistic.llm.work import model_for
from routines.models import Assessment, ReadinessRule
from routines.readiness.alerts import update_alerts
from routines.readiness.notes_dataset import copy_notes, delete_runs, recent_notes, tallies

# A backlog, as after an import, is read over several turns, and is undecided meanwhile.
MAX_CALLS = 100


@dataclass(frozen=True)
class Question:
    """What the active rules ask of one seed, over one window."""

    version: SeedVersion
    days: int
    flags: dict[str, bool]
    """Each verdict that a rule names, and whether it raises an alert."""

    @property
    def key(self) -> tuple[int, int]:
        return self.version.seed_id, self.days

    def basis(self, tally: list[Any], now: datetime) -> str:
        parts = [self.version.pk, self.flags, model_for("judging"), now.date(), *tally]
        return sha256(repr(parts).encode()).hexdigest()


def questions() -> list[Question]:
    grouped: dict[tuple[Seed, int], dict[str, bool]] = defaultdict(dict)
    for rule in ReadinessRule.objects.filter(is_active=True).select_related("seed"):
        grouped[rule.seed, rule.days][rule.verdict] = rule.flag
    return [Question(seed.current, days, flags) for (seed, days), flags in grouped.items()]


def is_stale(assessment: Assessment | None, basis: str, *, retry_before: datetime) -> bool:
    """Notes that could not be read are tried again, if the last try was before `retry_before`."""
    if assessment is None or assessment.basis != basis or assessment.judged_at is None:
        return True
    if assessment.verdict is None:
        return not assessment.error
    unread = assessment.verdict.unread > 0 and gateway.configured("judging")
    return unread and assessment.judged_at <= retry_before


def assess(
    member: Member,
    now: datetime,
    *,
    writing: Writing = transaction.atomic,
    check: Callable[[], None] = lambda: None,
    max_calls: int = MAX_CALLS,
) -> None:
    """Call it in the member's lane. `check` is called often, and may raise to stop."""
    held = {(a.seed_id, a.days): a for a in member.assessments.select_related("verdict", "dataset")}
    for question in questions():
        if tally := tallies(question.days, now, member).get(member.pk):
            assessment, basis = held.pop(question.key, None), question.basis(tally, now)
            if is_stale(assessment, basis, retry_before=now):
                with writing():
                    assessment = assessment or _begin(member, question)
                assessment.basis, assessment.judged_at = basis, now
                most = allowed_calls(member, PURPOSE, max_calls)
                _judge(assessment, question, now, most, writing, check)
    for unasked in held.values():
        copy_notes(unasked.dataset, member.user_id, {}, writing)
        with writing():
            clear_alerts(member.alerts.filter(pk=unasked.alert_id or 0))
            unasked.dataset.delete()


def _begin(member: Member, question: Question) -> Assessment:
    name = f"Recent notes of {member.user_id}"[:200]
    dataset = Dataset.objects.create(name=name, member=member, is_ready=True)
    return member.assessments.create(
        seed=question.version.seed, days=question.days, dataset=dataset
    )


def _judge(
    assessment: Assessment,
    question: Question,
    now: datetime,
    max_calls: int,
    writing: Writing,
    check: Callable[[], None],
) -> None:
    member = assessment.member
    copy_notes(
        assessment.dataset, member.user_id, recent_notes(member, question.days, now), writing
    )
    with writing():
        run = new_run(question.version, assessment, now, max_calls)
    error = lost_verdicts(question.version, question.flags)
    try:
        execute(run, writing=writing, progress=lambda done, total: check())
    except Invalid as fault:
        error = fault.detail
    with writing():
        judged = Assessment.objects.filter(pk=assessment.pk)
        judged.update(
            verdict=run.verdicts.first(), error=error, basis=assessment.basis, judged_at=now
        )
        update_alerts(judged)
    delete_runs(run.dataset.runs.exclude(pk=run.pk), writing)


def new_run(version: SeedVersion, assessment: Assessment, now: datetime, max_calls: int) -> Run:
    today = assessment.member.local_date(now)
    newest = assessment.dataset.documents.aggregate(day=Max("date"))["day"]
    return Run.objects.create(
        version=version,
        dataset=assessment.dataset,
        # A traveller's notes may be dated ahead of where they are now, and must still count.
        as_of=max(today, newest or today),
        # Keywords must never make a person "Fine".
        use_filter=False,
        # Reading every note gives complete quotes, and saves calls later.
        early_stop=EarlyStop.OFF,
        max_calls=max_calls,
    )


def lost_verdicts(version: SeedVersion, named: Iterable[str]) -> str:
    known = set(map(str, version.formula.verdicts))
    return " ".join(
        f"The seed no longer gives “{verdict}”, so that rule can't apply."
        for verdict in named
        if verdict not in known
    )
