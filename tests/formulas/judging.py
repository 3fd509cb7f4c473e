"""A small seed, and a scripted reader that answers from the words in each note."""

import copy
import csv
import io
import re
from datetime import date

from formulas.datasets.columns import ColumnMapping
from formulas.datasets.importing import import_dataset
from formulas.models import Run
from formulas.runs.execution import execute
from formulas.seeds.versions import check_version, create_seed, store_version
from holistic.accounts.actors import SYSTEM

TODAY = date(2026, 6, 1)
SEED = {
    "task_name": "Injury risk",
    "filter": {"keywords": ["pain", "ache"]},
    "extract": {
        "fields": [
            {
                "name": "SEVERITY",
                "type": "enum",
                "values": {"Mild": "Trains on", "Severe": "Had to stop"},
            },
            {"name": "TREATED", "type": "bool", "description": "Saw a physiotherapist"},
        ]
    },
    "compute": [
        {"name": "SCORE", "op": "sum", "expr": "CASE SEVERITY WHEN 'Severe' THEN 10 ELSE 1 END"},
        {
            "name": "VERDICT",
            "op": "case",
            "source": "SCORE",
            "rules": [{"when": ">= 10", "then": "High Risk"}, {"else": "Low Risk"}],
        },
    ],
    "output": ["VERDICT", "SCORE"],
    "search_strategy": {"use_embeddings_when": "False"},
}


def seed_with(*, points=None, **parts):
    seed = copy.deepcopy(SEED)
    for name, part in parts.items():
        seed[name] = seed.get(name, {}) | part if isinstance(part, dict) else part
    if points:
        seed["compute"][0]["expr"] = points
    return seed


def asked(seen):
    return seen.messages[-1]["content"]


def reader(seen):
    question = next(m["content"] for m in reversed(seen.messages) if "[1] " in m["content"])
    found = re.search(r"^\[(\d+)\] .*\b(mild|severe)\b", question, re.MULTILINE | re.IGNORECASE)
    return {
        "relevant": bool(found),
        "SEVERITY": found[2].title() if found else "Mild",
        "TREATED": "physio" in question,
        "evidence": [int(found[1])] if found else [],
    }


def table(*rows, header=("subject", "text")):
    file = io.StringIO()
    csv.writer(file).writerows([header, *rows])
    upload = io.BytesIO(file.getvalue().encode())
    upload.name = "notes.csv"
    return upload


def dataset_of(*rows, header=("subject", "text")):
    return import_dataset(table(*rows, header=header), name="Notes", mapping=ColumnMapping())[0]


def version_of(seed=SEED):
    return create_seed(actor=SYSTEM, definition=seed)


def run_of(dataset, seed=SEED, *, version=None, **options):
    version = version or version_of(seed)
    run = Run.objects.create(version=version, dataset=dataset, as_of=TODAY, **options)
    execute(run)
    return Run.objects.get(pk=run.pk)


def outcomes(run):
    return {v.subject: v.label or v.possible_verdicts for v in run.verdicts.all()}


def add_version(*, actor, seed, definition, agenda=None):
    return store_version(actor=actor, checked=check_version(definition, seed=seed, agenda=agenda))
