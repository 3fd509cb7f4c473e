"""A made-up example whose notes carry labels, so it has real verdicts with no model."""

import json
from datetime import datetime
from pathlib import Path

from formulas.datasets.columns import ColumnMapping
from formulas.datasets.importing import import_dataset
from formulas.models import Run
from formulas.runs.execution import execute
from formulas.seeds.versions import create_seed
from holistic.accounts.actors import SYSTEM

EXAMPLES = Path(__file__).parent / "examples"


def load(now: datetime) -> None:
    definition = json.loads((EXAMPLES / "burnout.json").read_bytes())
    version = create_seed(actor=SYSTEM, definition=definition)
    with (EXAMPLES / "notes.csv").open("rb") as file:
        dataset, _ = import_dataset(file, name="Members' notes (made-up)", mapping=ColumnMapping())
    # One note has no label. It waits in the labelling queue, even when a model is set.
    execute(Run.objects.create(version=version, dataset=dataset, as_of=now.date(), max_calls=0))
