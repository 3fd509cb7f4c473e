"""Checks of an installation, each with what to do about it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args

from django.db import Error as DatabaseError
from django.db import connection

from holistic.accounts.actors import SYSTEM
from holistic.database.migrating import pending_migrations
from holistic.jobs.jobs import PINGS, Ping
from holistic.jobs.models import Job, Status
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import Queue
from holistic.llm import embedding_files, embeddings, multilingual
from holistic.llm.embedding_loader import Loader, is_off
from holistic.llm.failures import BadReply, ModelFailure
from holistic.llm.trials import Weakness, trials_for
from holistic.llm.work import SETTINGS, model_for, models_in_use

PING_SECONDS = 5.0


@dataclass(frozen=True)
class CheckResult:
    subject: str
    state: Literal["ok", "warning", "failed"]
    detail: str
    fix: str = ""


def examine() -> Iterator[CheckResult]:
    # Each later check needs the tables.
    for check in (_database, _migrations):
        yield (finding := check())
        if finding.state == "failed":
            return
    yield from map(_workers, get_args(Queue))
    yield _embeddings()
    yield _crisis_screen()
    if not models_in_use():
        detail = "None is set. Plans come from the catalogue, outlines compile, and chat is off."
        yield CheckResult("model", "warning", detail, "Set HOLISTIC_LLM_MODEL; see docs/models.md.")
    elif without := [work for work in SETTINGS if not model_for(work)]:
        detail = f"None is set for {' or '.join(without)}."
        yield CheckResult("model", "warning", detail, "Set HOLISTIC_LLM_MODEL as the default.")
    for model in models_in_use():
        yield from _model(model)


def _database() -> CheckResult:
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        fix = (
            "Make HOLISTIC_HOME and its files writable. If the file is damaged, restore a backup."
            if connection.vendor == "sqlite"
            else "Start PostgreSQL, create the database, and check DATABASE_URL."
        )
        return CheckResult("database", "failed", str(error).partition("\n")[0], fix)
    return CheckResult(
        "database", "ok", f"{connection.display_name}, {connection.settings_dict['NAME']}"
    )


def _migrations() -> CheckResult:
    if pending := pending_migrations():
        fix = "Run `holistic migrate`, or start `holistic serve`."
        return CheckResult("migrations", "failed", f"Not applied: {pending}.", fix)
    return CheckResult("migrations", "ok", "All are applied.")


def _workers(queue: Queue) -> CheckResult:
    subject = f"{queue} workers"
    ping = Job.objects.filter(pk=enqueue(PINGS[queue], Ping(), actor=SYSTEM).pk)
    deadline = time.monotonic() + PING_SECONDS
    while ping.unfinished().exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    answered = ping.filter(status=Status.SUCCEEDED).exists()
    ping.delete()
    if answered:
        return CheckResult(subject, "ok", "One took a test job.")
    if running := Job.objects.filter(queue=queue, status=Status.RUNNING).count():
        setting = "HOLISTIC_CHAT_WORKERS" if queue == "chat" else "HOLISTIC_WORKERS"
        fix = f"If this lasts, raise {setting} or run `holistic worker` on another machine."
        return CheckResult(subject, "warning", f"All are busy, with {running} jobs running.", fix)
    fix = "Start `holistic serve` or `holistic worker`, with this database and this secret key."
    return CheckResult(subject, "failed", f"None took a test job in {PING_SECONDS:g} seconds.", fix)


def _embeddings() -> CheckResult:
    return _local_model("embeddings", embeddings.loader, "Search is by words alone.")


def _crisis_screen() -> CheckResult:
    without = "Crises are screened for by phrases alone, which miss most indirect messages."
    results = [_local_model("crisis screen", loader, without) for loader in multilingual.LOADERS]
    faults = [result for result in results if result.state != "ok"]
    both = CheckResult(
        "crisis screen", "ok", "Its phrases and its two embedding models are loaded."
    )
    return faults[0] if faults else both


def _local_model(subject: str, loader: Loader[Any], without: str) -> CheckResult:
    """It waits for the download, so a success also serves this user's running processes."""
    folder = embedding_files.cache_folder()
    if (reason := loader.await_model()) is None:
        model = f"{loader.files.name} at {loader.files.revision[:7]}"
        return CheckResult(subject, "ok", f"{model} is loaded from {folder}.")
    if is_off():
        fix = "Unset HOLISTIC_EMBEDDINGS to go by meaning too."
    elif loader.error:
        reason = f"The model is downloaded, but can't be loaded ({loader.error})."
        fix = f"Make {folder} readable, and reinstall fastembed, onnxruntime and sentencepiece."
    else:
        cause = loader.download.error or f"not done in {embedding_files.WAIT_SECONDS:g} seconds"
        reason = f"The model could not be downloaded ({cause})."
        fix = (
            f"Let this machine reach huggingface.co and write to {folder}, or copy that folder "
            "from another machine. Running processes need no restart."
        )
    return CheckResult(subject, "warning", f"{reason} {without}", fix)


def _model(model: str) -> Iterator[CheckResult]:
    for number, each in enumerate(trials_for([w for w in SETTINGS if model_for(w) == model])):
        try:
            yield CheckResult(each.subject, "ok", f"{model} {each.run()}")
        except Weakness as weakness:
            yield CheckResult(each.subject, "warning", f"{model} {weakness}", weakness.fix)
        except ModelFailure as failure:
            yield CheckResult(each.subject, "failed", f"{model}: {failure.detail}", _fix(failure))
            # The later trials are harder and longer, and would fail for the same reason.
            if number == 0 or failure.code == "model_timeout":
                return


def _fix(failure: ModelFailure) -> str:
    if isinstance(failure, BadReply):
        return "Choose a model that can follow a JSON schema."
    if failure.code == "model_input_too_long":
        return "Give the model a context of 16,384 tokens, and check its chat template."
    if failure.code == "model_rejected_request" and "tool" in failure.detail.lower():
        return "Set HOLISTIC_LLM_TOOLS=schema. OpenAI's models need HOLISTIC_LLM_API=responses."
    return "Check the settings in docs/models.md. A slow model needs HOLISTIC_LLM_TIMEOUT raised."
