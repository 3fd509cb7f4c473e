import pytest
from django.db import connection

from holistic.accounts.models import Member
from holistic.database.batches import delete_in_batches, write_in_batches


@pytest.mark.django_db(transaction=True)
def test_items_are_read_with_no_lock_and_written_with_one():
    seen = []

    def items():
        for number in range(5):
            assert not connection.in_atomic_block
            yield number

    write_in_batches(
        items(), lambda batch: seen.append((batch, connection.in_atomic_block)), size=2
    )
    assert seen == [([0, 1], True), ([2, 3], True), ([4], True)]


@pytest.mark.django_db
def test_only_matching_rows_are_deleted():
    Member.objects.bulk_create(Member(user_id=str(n), name="ab"[n % 2]) for n in range(10))
    delete_in_batches(Member.objects.filter(name="a"), size=2)
    assert list(Member.objects.values_list("name", flat=True)) == ["b"] * 5
