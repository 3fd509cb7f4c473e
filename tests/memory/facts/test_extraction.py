from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.utils import timezone

from benchmarks.harness.replies import Http
from holistic.jobs.models import Job
from holistic.llm.failures import ModelFailure
from holistic.llm.tools import ToolContext, call_tool
from memory.facts import forgotten
from memory.facts.editing import forget_facts, store_fact
from memory.facts.extraction_job import (
    RETRY_DELAYS,
    extract_facts,
    mark_for_extraction,
    queue_extractions,
)
from memory.messages.editing import add_message
from memory.models import ForgottenFact
from tests.support.api import run_jobs

START = datetime(2023, 5, 8, 9, tzinfo=UTC)
ALLERGY = {"category": "constraint", "key": "allergy"}


def at(seconds):
    return START + timedelta(seconds=seconds)


def turn(member, text, seconds=0):
    message = add_message(member=member, role="user", text=text, sent_at=at(seconds))
    mark_for_extraction(message)
    return message


def reply(*facts):
    names = ("message", "category", "key", "value")
    return {"facts": [dict(zip(names, fact, strict=True)) for fact in facts]}


def known(member):
    return list(member.facts.current().order_by("pk").values_list("value", "source__text"))


def test_several_turns_are_read_in_one_call_once_the_member_is_quiet(ada, bob, each_wire):
    turn(ada, "I moved last week")
    add_message(member=ada, role="assistant", text="Nice. Any allergies?", sent_at=at(1))
    turn(ada, "Yes, peanuts", 20)
    turn(bob, "Still typing", 100)
    each_wire.script(reply((2, "Constraint", "allergy", "peanuts")))
    queue_extractions(at(50))
    assert Job.objects.count() == 0
    queue_extractions(at(70)), queue_extractions(at(70))
    run_jobs()
    queue_extractions(at(80))
    assert [job.result for job in Job.objects.all()] == [{"facts": 1}]
    assert known(ada) == [("peanuts", "Yes, peanuts")]
    assert [seen.messages[-1]["content"].splitlines() for seen in each_wire.requests] == [
        [
            "Messages:",
            "1. [Monday 2023-05-08] Member: I moved last week",
            "(The coach asked: Any allergies?)",
            "2. [Monday 2023-05-08] Member: Yes, peanuts",
        ]
    ]


def test_a_full_call_does_not_wait_for_quiet(ada, model):
    for number in range(9):
        turn(ada, "Hello", number)
    model.default = reply()
    queue_extractions(at(10))
    run_jobs()
    assert len(model.requests) == 2


def test_a_sloppy_reply_keeps_what_is_sound(ada, model):
    turn(ada, "I like figs and pears"), turn(ada, "I live in Lyon", 1)
    model.script(
        reply(
            (1, "preference", "fruit", "figs"),
            (1, "preference", "fruit", "pears"),
            (2, "identity", "city", "Lyon"),
            (9, "identity", "job", "astronaut"),
            (2, "identity", "", "Lyon"),
        )
    )
    assert len(extract_facts(ada)) == 3
    assert known(ada) == [
        ("figs", "I like figs and pears"),
        ("pears", "I like figs and pears"),
        ("Lyon", "I live in Lyon"),
    ]


def test_the_later_statement_stands(ada, model):
    turn(ada, "I love olives"), turn(ada, "No, I hate olives. I'm Ana", 1)
    store_fact(member=ada, category="identity", key="name", value="Anna", now=at(5))
    olives = ("preference", "olives")
    model.script(reply((2, *olives, "hate"), (1, *olives, "love"), (2, "identity", "name", "Ana")))
    extract_facts(ada)
    assert [value for value, _ in known(ada)] == ["Anna", "hate"]


@pytest.mark.parametrize(
    "again",
    [
        (1, "constraint", "Allergy", "groundnuts"),
        (1, "context", "health", "allergic to peanut"),
        (1, "constraint", "peanut allergy", "yes"),
        (2, "constraint", "allergy", "peanuts"),
    ],
)
def test_a_forgotten_fact_does_not_come_back(ada, model, again):
    turn(ada, "I'm allergic to peanuts and live in Lyon")
    store_fact(member=ada, **ALLERGY, value="peanuts", now=at(1))
    forget_facts(member=ada, **ALLERGY, now=at(2))
    turn(ada, "Thanks", 3)
    model.script(reply(again, (1, "identity", "city", "Lyon")))
    assert [fact.value for fact in extract_facts(ada)] == ["Lyon"]


def test_a_fact_can_be_forgotten_before_it_is_found_and_told_again_later(ada, model):
    turn(ada, "I'm allergic to peanuts")
    assert call_tool("forget_user_info", ToolContext(ada, at(1)), ALLERGY).ok
    model.default = reply((1, "constraint", "allergy", "peanuts"))
    assert extract_facts(ada) == []
    turn(ada, "Do note the peanuts after all", 2)
    assert [fact.value for fact in extract_facts(ada)] == ["peanuts"]


