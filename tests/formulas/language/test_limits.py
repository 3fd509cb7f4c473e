"""Each limit in the manual: a seed that is at it loads, and one far past it is refused."""

import pytest

from formulas.language import InvalidSeed, load
from tests.formulas.language.seeds import count, expr, seed, total


def flags(n):
    return {"fields": [{"name": f"F{i}", "type": "bool"} for i in range(n)]}


def labels(n):
    return {"fields": [{"name": "F", "type": "enum", "values": {f"v{i}": "" for i in range(n)}}]}


def nested(levels):
    value = 0
    for _ in range(levels - 1):
        value = [value]
    return value


def terms(n):
    """Few characters that bind to many terms: each rule repeats the source."""
    source = f"max({', '.join(['NIGHTS'] * 997)})"
    rules = [{"when": 1, "then": 1}] * 10
    steps = range(n // 10_000)
    return seed(*({"name": f"S{i}", "op": "case", "source": source, "rules": rules} for i in steps))


LIMITS = {
    "characters": (lambda n: seed(count(None), task_name="a" * n), 999_000, 5_000_000),
    "levels of JSON": (lambda n: seed(count(None), _note=nested(n)), 40, 5_000),
    "terms in all": (terms, 180_000, 900_000),
    "fields": (lambda n: seed(count(None), extract=flags(n)), 500, 5_000),
    "labels": (lambda n: seed(count(None), extract=labels(n)), 1_000, 10_000),
    "steps": (lambda n: seed(*(count(None, f"S{i}") for i in range(n))), 1_000, 10_000),
    "keywords": (lambda n: seed(count(None), filter={"keywords": ["a"] * n}), 5_000, 50_000),
    "long expression": (lambda n: seed(expr(f"'{'a' * (n - 2)}'")), 50_000, 500_000),
    "brackets": (lambda n: seed(expr("(" * n + "1" + ")" * n)), 25, 5_000),
    "SQL brackets": (lambda n: seed(count("(" * n + "NIGHTS = 1" + ")" * n)), 25, 5_000),
    "levels": (lambda n: seed(total("-" * n + "NIGHTS")), 100, 5_000),
    "terms": (lambda n: seed(count({"NIGHTS": [1] * (n // 3)})), 19_990, 100_000),
    "exponent": (lambda n: seed(total(f"NIGHTS ** {n}")), 16, 10**9),
    "digits": (lambda n: seed(expr(f"1e{n}")), 100, 300),
    "denominator": (
        lambda n: seed(expr("(" * n + "(1 / 3)" + " ** 15)" * n)),
        4,  # 80,000 bits
        9,
    ),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit(name):
    write, allowed, far_over = LIMITS[name]
    assert load(write(allowed)).verdict_name
    with pytest.raises(InvalidSeed) as refusal:
        load(write(far_over))
    [finding] = refusal.value.findings
    assert finding.code == "too_large"
    assert name == "denominator" or any(map(str.isdigit, finding.message)), "It names no limit."
