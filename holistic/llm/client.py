"""The openai SDK, with its errors turned into typed failures. Importing it takes a second."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, NamedTuple, TypeVar

import httpx2
import openai
from django.conf import settings

from holistic.llm.cut_prompts import MORE_CONTEXT
from holistic.llm.failures import ModelFailure, ProviderError
from holistic.llm.wire_streams import DONE, Body, Unfinished
from holistic.text.sanitize import loads_storable, printable

Result = TypeVar("Result")

RETRIES = 2
MAX_RETRY_AFTER_SECONDS = 120
_STREAMED = re.compile("event-stream|ndjson")
_NO_CREDIT = re.compile(r"insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded")
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too (long|many tokens)|token count", re.I)
_OVER_CONTEXT = re.compile(r"(exceeds|longer than) the (available )?context")
_BLOCKED = re.compile(r"policy_violation|bio_policy|moderation_blocked|content_filter")
# The codes of a failed Response that the same request would meet again.
_BAD_INPUT = re.compile(r"invalid_prompt|data_residency|image")
# Gemini names the quota in the error's details, and suggests a short wait even for a daily one.
_DAILY_QUOTA = re.compile(r'"quotaId":\s*"\w*PerDay')


def sdk() -> openai.OpenAI:
    return _sdk(settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY, settings.HOLISTIC_LLM_TIMEOUT)


@cache
def _sdk(base_url: str, api_key: str, timeout: float) -> openai.OpenAI:
    # The SDK insists on a key. Its own retries are off, so that each try is logged and cancellable.
    return openai.OpenAI(
        base_url=base_url, api_key=api_key or "none", timeout=timeout, max_retries=0
    )


def preload() -> None:
    """Do the slow set-up now. It opens no connection, so it is safe before a fork."""
    sdk()


class Stream(NamedTuple):
    gather: Callable[[Iterable[Body]], Iterator[Body]]
    hear: Callable[[Body], None]


def post(
    path: str, body: dict[str, Any], read: Callable[[Any], Result], stream: Stream | None = None
) -> Result:
    """Make exactly one HTTP request. A server that is asked to stream may still answer whole."""
    deadline, text = time.monotonic() + settings.HOLISTIC_LLM_TIMEOUT, ""
    try:
        with typed_failures():
            response = sdk().post(path, body=body, cast_to=httpx2.Response, stream=bool(stream))
            with closing(response):
                if stream and _STREAMED.search(response.headers.get("content-type", "")):
                    return read(_follow(response, stream, deadline))
                response.read()
        text = response.text
        return read(_unless_error(loads_storable(text)))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        kind = "an HTML page" if text.lstrip().startswith("<") else "something"
        raise ProviderError(
            f"The provider answered with {kind} that is not a model's reply. "
            "Check OPENAI_BASE_URL and HOLISTIC_LLM_API.",
            code="model_bad_response",
            retries=RETRIES,
        ) from None


def _follow(response: httpx2.Response, stream: Stream, deadline: float) -> Body:
    is_lines = "ndjson" in response.headers["content-type"]
    texts = response.iter_lines() if is_lines else (e.data for e in httpx2.EventSource(response))
    chunks = (DONE if t == "[DONE]" else loads_storable(t) for t in map(str.strip, texts) if t)
    body: Body = {}
    for body in stream.gather(map(_unless_error, chunks)):
        if time.monotonic() > deadline:
            raise httpx2.ReadTimeout("The reply goes on and on.")
        stream.hear(_unless_error(body))
    return body


def _unless_error(answer: Body) -> Body:
    if answer.get("error"):
        raise _reported_failure(answer["error"])
    return answer


def has_field(url: str, name: str) -> bool:
    """Whether a GET gives a JSON object with this field. It raises if the server is away."""
    with typed_failures(), suppress(openai.APIStatusError, ValueError, TypeError):
        return name in sdk().get(url, cast_to=httpx2.Response).json()
    return False


@contextmanager
def typed_failures() -> Iterator[None]:
    """Translate the SDK's errors. The originals are dropped, since they may quote the key."""
    try:
        yield
    except (openai.APITimeoutError, httpx2.TimeoutException):
        limit = f"{settings.HOLISTIC_LLM_TIMEOUT:g} seconds (HOLISTIC_LLM_TIMEOUT)"
        detail = f"The model timed out after {limit}."
        raise ProviderError(detail, code="model_timeout", retries=RETRIES) from None
    except (openai.APIConnectionError, httpx2.RequestError, Unfinished):
        detail = "The connection to the provider failed. Check OPENAI_BASE_URL."
        raise ProviderError(detail, code="model_unreachable", retries=RETRIES) from None
    except openai.APIStatusError as error:
        raise _status_failure(error) from None


