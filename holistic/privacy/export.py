"""Everything stored about a member, as one JSON document that is written while it is read."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from holistic.accounts.models import Member
from holistic.database.batches import batched
from holistic.privacy import admin_log
from holistic.privacy.declarations import PersonalData, all_personal_data

Row = dict[str, Any]


class _Encoder(DjangoJSONEncoder):
    def default(self, o: Any) -> Any:
        return b64encode(o).decode() if isinstance(o, bytes | memoryview) else super().default(o)


_json = _Encoder(ensure_ascii=False).encode


def export_member(*, member: Member, now: datetime) -> Iterator[str]:
    """The document in pieces: the member's own fields, then a list for each table."""
    about = {
        "user_id": member.user_id,
        "name": member.name,
        "timezone": member.timezone,
        "country": member.country,
        "is_active": member.is_active,
        "created_at": member.created_at,
        "exported_at": now,
    }
    yield _json(about).removesuffix("}")
    for table in all_personal_data():
        yield from _section(table.name, _batches(table, member))
    yield from _section("admin_log", [admin_log.exported(member)])
    yield "\n}\n"


def export_response(*, member: Member, now: datetime) -> StreamingHttpResponse:
    """The export as a download."""
    response = StreamingHttpResponse(
        export_member(member=member, now=now), content_type="application/json"
    )
    name = f"holistic-export-{member.local_date(now)}.json"
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    response["Cache-Control"] = "no-store"
    return response


def _section(name: str, batches: Iterable[list[Row]]) -> Iterator[str]:
    yield f",\n{_json(name)}: ["
    separator = "\n  "
    for rows in filter(None, batches):
        yield separator + ",\n  ".join(map(_json, rows))
        separator = ",\n  "
    yield "]"


def _batches(table: PersonalData, member: Member) -> Iterator[list[Row]]:
    """Short queries, since a cursor left open for a slow reader would pin SQLite's log."""
    fields = table.model._meta.concrete_fields
    columns = [each.attname for each in fields if each.name not in {"member", *table.omit}]
    rows = table.rows(member).filter(table.exported).order_by(*table.order, "pk")
    for pks in batched(list(rows.values_list("pk", flat=True)), table.batch):
        batch = rows.filter(pk__in=pks)
        exported = {row.pop("pk"): row for row in batch.values("pk", *columns, *table.add)}
        for row in batch if table.compute else ():
            exported.get(row.pk, {}).update({k: read(row) for k, read in table.compute.items()})
        found = [{k.replace("__", "_"): v for k, v in row.items()} for row in exported.values()]
        if table.complete:
            table.complete(found)
        yield found
