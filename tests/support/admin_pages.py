"""Every view in admin, found from its URLs, and a database that has a row for each of them."""

import copy
from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta
from functools import cache
from importlib import import_module
from itertools import count
from uuid import UUID, uuid4

from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Group
from django.db import models
from django.urls import URLResolver, reverse
from django.utils import timezone

from formulas.models import Run, Seed, SeedVersion
from holistic.accounts.actors import SYSTEM
from holistic.accounts.members import update_member
from holistic.accounts.models import Member, User
from holistic.inbox.models import InboxMessage
from holistic.jobs.models import Job
from holistic.llm.tools import ToolUse
from holistic.management.commands.demo import DEMO_MODULES
from memory.chat.response_fields import TurnResult
from memory.facts.editing import store_fact
from memory.messages.editing import add_message
from memory.models import Attachment
from routines.models import CalendarEvent, Commitment, Enrolment, Measurement, Plan, Trip
from routines.profiles.current_day import current_day

MARKUP = "<img src=x onerror=alert(1)>"
OWN_APPS = {"accounts", "events", "inbox", "jobs", "llm", "routines", "formulas", "memory"}
# Views whose id is not their own model's.
ADDRESSED_BY = {
    "memory_attachment": Attachment,
    "formulas_dataset_import": Job,
    "formulas_run_cost": Job,
    "inbox_save": InboxMessage,
    "inbox_remove": InboxMessage,
    "routines_life_adopt": Plan,
    "routines_life_enrolment_end": Enrolment,
    "routines_life_enrolment_confirm": Enrolment,
    **{
        f"routines_life_{name}_{action}": model
        for name, model in (
            ("commitment", Commitment),
            ("event", CalendarEvent),
            ("trip", Trip),
            ("enrolment", Enrolment),
            ("measurement", Measurement),
        )
        for action in ("save", "remove")
    },
}


def staff(role):
    user = User.objects.create_user(role.lower(), is_staff=True)
    user.groups.add(Group.objects.get(name=role))
    return user


def load_demo():
    """With markup in a name, a fact, a chat turn and a failed job."""
    now = timezone.now()
    for module in DEMO_MODULES:
        import_module(module).load(now)
    ada = Member.objects.get(user_id="demo-ada")
    update_member(member=ada, name=f"Ada {MARKUP}")
    ada.trips.create(timezone="Asia/Tokyo", start=now + timedelta(90), end=now + timedelta(97))
    ada.inbox.create(sender="member", text=MARKUP)
    ada.measurements.create(kind=MARKUP, value=1, unit="<b>", at=now, day=current_day(ada, now))
    said, reply = (
        add_message(member=ada, role=role, speaker=MARKUP, text=MARKUP, sent_at=now)
        for role in ("user", "assistant")
    )
    store_fact(member=ada, category="context", key=MARKUP, value=MARKUP, now=now, source_id=said.pk)
    use = ToolUse(name=MARKUP, arguments={MARKUP: MARKUP}, ok=False, message=MARKUP)
    result = TurnResult(text_response=MARKUP, tool_calls=[use]).model_dump(mode="json")
    ada.turn_set.create(message=said, reply=reply, result=result, started_at=now)
    Job.objects.all().delete()
    failure = {"status": "failed", "error": {"detail": MARKUP}, "finished_at": now}
    ada.jobs.create(kind="memory.chat", input={}, requested_by=asdict(SYSTEM), **failure)


@dataclass(frozen=True)
class View:
    name: str
    model: type[models.Model] | None
    """The model whose admin serves it, or None for the site's own."""
    parameters: tuple[str, ...]


def all_views():
    """Each named view. The only others are Django's redirects of old addresses, and its 404."""
    owners = {
        f"{model._meta.app_label}/{model._meta.model_name}/": model
        for model in admin.site._registry
    }
    for entry in admin.site.get_urls():
        nested = entry.url_patterns if isinstance(entry, URLResolver) else [entry]
        for each in nested:
            if each.name:
                parameters = tuple(each.pattern.regex.groupindex)
                yield View(each.name, owners.get(str(entry.pattern)), parameters)
            else:
                assert each.callback.__name__ in {"view", "catch_all_view"}, each