def _reported_failure(error: Any) -> ModelFailure:
    """For an error that comes with status 200, as that of a failed Response does."""
    code = str(error.get("code")) if isinstance(error, dict) else ""
    detail = f"The provider reported an error: {_quote(error)}"
    if _BLOCKED.search(code) or _BAD_INPUT.search(code):
        return _request_failure(code, detail)
    cause = "model_rate_limited" if code == "rate_limit_exceeded" else "model_unavailable"
    return ProviderError(detail, code=cause, retries=RETRIES)


def _status_failure(error: openai.APIStatusError) -> ModelFailure:
    status, said, body = error.status_code, _quote(error.body), error.response.text
    detail = f"The provider answered {status}: {said}"
    # Gemini answers 400 to a wrong key. A 401's words are left out: they show a part of the key.
    if status == 401 or (status == 400 and "api key" in said.lower()):
        detail = f"The provider refused authentication or access ({status}). Check OPENAI_API_KEY."
        return ProviderError(detail, code="model_auth_failed", retries=1 if status == 401 else 0)
    # The key may be right, and the region or the account's billing wrong.
    if status == 403 or (status == 400 and "FAILED_PRECONDITION" in body):
        detail = f"The provider refused authentication or access ({status}): {said}"
        return ProviderError(detail, code="model_auth_failed")
    if status == 402 or _NO_CREDIT.search(f"{error.type} {error.code}"):
        return ProviderError(detail, code="model_quota_exhausted")
    if status == 429 and _DAILY_QUOTA.search(body):
        return ProviderError(f"The day's quota is used up. {detail}", code="model_quota_exhausted")
    # OpenAI answers 429 to a request that alone has more tokens than a minute allows.
    if status == 413 or (status == 429 and said.startswith("Request too large")):
        return ProviderError(detail, code="model_input_too_long")
    # Some releases of Ollama pass their runner's refusal on as a 500.
    if status == 500 and _OVER_CONTEXT.search(said):
        return _too_long(detail)
    if status in {408, 409, 429} or status >= 500:
        wait = _retry_after(error.response)
        hopeless = error.response.headers.get("x-should-retry") == "false"
        return ProviderError(
            f"The provider's rate limit was hit (429): {said}" if status == 429 else detail,
            code="model_rate_limited" if status == 429 else "model_unavailable",
            retries=0 if hopeless or (wait or 0) > MAX_RETRY_AFTER_SECONDS else RETRIES,
            retry_after=wait,
        )
    if status == 404:
        advice = (
            "Check the model's name (HOLISTIC_LLM_MODEL), OPENAI_BASE_URL and HOLISTIC_LLM_API."
        )
        return ProviderError(f"{detail} {advice}", code="model_not_found")
    return _request_failure(error.code, detail)


def _request_failure(code: str | None, detail: str) -> ModelFailure:
    if _BLOCKED.search(str(code)) or "usage policy" in detail:
        # Not a ProviderError: the provider works, and no other format would get this text through.
        return ModelFailure(detail, code="model_refused")
    too_long = _TOO_LONG.search(f"{code} {detail}")
    return _too_long(detail) if too_long else ProviderError(detail, code="model_rejected_request")


def _too_long(detail: str) -> ProviderError:
    return ProviderError(f"{detail.rstrip('.')}. {MORE_CONTEXT}", code="model_input_too_long")


def _quote(body: Any) -> str:
    """The provider's own words, short and with no key in them."""
    if isinstance(body, list) and body:
        body = body[0]
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    text = "an HTML page." if str(body).lstrip().startswith("<") else str(body or "no reason.")
    if settings.OPENAI_API_KEY:
        text = text.replace(settings.OPENAI_API_KEY, "[key]")
    return printable(re.sub(r"\bsk-[\w*-]+", "[key]", text))[:400]


def _retry_after(response: httpx2.Response) -> float | None:
    headers = response.headers
    for name, scale in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) / scale)
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    # Gemini gives its wait in the body.
    hint = re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', response.text)
    return float(hint[1]) if hint else None