def test_the_trace_of_a_forgetting_goes_once_nothing_waits(ada, model):
    turn(ada, "I'm allergic to peanuts")
    forget_facts(member=ada, **ALLERGY, value="peanuts", now=at(1))
    forgotten.prune(START + timedelta(2))
    assert "peanut" not in str(ForgottenFact.objects.values().get())
    model.script(reply())
    extract_facts(ada)
    forgotten.prune(START + timedelta(2))
    assert ForgottenFact.objects.count() == 0


def test_a_failure_is_tried_again_later_and_not_for_ever(ada, model):
    message = turn(ada, "I'm allergic to peanuts")
    model.default = Http(401)
    for _ in RETRY_DELAYS:
        with pytest.raises(ModelFailure):
            extract_facts(ada)
    queue_extractions(timezone.now())
    assert Job.objects.count() == 0
    queue_extractions(timezone.now() + RETRY_DELAYS[-1])
    run_jobs()
    message.refresh_from_db()
    assert (Job.objects.get().status, message.extraction_due) == ("failed", None)


@pytest.mark.django_db(transaction=True)
def test_what_is_forgotten_or_deleted_during_the_call_stays_gone(ada, model):
    turn(ada, "I'm allergic to peanuts")
    home = turn(ada, "I live in Lyon", 1)

    def meanwhile(seen):
        forget_facts(member=ada, **ALLERGY, now=at(2))
        ada.messages.filter(pk=home.pk).delete()
        connection.close()
        return reply((1, "constraint", "allergy", "peanuts"), (2, "identity", "city", "Lyon"))

    model.script(meanwhile)
    assert extract_facts(ada) == []


def test_repeating_one_known_value_keeps_the_others(ada, model):
    for drink in ("tea", "mate"):
        store_fact(
            member=ada, category="preference", key="drink", value=drink, mode="add", now=START
        )
    turn(ada, "I do like tea", 60)
    model.script(reply((1, "preference", "drink", "Tea")))
    assert (extract_facts(ada), known(ada)) == ([], [("tea", None), ("mate", None)])


@pytest.mark.parametrize(
    "claimed",
    [
        (3, "preference", "snack", "hummus and carrots"),
        (1, "context", "question", "Suggest a snack?"),
        (2, "constraint", "allergy", "no latte, dairy makes me ill"),
    ],
)
def test_an_uncited_fact_a_question_and_the_prompts_example_are_left_out(ada, model, claimed):
    turn(ada, "Suggest a snack")
    add_message(member=ada, role="assistant", text="Hummus and carrots?", sent_at=at(1))
    turn(ada, "I'm allergic to peanuts", 2)
    model.script(reply(claimed, (2, "constraint", "allergy", "peanut allergy")))
    assert [fact.value for fact in extract_facts(ada)] == ["peanut allergy"]


@pytest.mark.parametrize("said", ["Soy alérgica a los cacahuetes", "我对花生过敏"])
def test_a_fact_is_tied_to_its_message_by_citation_in_any_language(ada, model, said):
    turn(ada, "Do peanuts grow on trees?"), turn(ada, said, 1)
    model.script(reply((2, "constraint", "allergy", "peanuts")))
    extract_facts(ada)
    assert known(ada) == [("peanuts", said)]


@pytest.mark.parametrize(
    ("said", "value"),
    [("I sprained my wrist", "sprained wrist"), ("La leche me sienta mal", "dairy makes me ill")],
)
def test_a_real_constraint_is_not_taken_for_the_prompts_example(ada, model, said, value):
    turn(ada, said)
    model.script(reply((1, "constraint", "health", value)))
    extract_facts(ada)
    assert known(ada) == [(value, said)]


def test_a_medical_fact_binds_plans_whatever_its_category(api, ada, model):
    turn(ada, "Mam padaczkę")
    [fact] = reply((1, "identity", "zdrowie", "padaczka"))["facts"]
    model.script({"facts": [fact | {"medical": True}]})
    extract_facts(ada)
    [constraint] = api.get("/api/user/ada/constraints").json()["results"]
    assert (constraint["value"], constraint["status"]) == ("padaczka", "needs_review")


def test_a_constraint_that_cites_no_message_is_sent_back(ada, model):
    turn(ada, "I'm allergic to peanuts")
    model.script(*(reply((number, "constraint", "allergy", "peanuts")) for number in (0, 1)))
    assert [fact.value for fact in extract_facts(ada)] == ["peanuts"]
    assert "cites message 0" in model.requests[1].messages[-1]["content"]


def test_only_a_bare_answer_comes_with_the_coachs_question(ada, model):
    add_message(member=ada, role="assistant", text="How about hummus?", sent_at=at(0))
    turn(ada, "Before you go on, you should know that I have diabetes", 1)
    model.script(reply())
    extract_facts(ada)
    assert "hummus" not in str(model.requests[0].messages)


def test_a_question_can_tell_of_an_allergy_but_not_of_a_liking(ada, model):
    turn(ada, "I love tea, but is satay safe with my peanut allergy?")
    turn(ada, "I had food at noon", 1)
    likes = [(1, "preference", "food", "satay"), (1, "preference", "drink", "tea")]
    model.script(reply(*likes, (1, "constraint", "allergy", "peanuts")))
    assert [fact.value for fact in extract_facts(ada)] == ["tea", "peanuts"]
