from itertools import count

import pytest
from django.db import connection, transaction

from holistic.accounts.models import Member
from holistic.database.restarts import outside_transaction, restartable
from holistic.errors import Conflict


def test_the_reading_happens_once_after_the_outermost_write_is_undone(transactional_db):
    seen = []

    def read():
        seen.append((connection.in_atomic_block, Member.objects.count()))
        return "Ada"

    @restartable
    @transaction.atomic
    def inner():
        return outside_transaction("name", read)

    @restartable
    @transaction.atomic
    def outer():
        Member.objects.create(user_id="ada")
        return inner(), inner()

    assert outer() == ("Ada", "Ada")
    assert (seen, Member.objects.count()) == ([(False, 0)], 1)


def test_data_that_keeps_changing_is_a_conflict():
    versions = count()
    with pytest.raises(Conflict, match="kept changing"):
        restartable(lambda: outside_transaction(next(versions), list))()
