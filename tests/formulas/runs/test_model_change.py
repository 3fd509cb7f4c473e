"""A run that is resumed under another model or prompt keeps what it has paid for."""

from formulas.language import load
from formulas.models import Extraction, Run
from formulas.runs.evidence import evidence
from formulas.runs.extraction.reader import Reader, cache_key
from formulas.runs.run_job import resume_run
from holistic.accounts.actors import SYSTEM
from holistic.jobs.models import Job
from holistic.jobs.queue import cancel
from holistic.jobs.runner import run_next
from tests.formulas.judging import SEED, dataset_of, outcomes, run_of, seed_with
from tests.support.api import run_jobs

NOTES = [("ada", "Ran far. Severe pain."), ("ben", "Just an ache."), ("cy", "Mild pain.")]
RIGHT = {"ada": "High Risk", "ben": "Low Risk", "cy": "Low Risk"}


def resume(run):
    resume_run(actor=SYSTEM, run=run, max_calls=3)
    run_jobs()


def test_answers_and_quotes_are_kept_but_not_shared_with_new_runs(model, settings):
    notes = dataset_of(*NOTES)
    run = run_of(notes, max_calls=2)
    settings.HOLISTIC_LLM_MODEL = "another"

    resume(run)
    assert (outcomes(run), len(model.requests)) == (RIGHT, 3)
    assert [each.quote for each in evidence(run.verdicts.get(subject="ada"))] == ["Severe pain."]
    assert run_of(notes).model_calls == 2


def test_they_outlast_a_cancelled_resume_and_a_third_model(model, settings, monkeypatch):
    monkeypatch.setattr("holistic.jobs.context.PROGRESS_EVERY_SECONDS", 0)
    run = run_of(dataset_of(*NOTES), max_calls=2)
    settings.HOLISTIC_LLM_MODEL = "another"
    job = resume_run(actor=SYSTEM, run=run, max_calls=3)
    run_next(Job.objects.all(), on_progress=lambda done, total: done == 2 and cancel(job))
    assert run.verdicts.count() < 3
    settings.HOLISTIC_LLM_MODEL = "a third"

    resume(run)
    assert (outcomes(run), len(model.requests)) == (RIGHT, 3)


def test_an_answer_that_completed_a_label_is_kept(model, settings):
    notes = dataset_of(*[(*note, "true") for note in NOTES], header=("subject", "text", "treated"))
    seed = seed_with(points="CASE WHEN SEVERITY = 'Severe' AND TREATED THEN 10 ELSE 1 END")
    run = run_of(notes, seed, max_calls=2)
    settings.HOLISTIC_LLM_MODEL = "another"

    resume(run)
    assert (outcomes(run), len(model.requests)) == (RIGHT, 3)


def test_what_the_new_model_told_another_run_changes_no_verdict(model, settings):
    notes = dataset_of(*NOTES)
    run = run_of(notes, max_calls=2)
    settings.HOLISTIC_LLM_MODEL = "another"
    model.default = {"relevant": False}
    assert outcomes(run_of(notes))["ada"] == "Low Risk"

    resume(run)
    assert outcomes(run) == RIGHT


def test_answers_that_were_paid_for_under_the_prompt_for_one_field_are_kept(model):
    released = "defbaf23aa43cfe7d4725cc52505fe95f5e75d9723190767d01a4c64d330555b"
    seed = seed_with(extract={"fields": SEED["extract"]["fields"][:1]})
    run = run_of(dataset_of(*NOTES), seed, max_calls=2)
    Run.objects.update(readers=[released])
    for key, text in list(Extraction.objects.values_list("key", "document__text")):
        Extraction.objects.filter(key=key).update(key=cache_key(released, text))

    resume(run)
    assert (outcomes(run), len(model.requests)) == (RIGHT, 3)
    assert [each.quote for each in evidence(run.verdicts.get(subject="ada"))] == ["Severe pain."]


def test_the_prompt_still_finds_the_answers_that_users_have_paid_for(settings):
    settings.HOLISTIC_LLM_MODEL = "pinned"
    released = "f6b8dc55f36a64db6804595b4c206e99d0eedebfdddf05377d5a39c6e81191a6"
    assert Reader(load(SEED), None).identity == released


def test_kept_answers_follow_the_judges_model_alone(model, settings):
    notes = dataset_of(*NOTES)
    run_of(notes)
    settings.HOLISTIC_JUDGE_MODEL, settings.HOLISTIC_LLM_MODEL = "scripted", ""
    assert run_of(notes).model_calls == 0
    settings.HOLISTIC_JUDGE_MODEL = "another"
    assert run_of(notes).model_calls == 3
