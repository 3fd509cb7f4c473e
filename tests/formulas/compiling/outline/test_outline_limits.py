"""Each limit in the manual: an agenda that is at it compiles, and one far past it is refused."""

import pytest

from formulas.compiling.agenda_check import check_against_agenda
from formulas.compiling.outline import OutlineError, compile_outline
from formulas.language import load

SCALE = "## Points\n- Late: 2 points\n- Broken: 5 points\n"
RULES = "## Verdicts\n- Drop if score >= 8\n- Keep otherwise\n"
SOUND = f"{SCALE}{RULES}## More\n"


def lines(form, n):
    return "".join(form.format(i, n - i) + "\n" for i in range(n))


def conditions(n):
    listed = lines("- {1} or more late", n)
    return f"{SCALE}## Verdicts\n**Drop** if any of these holds:\n{listed}\n**Keep** otherwise"


LIMITS = {
    "200,000 characters": (lambda n: SOUND.ljust(n), 200_000, 5_000_000),
    "4,000 characters": (lambda n: SOUND + "We " + "a " * (n // 2 - 1), 4_000, 150_000),
    "200 fields": (lambda n: SOUND + lines("### T{}\n- **u**\n- **v**", n - 2), 200, 300),
    "400 point values": (lambda n: "## Level\n" + lines("- K{}: 1 point", n) + RULES, 400, 600),
    "30 conditions": (
        lambda n: conditions(n).replace("any of these holds", "all of these hold"),
        30,
        400,
    ),
    "400 conditions": (conditions, 400, 600),
    "50 verdict rules": (
        lambda n: f"{SCALE}## Verdicts\n{lines('- V{} if score >= {}', n - 1)}- Keep otherwise",
        50,
        500,
    ),
    "8 deep": (lambda n: SOUND + "".join(f"{'  ' * i}- a\n" for i in range(n)), 8, 300),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_a_limit(limit):
    write, allowed, far_over = LIMITS[limit]
    assert load(compile_outline(write(allowed)).seed).verdicts[-1] == "Keep"
    with pytest.raises(OutlineError, match=limit):
        compile_outline(write(far_over))


@pytest.mark.parametrize(("rows", "codes"), [(4_990, []), (10**8, ["unverified"])])
def test_a_threshold_that_takes_too_many_rows_goes_unverified(rows, codes):
    agenda = SOUND.replace(">= 8", f">= {5 * rows}")
    found = check_against_agenda(load(compile_outline(agenda).seed), agenda)
    assert [finding.code for finding in found] == codes


@pytest.mark.parametrize(("faults", "reported"), [(39, 39), (90, 40)])
def test_only_so_many_problems_are_reported(faults, reported):
    agenda = "## Points\n" + lines("- K{}: 1 point", faults) + RULES
    seed = compile_outline(agenda.replace(": 1 point", ": 2 points")).seed
    assert len(check_against_agenda(load(seed), agenda)) == reported


def test_examples_are_limited_in_rows_and_in_number(api, monkeypatch):
    monkeypatch.setattr("formulas.seeds.examples.MAX_EXAMPLES", 2)
    seed = api.post("/api/seeds", {"seed": compile_outline(SOUND).seed}).json()["id"]

    def save(name, rows):
        example = {"name": name, "rows": [{}] * rows, "verdict": "Keep"}
        return api.post(f"/api/seeds/{seed}/examples", example).status_code

    assert [save("a", 1_000), save("b", 20_000), save("c", 1), save("d", 1)] == [201, 400, 201, 400]
