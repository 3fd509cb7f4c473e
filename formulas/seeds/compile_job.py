"""Compiling as a job, with each step stored as it happens."""

from dataclasses import replace
from itertools import count
from typing import Any

from django.db import transaction
from pydantic import BaseModel

from formulas.compiling.approaches import (
    MOST_CALLS,
    Approach,
    Compiled,
    choose_approach,
    compile_agenda,
)
from formulas.compiling.model_session import CHECK, Event
from formulas.models import Compilation, Seed
from formulas.seeds.versions import Checked, check_version, require_latest, store_version
from holistic.accounts.actors import Actor
from holistic.errors import NotFound, Problem
from holistic.jobs.context import JobContext
from holistic.jobs.models import Job
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import job
from holistic.text.sanitize import storable


class CompileRequest(BaseModel):
    agenda: str
    approach: Approach
    seed: int | None = None
    follows: int | None = None
    draft: bool = False


@transaction.atomic
def start_compile(
    *,
    actor: Actor,
    agenda: str,
    approach: str | None = None,
    seed: Seed | None = None,
    follows: int | None = None,
    draft: bool = False,
) -> Job:
    """Queue a compile. The result is the next version of `seed`, or with none a new seed.

    `follows` is the version whose agenda was edited. A later one, now or by the end, refuses it.
    """
    if seed:
        require_latest(seed, follows)
    chosen = choose_approach(agenda, approach)
    request = CompileRequest(
        agenda=agenda, approach=chosen, seed=seed.pk if seed else None, follows=follows, draft=draft
    )
    queued = enqueue(compile_job, request, actor=actor)
    _attempt(queued, request)
    return queued


def _attempt(queued: Job, request: CompileRequest) -> Compilation:
    """The job's unused record. If it is being run again, earlier attempts keep their steps."""
    attempts = Compilation.objects.filter(job=queued)
    if unused := attempts.filter(steps=None, error="").first():
        return unused
    attempts.update(job=None)
    return Compilation.objects.create(job=queued, agenda=request.agenda, approach=request.approach)


def _seed_of(request: CompileRequest) -> Seed | None:
    if request.seed is None:
        return None
    if (seed := Seed.objects.filter(pk=request.seed).first()) is None:
        raise NotFound("The seed has been deleted.")
    require_latest(seed, request.follows)
    return seed


def _checked(request: CompileRequest, compiled: Compiled) -> Checked:
    seed = _seed_of(request)
    checked = check_version(
        compiled.seed,
        seed=seed,
        agenda=request.agenda,
        assumptions=compiled.assumptions,
        draft=request.draft,
    )
    # Only the compile knows which words the model's rules left out.
    return replace(checked, findings=list(dict.fromkeys([*checked.findings, *compiled.problems])))


@job("formulas.compile", called="Compile an agenda")
def compile_job(job_context: JobContext, request: CompileRequest) -> dict[str, Any]:
    with job_context.writing():
        compilation = _attempt(job_context.job, request)
    positions, calls = count(1), count(1)

    def record(event: Event) -> None:
        with job_context.writing():
            _store(compilation, next(positions), event)
        if event.kind != CHECK:
            job_context.progress(next(calls), MOST_CALLS[request.approach])

    try:
        _seed_of(request)  # An edit that is already out of date costs no call.
        compiled = compile_agenda(request.agenda, request.approach, record=record)
        checked = _checked(request, compiled)
        with job_context.writing():
            compilation.version = version = store_version(
                actor=job_context.actor, checked=checked, follows=request.follows
            )
            compilation.save(update_fields=["version"])
            return job_context.finish(
                {
                    "id": version.seed_id,
                    "version": version.number,
                    "seed": compiled.seed,
                    "problems": version.problems,
                    "assumptions": version.assumptions,
                    "compilation": compilation.pk,
                    "model_calls": compiled.model_calls,
                }
            )
    except Problem as failure:
        with job_context.writing():
            compilation.error = storable(failure.detail)
            compilation.save(update_fields=["error"])
        failure.extra["compilation"] = compilation.pk
        raise


def _store(compilation: Compilation, position: int, event: Event) -> None:
    problems = [finding.as_dict() for finding in event.findings]
    compilation.steps.create(
        position=position,
        kind=event.kind,
        prompt=storable(event.prompt),
        content=storable(event.content),
        problems=problems,
        error=storable(event.error),
    )
    if event.kind == CHECK:
        compilation.problems = problems
        compilation.save(update_fields=["problems"])
