import random
import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from benchmarks.harness.replies import Http
from formulas.datasets.saving import store_dataset
from formulas.models import Document, Extraction, Reading, Run
from formulas.runs.cost_estimate import RunEstimate, estimate
from formulas.runs.evidence import evidence
from formulas.runs.extraction.reader import MAX_DOCUMENT_CHARS
from formulas.runs.extraction.reply_format import ReplyFormat
from formulas.runs.model_calls import MAX_SILENT_DOCUMENTS
from formulas.runs.run_job import resume_run, start_run
from holistic.accounts.actors import SYSTEM
from holistic.jobs.models import Job
from holistic.jobs.queue import cancel
from holistic.jobs.recovery import recover_expired
from holistic.jobs.runner import run_next
from holistic.llm.schemas import plain_schema
from tests.formulas.judging import (
    TODAY,
    dataset_of,
    outcomes,
    reader,
    run_of,
    seed_with,
    version_of,
)
from tests.support.api import run_jobs

WITH_REFUNDS = "CASE WHEN TREATED THEN -5 WHEN SEVERITY = 'Severe' THEN 10 ELSE 1 END"


def mild(count, subject="ada"):
    return [(subject, f"Mild pain, {subject} day {day}.") for day in range(count)]


def test_a_quote_is_the_documents_text_at_its_offsets(model):
    text = "\n  Ran 🏃 far.\r\n  Then severe  pain in the knée! Went home."
    [quote] = evidence(run_of(dataset_of(("ada", text))).verdicts.get())
    assert quote.quote == text[quote.start : quote.end] == "Then severe  pain in the knée!"


@pytest.mark.parametrize(
    "fault", [{"evidence": [2]}, {"SEVERITY": "Awful"}, {"SEVERITY": None}, {"TREATED": "maybe"}]
)
def test_a_faulty_answer_is_sent_back_once_and_never_stored(model, fault):
    model.default = lambda seen: reader(seen) | fault
    run = run_of(dataset_of(("ada", "Severe pain.")))
    assert (run.verdicts.get().status, run.model_calls) == ("undecided", 2)
    assert not Extraction.objects.exists()


def test_reading_stops_when_the_verdict_is_proven_and_a_second_run_is_free(model):
    notes = dataset_of(*mild(3), ("ada", "Severe pain and ache."), ("ada", "Lovely day."))
    runs = [run_of(notes), run_of(notes)]

    assert [run.model_calls for run in runs] == [1, 0]
    for verdict in (run.verdicts.get() for run in runs):
        assert (verdict.label, verdict.proven, verdict.partial) == ("High Risk", True, True)
        assert (verdict.unread, verdict.filtered_out) == (4, 0)
    assert not Reading.objects.to_label().exists()


def test_changing_compute_pays_only_for_documents_never_read(model):
    notes = dataset_of(("ada", "Severe pain."), *mild(2))
    assert run_of(notes).model_calls == 1
    assert run_of(notes, seed_with(points="3"), early_stop="off").model_calls == 2
    assert run_of(notes, seed_with(points="4"), early_stop="off").model_calls == 0


def test_another_model_reads_again(model, settings):
    notes = dataset_of(*mild(1))
    run_of(notes)
    settings.HOLISTIC_LLM_MODEL = "another"
    assert run_of(notes).model_calls == 1


def test_the_seeds_own_stop_is_obeyed_and_marked_unproven(model):
    strategy = {"stopping_condition": "SCORE >= 10", "early_verdict_expr": "'High Risk'"}
    seed = seed_with(points=WITH_REFUNDS, search_strategy=strategy)
    notes = dataset_of(("ada", "Severe pain."), ("ada", "Mild pain, saw the physio."))

    hasty = run_of(notes, seed, early_stop="seed")
    assert (hasty.model_calls, outcomes(hasty)) == (1, {"ada": "High Risk"})
    assert not hasty.verdicts.get().proven
    assert outcomes(run_of(notes, seed)) == {"ada": "Low Risk"}
    assert outcomes(run_of(notes, seed, early_stop="seed")) == {"ada": "High Risk"}


def test_a_proven_run_agrees_with_reading_everything(model, settings):
    settings.HOLISTIC_LLM_CONCURRENCY = 4
    chance = random.Random(7)
    kinds = ["Mild pain", "Severe pain", "Severe ache", "Mild pain, physio", "No pain"]
    rows = [(f"s{chance.randrange(20)}", f"{chance.choice(kinds)} {n}.") for n in range(80)]
    notes, seed = dataset_of(*rows), seed_with(points=WITH_REFUNDS)

    proven, whole = run_of(notes, seed), run_of(notes, seed, early_stop="off")
    assert outcomes(proven) == outcomes(whole)
    assert proven.model_calls < 80 == proven.model_calls + whole.model_calls == len(model.requests)


def test_calls_overlap_within_one_subject(model, settings):
    settings.HOLISTIC_LLM_CONCURRENCY = 4
    together = threading.Barrier(4, timeout=20)
    model.default = lambda seen: (together.wait(), reader(seen))[1]
    assert run_of(dataset_of(*mild(8)), early_stop="off").verdicts.get().output["SCORE"] == 8


def test_one_text_is_one_call_however_often_it_occurs(model, settings):
    settings.HOLISTIC_LLM_CONCURRENCY = 2
    run = run_of(dataset_of(*[(f"s{n}", "Severe pain.") for n in range(30)]))
    assert (run.model_calls, list(outcomes(run).values())) == (1, ["High Risk"] * 30)


