"""A new model that refers to a member fails here until its app declares it as personal data."""

import re

import pytest
from django.apps import apps
from django.db import models
from django.test.utils import isolate_apps

from holistic.accounts.models import Member
from holistic.privacy.declarations import all_personal_data
from routines.models import PlanItem

# They reach a member only through a job, and a compilation's job never has one.
NOBODYS = {"formulas.Compilation", "formulas.CompilationStep"}
NAMES_A_MEMBER = re.compile(r"(user|member)_?id|member")
SECRET = re.compile(r"digest|secret|password|token\b")


def tables():
    return [each for each in apps.get_models(include_auto_created=True) if not each._meta.proxy]


def links(model):
    return {f.related_model._meta.concrete_model for f in model._meta.fields if f.is_relation}


def undeclared(candidates):
    reached = {Member}
    while more := {each for each in candidates if links(each) & reached} - reached:
        reached |= more
    reached |= {
        each
        for each in candidates
        for field in each._meta.fields
        if NAMES_A_MEMBER.fullmatch(field.name)
    }
    declared = {Member, *(table.model for table in all_personal_data())}
    return {each._meta.label for each in reached - declared}


def test_every_model_that_refers_to_a_member_is_declared():
    assert undeclared(tables()) == NOBODYS


@isolate_apps("routines")
def test_a_distant_model_and_a_bare_id_would_be_caught():
    class Photo(models.Model):  # noqa: DJ008
        task = models.ForeignKey(PlanItem, models.SET_NULL, null=True, related_name="+")

        class Meta:
            app_label = "routines"

    class Visit(models.Model):  # noqa: DJ008
        user_id = models.TextField()

        class Meta:
            app_label = "routines"

    assert undeclared([*tables(), Photo, Visit]) == {*NOBODYS, "routines.Photo", "routines.Visit"}


@pytest.mark.parametrize("table", all_personal_data(), ids=lambda table: table.name)
def test_a_table_cascades_from_the_member_and_exports_no_secret(table):
    model = table.model
    for step in table.path.split("__"):
        field = model._meta.get_field(step)
        assert field.remote_field.on_delete is models.CASCADE
        model = field.related_model
    assert model is Member
    names = {field.name for field in table.model._meta.fields}
    assert set(filter(SECRET.search, names)) <= set(table.omit) <= names


def test_nothing_can_block_an_erasure():
    held = {Member, *(table.model for table in all_personal_data())}
    rules = {
        field.remote_field.on_delete
        for model in tables()
        for field in model._meta.fields
        if field.related_model in held
    }
    assert rules == {models.CASCADE, models.SET_NULL}


def test_each_table_has_a_name_of_its_own():
    names = [table.name for table in all_personal_data()]
    assert len(names) == len(set(names))
