import io
import json

import pytest
from django.core.management import CommandError, call_command

from formulas.management.commands.judge import Command
from formulas.models import Document, Run, Seed
from formulas.runs.staff_labels import label_document
from formulas.seeds.versions import revise_seed
from holistic.accounts.actors import SYSTEM
from tests.formulas.judging import SEED, reader, table

AGENDA = """# Injury risk

## Scoring
- Mild injury: 1 point
- Severe injury: 10 points

## Verdicts
- High Risk if total score >= 10
- Low Risk otherwise
"""


@pytest.fixture
def judge(db, tmp_path, monkeypatch, no_embeddings):
    monkeypatch.setattr(Command, "prepare", lambda self: None)

    def judge(policy, notes, *options):
        (tmp_path / "policy").write_text(policy if isinstance(policy, str) else json.dumps(policy))
        (tmp_path / "notes.csv").write_bytes(notes.getvalue())
        out = io.StringIO()
        files = (tmp_path / "policy", tmp_path / "notes.csv")
        call_command("judge", *files, *options, stdout=out, stderr=io.StringIO())
        return out.getvalue()

    return judge


def test_json_has_the_verdicts_and_a_second_time_is_free(judge, model):
    model.default = reader
    first, second = (
        json.loads(judge(SEED, table(("ada", "Severe pain.")), "--json")) for _ in range(2)
    )
    assert (first["model_calls"], second["model_calls"], Seed.objects.count()) == (1, 0, 1)
    assert second["results"][0]["output"] == {"VERDICT": "High Risk", "SCORE": 10}


def test_the_table_shows_markup_and_escapes_as_text(judge):
    rows = [("[bold]ada", "\x1b[2JOuch [/]", "Severe"), ("bob", "Pain.", "")]
    shown = judge(SEED, table(*rows, header=("subject", "text", "severity")))
    assert "\x1b" not in shown
    assert [part in shown for part in ("[bold]ada", "Ouch [/]", "undecided")] == [True] * 3


def test_an_agenda_is_compiled_once_and_run(judge):
    for _ in range(2):
        [verdict] = json.loads(judge(AGENDA, table(("ada", "A severe injury.")), "--json"))[
            "results"
        ]
        assert set(verdict["possible_verdicts"]) == {"High Risk", "Low Risk"}
    assert Seed.objects.get().latest.agenda == AGENDA

    seed = Seed.objects.get()
    trial = seed.latest.definition | {"task_name": "A trial"}
    revise_seed(actor=SYSTEM, seed=seed, name=seed.name, definition=trial, agenda=AGENDA)
    judge(AGENDA, table(("ada", "A severe injury.")))
    assert Run.objects.latest("pk").version == seed.published


@pytest.mark.parametrize(
    ("policy", "header", "cause"),
    [("{oops", "text", "not valid JSON"), (SEED, "note", "No column is named")],
)
def test_a_refusal_is_one_line(judge, policy, header, cause):
    with pytest.raises(CommandError, match=cause):
        judge(policy, table(["Pain."], header=[header]))


def test_the_table_has_outputs_that_are_listed_in_another_case(judge):
    notes = table(("ada", "Pain.", "Severe"), header=("subject", "text", "severity"))
    shown = judge(SEED | {"output": ["verdict", "score"]}, notes)
    assert "Subject Verdict SCORE Evidence" in " ".join(shown.split())
    assert "ada High Risk 10 row 2: Pain." in " ".join(shown.split())


def test_a_long_quote_without_spaces_is_cut_and_not_dropped(judge):
    notes = table(("ada", "痛" * 200, "Severe"), header=("subject", "text", "severity"))
    assert judge(SEED, notes).count("痛") == 89


def test_an_undecided_number_has_no_empty_list_of_verdicts(judge):
    score_alone = SEED | {"compute": SEED["compute"][:1], "output": ["SCORE"]}
    assert "ada undecided 1 unread" in " ".join(judge(score_alone, table(("ada", "Pain."))).split())


def test_judging_a_file_again_keeps_the_staff_labels_of_its_unchanged_rows(judge):
    judge(SEED, table(("ada", "Pain."), ("bob", "Pain."), ("cy", "Pain.")))
    version = Seed.objects.get().latest
    for document in Document.objects.exclude(subject="bob"):
        fields = {"SEVERITY": "Severe"}
        label_document(actor=SYSTEM, version=version, document=document, fields=fields)

    def verdicts():
        edited = table(("bob", "Pain."), ("ada", "Pain."), ("cy", "Less pain."))
        results = json.loads(judge(SEED, edited, "--json"))["results"]
        return [result["output"]["VERDICT"] for result in results]

    assert verdicts() == ["High Risk", None, None]
    first = Document.objects.filter(subject="ada").earliest("pk")
    label_document(actor=SYSTEM, version=version, document=first, fields=None)
    assert verdicts() == ["Low Risk", None, None]