def test_max_calls_counts_retries_too(model, settings):
    settings.HOLISTIC_LLM_CONCURRENCY = 2
    model.default = Http(503)
    run = run_of(dataset_of(*mild(9)), max_calls=4)
    assert (run.model_calls, len(model.requests), run.verdicts.get().status) == (4, 4, "undecided")


def test_a_provider_that_is_down_is_given_up(model):
    model.default = Http(404)
    run = run_of(dataset_of(*mild(MAX_SILENT_DOCUMENTS + 5)))
    assert run.model_calls == MAX_SILENT_DOCUMENTS
    assert "HOLISTIC_LLM_MODEL" in run.warnings[0]


def test_a_long_document_is_reported_not_cut(model):
    run = run_of(dataset_of(("ada", "pain " * MAX_DOCUMENT_CHARS + "Severe.")))
    assert (run.model_calls, run.verdicts.get().status) == (0, "undecided")
    assert "too long" in Reading.objects.to_label().get().reason
    assert "too long" in run.warnings[0]


def test_a_subject_that_cannot_be_computed_does_not_stop_the_others(model):
    seed = seed_with()
    seed["compute"].insert(1, {"name": "SHARE", "op": "expr", "expr": "1 / SCORE"})
    run = run_of(dataset_of(("ada", "Mild pain."), ("bob", "Fine.")), seed)
    ada, bob = run.verdicts.order_by("subject")
    assert (ada.label, bob.status, bob.output["VERDICT"]) == ("Low Risk", "undecided", None)
    assert "compute[1]" in bob.error


def test_fields_may_have_any_name(model):
    fields = [{"name": name, "type": "int"} for name in ("relevant", "evidence", "model_config")]
    seed = seed_with(points="relevant + evidence + model_config", extract={"fields": fields})
    model.script({"relevant_": True, "relevant": 1, "evidence": 2, "model_config": 4})
    assert run_of(dataset_of(("ada", "Pain.")), seed).verdicts.get().output["SCORE"] == 7


def test_the_estimate_leaves_out_what_is_free(model):
    run_of(dataset_of(*mild(1)))
    rows = [*((*row, "") for row in mild(3)), ("ada", "Fine.", ""), ("ada", "Ouch.", "Mild")]
    notes = dataset_of(*rows, header=("subject", "text", "severity"))
    assert estimate(Run(version=version_of(), dataset=notes, as_of=TODAY)) == RunEstimate(
        documents=5, filtered_out=1, labelled=1, cached=1, least_calls=3, most_calls=3
    )


def test_erasing_a_member_erases_their_documents_and_answers_alone(model, ada, bob):
    for member in (ada, bob):
        note = Document(row=1, subject=member.user_id, text="Severe pain.")
        assert run_of(store_dataset([note], name="Notes", member=member)).model_calls == 1
    ada.delete()
    assert [each.member for each in Extraction.objects.all()] == [bob]
    assert [each.document.subject for each in Reading.objects.all()] == ["bob"]


def queued(notes):
    return start_run(
        actor=SYSTEM, version=version_of(), dataset=notes, as_of=TODAY, early_stop="off"
    )


class Killed(BaseException):
    pass


def test_a_crash_repeats_only_the_calls_in_flight(model, settings):
    settings.HOLISTIC_LLM_CONCURRENCY = 2
    job = queued(dataset_of(*mild(10)))

    def die(done, total):
        if done == 5:
            raise Killed

    with pytest.raises(Killed):
        run_next(Job.objects.all(), on_progress=die)
    recover_expired(timezone.now() + timedelta(minutes=5))
    run_jobs(early=True)

    job.refresh_from_db()
    assert (job.status, job.done, job.total) == ("succeeded", 10, 10)
    assert job.result["model_calls"] == 11
    assert Run.objects.get().verdicts.get().output["SCORE"] == 10


def test_a_cancel_keeps_every_paid_call_for_the_resume(model, settings, monkeypatch):
    monkeypatch.setattr("holistic.jobs.context.PROGRESS_EVERY_SECONDS", 0)
    settings.HOLISTIC_LLM_CONCURRENCY = 3
    job = queued(dataset_of(*mild(10)))
    run_next(Job.objects.all(), on_progress=lambda done, total: done == 4 and cancel(job))
    run = Run.objects.get()
    assert run.status == "cancelled"
    assert 4 <= Extraction.objects.count() == len(model.requests) < 10

    resume_run(actor=SYSTEM, run=run, max_calls=None)
    run_jobs()
    run = Run.objects.get()
    assert (run.status, len(model.requests)) == ("succeeded", 10)
    assert run.verdicts.get().output["SCORE"] == 10


def test_the_wire_schema_says_that_passages_start_at_one(db):
    schema = plain_schema(ReplyFormat(version_of().formula).wire_type)
    assert schema["properties"]["evidence"]["items"] == {"type": "integer", "minimum": 1}


def test_the_longest_document_is_read_to_its_end(model):
    text = "Severe pain.".rjust(MAX_DOCUMENT_CHARS, "\n")
    assert outcomes(run_of(dataset_of(("ada", text)))) == {"ada": "High Risk"}


def test_the_seeds_own_stop_may_give_the_verdict_zero(model):
    strategy = {"stopping_condition": "SCORE >= 1", "early_verdict_expr": "0"}
    run = run_of(dataset_of(*mild(2)), seed_with(search_strategy=strategy), early_stop="seed")
    assert outcomes(run) == {"ada": "0"}
