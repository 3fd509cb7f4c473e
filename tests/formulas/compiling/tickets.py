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
PROSE = """# Account health
We read each account's tickets.
A nuisance is worth 1 point, and an outage 6.
With a total of 7 or more we Escalate.
Everything else is Routine.
"""
OBSERVED = {"subject": "account", "document": "ticket", "verdicts": ["Routine", "escalate", "Odd"]}
PLANNED = {"keywords": ["outage"]}


def add(what, points, do="add", **more):
    return {"do": do, "what": what, "points": points, **more}


def verdict(label, *when, needs="any", **more):
    return {"do": "verdict", "verdict": label, "when": list(when), "needs": needs, **more}


def writing(rules):
    """A reply that gives each sentence which is asked about the rules listed under its number."""

    def reply(seen):
        keys = [key for key in seen.format["schema"]["properties"] if key[0].isdigit()]
        return {key: rules.get(int(key.split()[0]), []) for key in keys}

    return reply


RULES = {
    2: [add("nuisance", "1"), add("outage", "6")],
    3: [verdict("Escalate", {"score": "7 or more"})],
    4: [{"do": "otherwise", "verdict": "Routine"}],
}
RIGHT = writing(RULES)
WRONG = writing(RULES | {2: [add("nuisance", "6"), add("outage", "1")]})
