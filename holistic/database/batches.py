"""Writing many rows without keeping other writers out. SQLite has one writer at a time."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import islice
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import QuerySet

from holistic.database.sqlite_checkpoints import checkpoint_if_due

Item = TypeVar("Item")
# Opens a transaction: `JobContext.writing` in a job, `transaction.atomic` outside one.
Writing = Callable[[], AbstractContextManager[object]]

# A waiting writer sleeps and polls, so it gets in only if the lock is free for most of the time.
PAUSE_PER_SECOND_HELD = 2
LONGEST_PAUSE_SECONDS = 0.25


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """As `itertools.batched`, which needs Python 3.12."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def write_in_batches(
    items: Iterable[Item],
    write: Callable[[list[Item]], object],
    *,
    size: int,
    writing: Writing = transaction.atomic,
) -> None:
    """Call `write` on each batch in a transaction of its own. `items` is read with no lock held.

    Choose a `size` that takes about 10 ms to write.
    """
    for batch in batched(items, size):
        with writing():
            locked_at = time.monotonic()
            write(batch)
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            checkpoint_if_due()
            held = time.monotonic() - locked_at
            time.sleep(min(held * PAUSE_PER_SECOND_HELD, LONGEST_PAUSE_SECONDS))


def change_in_batches(
    rows: QuerySet[Any],
    change: Callable[[QuerySet[Any]], object],
    *,
    size: int,
    writing: Writing = transaction.atomic,
) -> None:
    """Each batch is chosen inside its transaction, so a row that has stopped matching is spared.

    `change` must make its rows stop matching.
    """

    def change_some(_: object) -> None:
        pks = list(rows.order_by().values_list("pk", flat=True)[:size])
        change(rows.model._base_manager.filter(pk__in=pks))

    write_in_batches(iter(rows.exists, False), change_some, size=1, writing=writing)


def change_by_key(
    rows: QuerySet[Any],
    change: Callable[[QuerySet[Any]], object],
    *,
    size: int,
    writing: Writing = transaction.atomic,
) -> None:
    """For rows that nothing else is changing. They are found once, which saves a scan a batch."""
    table = rows.model._base_manager
    pks = list(rows.values_list("pk", flat=True))
    write_in_batches(
        pks, lambda some: change(table.filter(pk__in=some)), size=size, writing=writing
    )


def delete_rows(rows: QuerySet[Any]) -> None:
    rows.only("pk").delete()


def delete_in_batches(
    rows: QuerySet[Any], *, size: int, writing: Writing = transaction.atomic
) -> None:
    change_in_batches(rows, delete_rows, size=size, writing=writing)
