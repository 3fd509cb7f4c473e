"""Making a call: the retries, and the log of each try."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from typing import TypeVar

from django.db import IntegrityError

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.errors import NotFound
from holistic.jobs.context import current_job
from holistic.llm.failures import ModelFailure, ProviderError
from holistic.llm.models import ModelCall
from holistic.llm.quota import QuotaExceeded, admit_current_job
from holistic.metrics.counting import count_model_call

BACKOFF_SECONDS = 0.5

Result = TypeVar("Result")


def save_call(call: ModelCall) -> None:
    # The job or its member may have been erased during the call, and must stay erased.
    member = Member(pk=call.member_id) if call.member_id else None
    with suppress(IntegrityError, NotFound), member_transaction(member):
        call.save()


call_sink: ContextVar[Callable[[ModelCall], None]] = ContextVar("call_sink", default=save_call)


@contextmanager
def logged(purpose: str, model: str) -> Iterator[ModelCall]:
    """Record one request, however it ends. The caller fills in the tokens."""
    call = ModelCall(purpose=purpose, model=model, outcome="interrupted")
    if job_context := current_job.get():
        call.job_id, call.member_id = job_context.job.pk, job_context.job.member_id
    started = time.monotonic()
    try:
        yield call
        call.outcome = "ok"
    except ModelFailure as failure:
        call.outcome, call.detail = failure.code, failure.detail[:1000]
        raise
    finally:
        call.seconds = round(time.monotonic() - started, 3)
        tokens = call.input_tokens, call.output_tokens
        count_model_call(purpose, model, call.outcome, call.seconds, tokens)
        call_sink.get()(call)


def with_retries(attempt: Callable[[], Result], *, despite_quota: bool = False) -> Result:
    """Try again after a passing fault, waiting at least as long as the provider asked."""
    with suppress(QuotaExceeded) if despite_quota else nullcontext():
        admit_current_job()
    job_context = current_job.get()
    tried = 0
    while True:
        if job_context:
            job_context.check()
        try:
            return attempt()
        except ProviderError as error:
            if tried >= error.retries:
                raise
            backoff = BACKOFF_SECONDS * 3**tried * random.uniform(1, 1.25)
            # The provider's wait is a minimum, and calls refused together must not return together.
            (job_context.lost.wait if job_context else time.sleep)(
                (error.retry_after or 0) + backoff
            )
            tried += 1
