import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from pydantic import TypeAdapter

from evaluation.outcome import Outcome
from evaluation.scores import Score
from holistic.llm.work import SETTINGS
from holistic.text.sanitize import printable

PARTS = {
    "plans": "Plans valid at first try",
    "seeds": "Sound seeds from prose",
    "extraction": "Documents read correctly",
    "chat": "Chats that went right",
    "kept-aside": "The same, kept aside",
}
CHATS = {"chat", "kept-aside"}
LINE: TypeAdapter[Score | Outcome] = TypeAdapter(Score | Outcome)
ROW = "  {:26} {:>8} {:>6} {:>10} {:>11} {:>8}"


class Command(BaseCommand):
    help = "Compare models on a small made-up suite. It never touches your data."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "models", nargs="*", metavar="MODEL", help="default: HOLISTIC_LLM_MODEL"
        )
        parser.add_argument("--short", action="store_true", help="14 cases instead of 82")
        parser.add_argument("--cases", action="store_true", help="also show each case as it ends")
        parser.add_argument("--only", choices=PARTS, action="append", help="may be repeated")
        parser.add_argument("--json", action="store_true", help="one JSON object a line")

    def handle(self, *, models: list[str], short: bool, json: bool, **options: Any) -> None:
        if not (models or settings.HOLISTIC_LLM_MODEL):
            raise CommandError("Name a model, or set HOLISTIC_LLM_MODEL.")
        for model in models or [settings.HOLISTIC_LLM_MODEL]:
            if not json:
                heads = ROW.format("", "Passed", "Calls", "Tokens in", "Tokens out", "Seconds")
                self.stdout.write(f"{model}\n{heads}")
            for result in _evaluate(model, short=short, only=options["only"] or list(PARTS)):
                if isinstance(result, Score):
                    self.stdout.write(result.model_dump_json() if json else _row(result))
                elif options["cases"]:
                    self.stdout.write(result.model_dump_json() if json else _case(result))
                self.stdout.flush()


def _evaluate(model: str, *, short: bool, only: list[str]) -> Iterator[Score | Outcome]:
    line = [sys.executable, "-P", "-m", "evaluation", "short" if short else "full", *only]
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {
            "DJANGO_SETTINGS_MODULE": "holistic.settings",
            "HOLISTIC_HOME": home,
            "DATABASE_URL": "",
            "HOLISTIC_LLM_MODEL": model,
            **dict.fromkeys(SETTINGS.values(), ""),
            "HOLISTIC_CATALOG_FALLBACK": "",
        }
        with subprocess.Popen(line, env=env, stdout=subprocess.PIPE) as process:
            yield from map(LINE.validate_json, process.stdout or [])
    if process.returncode:
        raise CommandError(f"The evaluation of {model} stopped early.")


def _row(score: Score) -> str:
    cost = score.calls, score.input_tokens, score.output_tokens, f"{score.seconds:.0f}"
    row = ROW.format(PARTS[score.part], f"{score.passed} of {score.cases}", *cost)
    errors = [f"    {printable(error)[:300]}" for error in dict.fromkeys(score.errors)]
    claims = (
        f"    Claims of a change: {score.true_claims} true, {score.false_claims} false, "
        f"{score.replaced} replaced before they were shown"
    )
    return "\n".join([row, *([claims] if score.part in CHATS else []), *errors])


def _case(outcome: Outcome) -> str:
    lines = (f"      {printable(line)}" for line in outcome.lines)
    return "\n".join([f"    {'Right' if outcome.passed else 'Wrong'}", *lines])
