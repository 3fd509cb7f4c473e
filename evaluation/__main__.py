"""`holistic eval` runs this once for each model, in a scratch data folder, and reads its lines."""

import sys

import django
from pydantic import BaseModel


def _send(result: BaseModel) -> None:
    print(result.model_dump_json(), flush=True)


def main(form: str, *only: str) -> None:
    django.setup()
    from evaluation.scores import scores
    from holistic.database.migrating import migrate

    migrate(upgrade=True)
    for score in scores(short=form == "short", only=only, on_case=_send):
        _send(score)


if __name__ == "__main__":
    main(*sys.argv[1:])
