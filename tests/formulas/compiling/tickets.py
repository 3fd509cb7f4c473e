"""A made-up policy about support tickets, and what a model might say about it."""

AGENDA = """# Account health

## Scoring System
For each ticket, assign points based on impact:
- Nuisance: 1 point
- Outage: 6 points

## Verdict Rules
- Escalate if total score >= 7
- Routine otherwise
"""
FIELD = {
    "name": "IMPACT",
    "type": "enum",
    "description": "",
    "values": [
        {"name": "Nuisance", "description": "Work goes on"},
        {"name": "Outage", "description": "Work stops"},
    ],
}
POINTS = "CASE IMPACT WHEN 'Nuisance' THEN 1 WHEN 'Outage' THEN 6 ELSE 0 END"
OBSERVED = {"policy_type": "scoring", "core_concepts": {"primary_topic": "ticket impact"}}
PLANNED = {"policy_type": "scoring", "compute_strategy": {"reasoning": "Add the points up"}}


def compute(threshold=7, points=POINTS):
    unused = {"expr": "", "where": "", "source": "", "rules": [], "table": [], "default": ""}
    rules = [{"when": f">= {threshold}", "then": "Escalate"}, {"when": "else", "then": "Routine"}]
    return [
        unused | {"name": "SCORE", "op": "sum", "expr": points},
        unused | {"name": "VERDICT", "op": "case", "source": "SCORE", "rules": rules},
    ]


def draft(threshold=7, points=POINTS, **more):
    return {
        "task_name": "Account health",
        "filter": {"keywords": ["outage"]},
        "extract": {"fields": [FIELD]},
        "compute": compute(threshold, points),
        "output": ["VERDICT", "SCORE"],
    } | more


SEED = {
    "task_name": "Account health",
    "filter": {"keywords": ["outage"]},
    "extract": {
        "fields": [
            {
                "name": "IMPACT",
                "type": "enum",
                "values": {"Nuisance": "Work goes on", "Outage": "Work stops"},
            }
        ]
    },
    "compute": [
        {"name": "SCORE", "op": "sum", "expr": POINTS},
        {
            "name": "VERDICT",
            "op": "case",
            "source": "SCORE",
            "rules": [{"when": ">= 7", "then": "Escalate"}, {"else": "Routine"}],
        },
    ],
    "output": ["VERDICT", "SCORE"],
}
