"""Whose flags and modes would change if a version of a seed were published."""

from collections.abc import Iterator
from copy import copy

from django.db.models import QuerySet
from django.utils import timezone
from pydantic import BaseModel

from formulas.models import Run, SeedVersion
from formulas.runs.execution import execute, require_answers
from formulas.runs.forecast import forecast
from formulas.seeds.publishing import Change, Effect, Effects, Follower
from holistic.accounts.actors import SYSTEM
from holistic.accounts.models import Member
from holistic.errors import NotConfigured, NotFound
from holistic.jobs.context import JobContext
from holistic.jobs.models import Job
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import job
from holistic.llm import gateway
from routines.common.job_lane import lane_of
from routines.models import ReadinessRule
from routines.readiness.assess_notes import MAX_CALLS, lost_verdicts, new_run
from routines.readiness.notes_dataset import delete_runs
from routines.readiness.rule_outcomes import RuleOutcome, assessments, outcomes


class ReadAhead(BaseModel):
    version: int


@job("routines.read_notes_for_draft")
def read_ahead_job(job_context: JobContext, request: ReadAhead) -> dict[str, int]:
    """Only the model's answers are kept. They serve again once the version is published."""
    member, calls = job_context.member, 0
    if (version := SeedVersion.objects.filter(pk=request.version).first()) is None:
        raise NotFound("The seed has been deleted.")
    for assessment in member.assessments.filter(seed=version.seed_id):
        with job_context.writing():
            run = new_run(version, assessment, timezone.now(), MAX_CALLS)
        execute(run, writing=job_context.writing, progress=job_context.progress)
        delete_runs(Run.objects.filter(pk=run.pk), job_context.writing)
        require_answers(run)
        calls += run.model_calls
    return {"model_calls": calls}


def _before_and_after(
    version: SeedVersion, among: QuerySet[Member]
) -> Iterator[tuple[RuleOutcome, RuleOutcome]]:
    rows = assessments().filter(seed=version.seed_id, member__in=among)
    rows = rows.select_related("dataset", "verdict__run")
    now, today = outcomes(rows.defer("verdict__trace")), timezone.localdate()
    days = {
        row.dataset: row.verdict.run.as_of if row.verdict else today
        for row in (each.assessment for each in now)
    }
    for before, verdict in zip(now, forecast(version, days), strict=True):
        later = copy(before.assessment)
        later.verdict, later.error = verdict, lost_verdicts(version, before.rules)
        yield before, RuleOutcome(later, before.rules)


def _change(before: RuleOutcome, after: RuleOutcome) -> Change | None:
    if not after.verdict:
        return Change.UNKNOWN if before.verdict or _unread(after) > _unread(before) else None
    if before.is_flagged != after.is_flagged:
        return Change.FLAGGED if after.is_flagged else Change.CLEARED
    if bool(before.doubt) != bool(after.doubt):
        return Change.UNKNOWN if after.doubt else Change.SETTLED
    return Change.MODE if before.mode != after.mode else None


def _unread(outcome: RuleOutcome) -> int:
    return outcome.assessment.verdict.unread if outcome.assessment.verdict else 0


def _in_words(outcome: RuleOutcome) -> str:
    possible = " or ".join(outcome.possible_verdicts)
    parts = [
        outcome.verdict or (f"Undecided: {possible}" if possible else "Undecided"),
        "flagged" if outcome.is_flagged else "",
        f"{outcome.mode} plans" if outcome.mode else "",
    ]
    return ", ".join(filter(None, parts))


def _members_being_read(version: SeedVersion) -> set[int]:
    jobs = Job.objects.filter(kind=read_ahead_job.name, input__version=version.pk).unfinished()
    return set(jobs.values_list("member", flat=True))


def _add_effects(version: SeedVersion, among: QuerySet[Member], effects: Effects) -> None:
    """A member whom rules of several windows judge is listed once, by the most worrying change."""
    changes: dict[int, list[Effect]] = {}
    for before, after in _before_and_after(version, among):
        member = before.assessment.member
        own = changes.setdefault(member.pk, [])
        if change := _change(before, after):
            own.append(Effect(member, change, _in_words(before), _in_words(after)))
        effects.unread += _unread(after)
    effects.changes += [
        min(own, key=lambda each: each.change.rank) for own in changes.values() if own
    ]
    effects.unchanged += sum(not own for own in changes.values())
    effects.reading += len(_members_being_read(version) & changes.keys())
    rules = ReadinessRule.objects.filter(seed=version.seed_id, is_active=True)
    if lost := lost_verdicts(version, dict.fromkeys(rules.values_list("verdict", flat=True))):
        effects.warnings.append(lost)


def _read_ahead(version: SeedVersion) -> int:
    if not gateway.configured("judging"):
        raise NotConfigured("No model is set (HOLISTIC_LLM_MODEL), so notes can only be labelled.")
    everyone = _before_and_after(version, Member.objects.all())
    unread = {after.assessment.member for _, after in everyone if _unread(after)}
    busy = _members_being_read(version)
    members = [member for member in unread if member.pk not in busy]
    for member in members:
        request = ReadAhead(version=version.pk)
        # The one who asks may not see these members, so the jobs are not theirs.
        enqueue(read_ahead_job, request, actor=SYSTEM, member=member, lane=lane_of(member))
    return len(members)


READINESS_RULES = Follower(_add_effects, _read_ahead)
