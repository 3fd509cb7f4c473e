"""What a member's key can't do, tried on every route that there is."""

import re

from holistic.accounts.models import ApiKey
from holistic.jobs.models import Job
from memory.models import Attachment
from tests.support.api import Api
from tests.support.lives import live_fully
from tests.support.routes import address, routes

STAFFS = re.compile(
    r"/(tokens|webhooks|programmes|enrolments|users|alerts|referrals|assessments|readiness-rules"
    r"|seeds|runs|datasets|documents|examples|comparisons|compilations)\b"
)
# The views of these look their row up without a `queryset`.
TABLES = {"jobs": Job, "keys": ApiKey, "attachments": Attachment}


def test_it_reaches_nothing_of_staffs_or_of_another_member(ada, model, no_embeddings):
    other, own = live_fully(model, "zebra"), Api(member=ada)
    for method, pattern, view in routes():
        ask, place = getattr(own, method), (method, pattern)
        if STAFFS.search(pattern) or view.staff_only:
            assert ask(address(pattern)).status_code == 403, place
        elif "user_id>" in pattern:
            assert ask(address(pattern, user_id=other.user_id)).status_code == 404, place
        elif ":pk>" in pattern:
            table = TABLES.get(pattern.split("/")[2]) or view.queryset.model
            theirs = table.objects.exclude(pk=own.key.pk) if table is ApiKey else table.objects
            assert ask(address(pattern, pk=theirs.all()[0].pk)).status_code == 404, place
        elif method == "get" and "<" not in pattern:
            listed = ask(pattern)
            assert (listed.status_code, "zebra" in listed.text) == (200, False), place


def test_it_cannot_set_what_staff_decide(ada):
    own = Api(member=ada)
    for change in ({"coaches": []}, {"tags": ["vip"]}, {"is_active": False}):
        assert own.patch("/api/user/me", change).status_code == 403, change
