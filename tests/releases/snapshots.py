"""A database's rows as JSON, written and loaded through whichever models the migrations give."""

import base64
import gzip
import json
from datetime import date, time
from pathlib import Path

from django.core.management.color import no_style
from django.db import connection, transaction

FOLDER = Path(__file__).parent / "data"
PASSING = {"django_q", "sessions"}


def tables(apps):
    models = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if model._meta.app_label not in PASSING}


def _plain(value):
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, date | time) else str(value)


def rows_of(apps):
    rows = {
        table: list(model._base_manager.order_by("pk").values())
        for table, model in tables(apps).items()
    }
    return json.loads(json.dumps(rows, default=_plain))


@transaction.atomic
def replace_rows(apps, rows):
    models = tables(apps)
    with connection.cursor() as cursor:
        for table in models:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
        for table, model in models.items():
            fields = {field.attname: field for field in model._meta.concrete_fields}
            for row in rows[table]:
                values = {name: fields[name].to_python(value) for name, value in row.items()}
                # A raw save keeps `auto_now` times as they were.
                model(**values).save_base(raw=True, force_insert=True)
        for statement in connection.ops.sequence_reset_sql(no_style(), models.values()):
            cursor.execute(statement)


def write(name, snapshot):
    FOLDER.mkdir(exist_ok=True)
    with (FOLDER / f"{name}.json.gz").open("xb") as file:
        file.write(gzip.compress(json.dumps(snapshot, indent=0).encode(), mtime=0))


def read(path):
    return json.loads(gzip.decompress(path.read_bytes()))