class Samples:
    """One row of each model, all about the same member and day where the data allows."""

    def __init__(self):
        self.member = Member.objects.get(user_id="demo-ada")
        self.day = current_day(self.member, timezone.now())
        self.rows = {Member: self.member, Plan: self.member.plans.get(date=self.day)}
        self.numbers = count(1000)

    def of(self, model):
        if model not in self.rows:
            self.rows[model] = None
            rows = model._default_manager.order_by("pk")
            for field in model._meta.concrete_fields:
                if field.is_relation and (parent := self.of(field.related_model)):
                    related = rows.filter(**{field.name: parent})
                    rows = related if related.exists() else rows
            self.rows[model] = rows.first() or self._invent(model)
        return self.rows[model]

    def address(self, view):
        values = {name: self._argument(view, name) for name in view.parameters}
        return reverse(f"admin:{view.name}", kwargs=values)

    def _argument(self, view, name):
        if name.startswith(("member", "user")):
            return self.member.pk
        if name in {"day", "date"}:
            return self.day
        if view.name in ADDRESSED_BY:
            return self.of(ADDRESSED_BY[view.name]).pk
        if name == "step":
            return self.of(view.model).steps[0]["id"]
        known = {"app_label": "accounts", "content_type_id": 1}
        return known.get(name) or (self.of(view.model).pk if view.model else 1)

    def multiply(self, times):
        """Add copies of every sample, under the same parents."""
        for model in own_models():
            row = self.of(model)
            model._default_manager.bulk_create(self._copy(row) for _ in range(times))
        version = self.of(SeedVersion)
        for seed in Seed.objects.filter(versions=None):
            twin = self._copy(version)
            twin.seed = seed
            twin.save()

    def _invent(self, model):
        """For a table that the demo leaves empty."""
        required = [
            field
            for field in model._meta.concrete_fields
            if not (field.null or field.blank or field.has_default())
        ]
        return model._default_manager.create(**{f.name: self._value(f) for f in required})

    def _value(self, field):
        if field.is_relation:
            row = self.of(field.related_model)
            return self._another(field, row) if field.unique and row != self.member else row
        if field.choices:
            return field.choices[0][0]
        kinds = {
            models.DateTimeField: timezone.now(),
            models.DateField: self.day,
            models.JSONField: {},
            models.BinaryField: b"",
            models.CharField | models.TextField: MARKUP[: field.max_length],
        }
        return next((value for kind, value in kinds.items() if isinstance(field, kind)), 1)

    def _copy(self, row):
        twin = copy.copy(row)
        twin._state.adding = True
        if isinstance(twin, Run):
            twin.finished_at = None  # Or it would replace the sample on the home page.
        for field in _distinguishing(type(row)):
            setattr(twin, field.name, self._another(field, getattr(row, field.name)))
        return twin

    def _another(self, field, value):
        number = next(self.numbers)
        if isinstance(field, models.AutoField) or value is None:
            return None
        if isinstance(value, models.Model):
            return type(value)._default_manager.bulk_create([self._copy(value)])[0]
        if isinstance(value, date | datetime):
            return value - timedelta(days=number)
        if isinstance(value, UUID):
            return uuid4()
        if isinstance(value, bool):
            return False
        return f"{value[: field.max_length - 5]}{number}" if isinstance(value, str) else number


def own_models():
    concrete = (model for model in apps.get_models() if not model._meta.proxy)
    return [model for model in concrete if model._meta.app_label in OWN_APPS]


@cache
def _distinguishing(model):
    """The fields to change in a copy: the unique ones, and one of each unique set."""
    names = {field.name for field in model._meta.concrete_fields if field.unique}
    for rule in model._meta.constraints:
        if isinstance(rule, models.UniqueConstraint):
            parts = [part for each in rule.expressions for part in models.Q(each).flatten()]
            among = rule.fields or [part.name for part in parts if isinstance(part, models.F)]
            texts = [n for n in among if isinstance(model._meta.get_field(n), models.CharField)]
            names.add((texts or among)[-1])
    return [model._meta.get_field(name) for name in names]
