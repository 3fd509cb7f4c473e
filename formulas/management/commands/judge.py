import json
from argparse import ArgumentParser
from datetime import date
from pathlib import Path
from typing import IO, Any, get_args

from django.core.files import File
from django.utils import timezone
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from formulas.api.verdicts import VerdictSchema
from formulas.compiling.approaches import Approach
from formulas.datasets.import_job import DatasetImport, import_dataset_job
from formulas.models import Dataset, EarlyStop, Run, Seed, SeedVersion
from formulas.models.runs import DEFAULT_RECALL
from formulas.runs.evidence import verdicts_with_evidence
from formulas.runs.run_job import start_run
from formulas.runs.staff_labels import inherit_labels
from formulas.runs.terminal_table import verdict_table
from formulas.seeds.compile_job import start_compile
from formulas.seeds.versions import create_seed, parse_seed, source_of
from holistic.accounts.actors import SYSTEM
from holistic.errors import Invalid
from holistic.jobs.models import Job
from holistic.jobs.queue import enqueue
from holistic.jobs.runner import run_here
from holistic.management.base import HolisticCommand
from holistic.tables import DateOrder
from holistic.text.decoding import NOT_TEXT, decode
from holistic.text.sanitize import printable, storable

MAX_POLICY_BYTES = 2 * 1024 * 1024


def count(text: str) -> int:
    if not 0 <= int(text) < 2**31:
        raise ValueError(text)
    return int(text)


def share(text: str) -> float:
    if not 0 < float(text) <= 1:
        raise ValueError(text)
    return float(text)


class Command(HolisticCommand):
    help = "Judge documents by a seed or an agenda. The run is kept, so admin shows it too."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("policy", metavar="AGENDA_OR_SEED", type=Path, help="a seed (JSON) or an agenda (text)")
        add("documents", metavar="DOCUMENTS", type=Path, help="CSV, XLSX, JSON or JSON Lines")
        add("--json", action="store_true", help="print JSON instead of a table")
        for column in ("text", "subject", "date"):
            add(f"--{column}-column", metavar="NAME", help=f"default: {column}")
        add("--ignored-columns", metavar="A,B", help="columns that are not labels")
        add("--date-order", choices=get_args(DateOrder), help="how to read 03/04/2026")
        add("--as-of", type=date.fromisoformat, metavar="YYYY-MM-DD", help="default: today")
        add("--early-stop", choices=EarlyStop.values, default=EarlyStop.PROVEN)
        add("--max-calls", type=count, metavar="N", help="make at most N model calls")
        add(
            "--recall",
            type=share,
            default=DEFAULT_RECALL,
            help="share of relevant documents to find",
        )
        add("--approach", choices=list(map(str, Approach)), help="how to compile an agenda")
        add("--no-filter", action="store_true", help="read every document, as --recall 1 does")

    def handle(self, **options: Any) -> None:
        self.notices = Console(file=self.stderr._out, markup=False, highlight=False, emoji=False)
        with _opened(options["documents"]) as documents:
            version = self.seed_version(options["policy"], options["approach"])
            request = DatasetImport.model_validate({**options, "name": options["documents"].name})
            upload = File(documents, name=request.name)
            job = enqueue(import_dataset_job, request, actor=SYSTEM, upload=upload)
        for problem in version.problems:
            self.warn(f"{problem['path']}: {problem['message']}")
        for assumption in version.assumptions:
            self.warn(f"Assumed: {assumption}")
        imported = self.follow(job, "Importing")
        for sentence in (*imported["left_out"], *imported["warnings"]):
            self.warn(sentence)
        dataset = Dataset.objects.get(pk=imported["id"])
        if inherited := inherit_labels(version.seed, dataset):
            self.warn(f"Staff labels kept from an earlier {dataset.name}: {inherited}.")
        job = start_run(
            actor=SYSTEM,
            version=version,
            dataset=dataset,
            as_of=options["as_of"] or timezone.localdate(),
            early_stop=options["early_stop"],
            max_calls=options["max_calls"],
            use_filter=not options["no_filter"],
            recall=options["recall"],
        )
        self.report(self.follow(job, "Reading"), as_json=options["json"])

    def seed_version(self, path: Path, approach: str | None) -> SeedVersion:
        """Reuse a stored seed for the same policy, which saves calls and keeps its staff labels."""
        text = _policy_text(path)
        if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
            definition = parse_seed(text)
            known = _newest(source=source_of(definition))
            return known or create_seed(actor=SYSTEM, definition=definition)
        # Someone's trial in admin must not stand in for the policy.
        known = _newest(agenda=text, published_at__isnull=False)
        if known and text.strip() and not approach:
            self.warn(f"Using {known}, which was made for this agenda. --approach compiles anew.")
            return known
        job = start_compile(actor=SYSTEM, agenda=text, approach=approach)
        return Seed.objects.get(pk=self.follow(job, "Compiling")["id"]).latest

    def follow(self, job: Job, title: str) -> dict[str, Any]:
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        hidden = not self.notices.is_terminal
        with Progress(*columns, console=self.notices, transient=True, disable=hidden) as bar:
            task = bar.add_task(title, total=None)
            run_here(job, on_progress=lambda done, of: bar.update(task, completed=done, total=of))
        return dict(job.result or {})

    def report(self, result: dict[str, Any], *, as_json: bool) -> None:
        run = Run.objects.get(pk=result["id"])
        for warning in run.warnings:
            self.warn(warning)
        verdicts = verdicts_with_evidence(run).iterator(chunk_size=200)
        if as_json:
            results = VerdictSchema.dump_many(verdicts)
            self.stdout.write(json.dumps(result | {"results": results}, indent=2))
        else:
            Console(file=self.stdout._out).print(verdict_table(run, verdicts))

    def warn(self, message: str) -> None:
        self.notices.print(printable(message), style="yellow", soft_wrap=True)


def _opened(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise Invalid({str(path): f"{error.strerror}."}) from None


def _policy_text(path: Path) -> str:
    with _opened(path) as file:
        content = file.read(MAX_POLICY_BYTES + 1)
    if len(content) > MAX_POLICY_BYTES:
        raise Invalid({str(path): f"A policy has at most {MAX_POLICY_BYTES // 2**20} MB."})
    if content.startswith(NOT_TEXT) or "\0" in (text := decode(content)):
        raise Invalid({str(path): "The file is not text."})
    return storable(text)


def _newest(**match: object) -> SeedVersion | None:
    return SeedVersion.objects.filter(**match).last()
