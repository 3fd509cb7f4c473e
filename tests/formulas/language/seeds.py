"""Small seeds about members' notes, for the language's tests."""

FIELDS = [
    {"name": "STRAIN", "type": "enum", "values": {"None": "", "Tired": "", "Worn out": ""}},
    {"name": "VOICE", "type": "enum", "values": {"Own": "", "Hearsay": "", "It's unclear": ""}},
    {"name": "RESTED", "type": "bool"},
    {"name": "NIGHTS", "type": "int"},
    {"name": "HOURS", "type": "float"},
    {"name": "REMARK", "type": "string"},
]
POINTS = "CASE STRAIN WHEN 'Tired' THEN 2 WHEN 'Worn out' THEN 5 ELSE 0 END"


def seed(*compute, **parts):
    return {
        "filter": {"keywords": []},
        "extract": {"fields": FIELDS},
        "compute": list(compute),
        "output": [compute[-1]["name"]],
    } | parts


def total(expr, name="X", **more):
    return {"name": name, "op": "sum", "expr": expr, **more}


def count(where, name="X"):
    return {"name": name, "op": "count", "where": where}


def expr(text, name="X"):
    return {"name": name, "op": "expr", "expr": text}


def case(source, *rules, name="VERDICT"):
    """A rule is (when, then), or the value of `else`."""
    written = [{"when": r[0], "then": r[1]} if isinstance(r, tuple) else {"else": r} for r in rules]
    return {"name": name, "op": "case", "source": source, "rules": written}


def scored(points=POINTS, **parts):
    return seed(
        total(points, "SCORE", where={"VOICE": "Own"}),
        case("SCORE", (">= 10", "High"), (">= 4", "Raised"), "Low"),
        **{"output": ["VERDICT", "SCORE"]} | parts,
    )
