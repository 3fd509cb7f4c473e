"""Made-up agendas of any length."""

from itertools import count, product

_WORDS = ["".join(parts) for parts in product("bdfgkmprtz", "aiou", "lnrv", "aou", "bkmp")]
_FRESH = count()


def _word() -> str:
    """A made-up word that no cache has seen lately."""
    return _WORDS[next(_FRESH) % len(_WORDS)].capitalize()


def _definitions(terms: int) -> tuple[list[str], list[list[str]]]:
    lines = ["# Audit", "## Definitions", "### Source", "- **Direct**: seen", "- **Rumour**: heard"]
    values = [[_word() for _ in range(4)] for _ in range(terms)]
    for four in values:
        lines += [f"### {_word()}", *(f"- **{value}**: means {_word()}" for value in four)]
    return [*lines, "", "Only direct findings count."], values


def scoring(size: int) -> str:
    """Definitions, scored values and modifiers all grow with `size`."""
    lines, _ = _definitions(4 * size)
    lines += ["## Scoring", "For each direct finding, assign points:"]
    lines += [f"- {_word()}: {1 + n % 13} points" for n in range(4 * size)]
    lines += ["", "Modifiers:", *(f"- {_word()}: +{1 + n % 5} points" for n in range(4 * size))]
    lines += ["", "Recency:", "- Within 1 year: full value", "- Over 1 year: half value"]
    lines += ["## Verdicts", "- Fail if score >= 40", "- Warn if score >= 12", "- Pass otherwise"]
    return "\n".join(lines)


def counting(size: int) -> str:
    """Definitions and counted conditions grow with `size`."""
    lines, values = _definitions(4 * size)
    lines.append("## Verdicts")
    for place, label in enumerate(["Fail", "Warn"]):
        lines += ["", f"**{label}** if any of the following is true:"]
        lines += [f"- {2 + place} or more {four[place]} findings" for four in values]
    return "\n".join([*lines, "", "**Pass** otherwise"])
