"""An import is written in short transactions, and is seen whole or not at all."""

import json
import random
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from itertools import count, pairwise

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from holistic.accounts.members import member_transaction
from holistic.errors import Conflict
from holistic.jobs.context import JobLost
from holistic.privacy.export import export_member
from routines.models import Sleep, SleepImport
from routines.sleep import importing
from routines.sleep.editing import add_sleep
from routines.sleep.importing import clean_up_imports, importing_sleep
from routines.sleep.merge_records import SleepRecord, merge
from routines.timing.local_time import Span

URL = "/api/user/ada/sleep"
FIRST = datetime(2027, 1, 1, tzinfo=UTC)


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(importing, "BATCH", 2)
    monkeypatch.setattr(importing, "MARKS_AT_ONCE", 2)


def hours(start, end):
    return Span(FIRST + timedelta(hours=start), FIRST + timedelta(hours=end))


def add(member, start, end):
    span = hours(start, end)
    return add_sleep(member=member, start=span.start, end=span.end)


def store(member, spans, before_write=lambda number: None, source="oura"):
    """`before_write` is called between transactions, those of tidying included."""
    numbers = count(1)

    @contextmanager
    def writing(held=member):
        before_write(next(numbers))
        with member_transaction(held):
            yield

    records = [SleepRecord(hours(*span), source) for span in spans]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(importing, "member_transaction", writing)
        with importing_sleep(member, records, writing=writing) as changes:
            return changes


def stored(member):
    rows = member.sleeps.order_by("starts_at")
    return [(Span(row.starts_at, row.ends_at), row.is_nap) for row in rows]


@pytest.fixture
def history(ada):
    """`FILE` lengthens the first of these, joins the next two, and adds three more."""
    return [add(ada, *span) for span in [(0, 6), (24, 25.5), (28, 30), (240, 246)]]


FILE = [(0, 7), (25, 29), (48, 54), (60, 61), (72, 78)]
BEFORE = [(hours(0, 6), False), (hours(24, 25.5), True), (hours(28, 30), False)]
AFTER = [(hours(*span), span == (60, 61)) for span in [(0, 7), (24, 30), *FILE[2:]]]
BEFORE, AFTER = ([*each, (hours(240, 246), False)] for each in (BEFORE, AFTER))


def test_between_any_two_transactions_it_is_all_there_or_not_at_all(api, ada, history):
    seen = []

    def look(_=None):
        listed = api.get(URL).json()["results"]
        assert [each["id"] for each in listed[:2]] == [str(sleep.pk) for sleep in history[:2]]
        seen.append(stored(ada))

    changes = store(ada, FILE, look)
    look()
    assert (len(changes.added), len(changes.updated)) == (3, 2)
    assert seen == [BEFORE] * 7 + [AFTER] * 7
    assert (Sleep.with_hidden.count(), SleepImport.objects.count()) == (len(AFTER), 0)


@pytest.mark.parametrize(("at", "expected"), [(4, BEFORE), (7, BEFORE), (8, AFTER), (11, AFTER)])
@pytest.mark.parametrize("then", ["tidied", "imported again"])
def test_a_killed_import_leaves_nothing_half_done(ada, history, monkeypatch, at, expected, then):
    def kill(number):
        if number == at:
            raise JobLost

    with monkeypatch.context() as killed, suppress(JobLost):
        killed.setattr(importing, "_abandon", lambda begun: None)
        store(ada, FILE, kill)
    assert stored(ada) == expected
    exported = json.loads("".join(export_member(member=ada, now=FIRST)))["sleep"]
    assert (len(exported), exported[0]["id"]) == (len(expected), str(history[0].pk))
    if then == "tidied":
        clean_up_imports(timezone.now() + importing.ABANDONED_AFTER)
    else:
        store(ada, FILE)
        expected = AFTER
    assert stored(ada) == expected
    assert (Sleep.with_hidden.count(), SleepImport.objects.count()) == (len(expected), 0)
    assert Sleep.objects.filter(pk=history[0].pk).exists()


def test_tidying_takes_a_cancelled_import_and_leaves_one_under_way(ada, history):
    def cancel(number):
        if number == 5:
            clean_up_imports(timezone.now())
            assert Sleep.with_hidden.count() == len(BEFORE) + 5
            raise JobLost

    with pytest.raises(JobLost):
        store(ada, FILE, cancel)
    clean_up_imports(timezone.now())
    assert (stored(ada), Sleep.with_hidden.count()) == (BEFORE, len(BEFORE))


@pytest.mark.parametrize("at", [2, 5, 7, 8, 10, 11])
def test_changes_made_meanwhile_are_kept(api, ada, history, at):
    def change(number):
        if number == at:
            assert api.delete(f"{URL}/{history[3].pk}").status_code == 204
            add(ada, 6.5, 9)

    store(ada, FILE, change)
    assert stored(ada) == [(hours(0, 9), False), *AFTER[1:-1]]
    assert Sleep.with_hidden.get(starts_at=FIRST).pk == history[0].pk


def test_a_changed_sleep_is_deleted_by_its_id_before_it_is_tidied(api, ada, history):
    def delete(number):
        if number == 8:
            assert api.delete(f"{URL}/{history[0].pk}").status_code == 204

    store(ada, FILE, delete)
    assert stored(ada) == AFTER[1:]


def test_an_import_that_is_always_overtaken_stores_nothing(ada, history):
    with pytest.raises(Conflict, match="kept changing"):
        store(ada, FILE, lambda _: add(ada, 0, 6))
    assert stored(ada) == BEFORE


def test_a_change_reads_only_the_days_around_it(ada, monkeypatch):
    monkeypatch.setattr(importing, "BATCH", 100)
    monkeypatch.setattr(importing, "MARKS_AT_ONCE", 100)
    store(ada, [(24 * day, 24 * day + 6) for day in range(100)])
    sizes = []
    monkeypatch.setattr(
        "routines.sleep.compare_with_stored.merge",
        lambda records, *rest: sizes.append(len(records)) or merge(records, *rest),
    )
    add(ada, 24 * 50 + 12, 24 * 50 + 13)
    assert sizes == [2]


def test_no_transaction_grows_with_the_file(ada):
    def most_rows_and_queries(days):
        marks = []
        with CaptureQueriesContext(connection) as queries:
            spans = [(24 * day, 24 * day + 6) for day in days]
            store(ada, spans, lambda _: marks.append((Sleep.with_hidden.count(), len(queries))))
        steps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(marks)]
        return tuple(map(max, zip(*steps, strict=True)))

    assert most_rows_and_queries(range(4)) == most_rows_and_queries(range(10, 50))


@pytest.mark.parametrize("seed", range(3))
def test_merging_day_by_day_agrees_with_merging_everything(ada, seed):
    chance = random.Random(seed)
    starts = [chance.randrange(1_000) / 4 for _ in range(40)]
    spans = [(start, start + chance.choice([0.25, 1, 2, 7, 20])) for start in starts]
    for number, span in enumerate(spans[:30]):
        store(ada, [span], source=f"device {number}")
    store(ada, spans[30:])
    whole = merge([SleepRecord(hours(*span), "file") for span in spans], ada.zone)
    assert stored(ada) == [(sleep.record.span, sleep.is_nap) for sleep in whole]
