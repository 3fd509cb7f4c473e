"""An admin form that is sent twice takes effect once, and the repeat gets the first answer.

A repeat is the same content from the same showing of a page. The form's CSRF token names the
showing, as Django masks it anew each time. `repeated_forms.js` sends a name that survives Back.
"""

import hashlib
import json
import time
from base64 import urlsafe_b64encode
from collections.abc import Callable
from functools import partial
from typing import Any

from cryptography.fernet import Fernet
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.template.response import SimpleTemplateResponse
from django.utils.cache import add_never_cache_headers
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from holistic.api.problems import problem_response
from holistic.errors import Conflict
from holistic.jobs.models import Job, Status
from holistic.staff.models import Submission
from holistic.staff.views import View, staff_page
from holistic.web.database_errors import answer_to

SHOWING = ("_showing", "csrfmiddlewaretoken")
WAIT_SECONDS = 20.0
POLL_SECONDS = 0.1
ALREADY_SENT = "This form had already been sent, so nothing was done twice."
UNKNOWN = (
    "This form had already been sent, and that has not finished. "
    "See whether it took effect before you reload the form and send it again."
)
_SAVED = "holistic.saved"


def mark_saved(request: HttpRequest) -> None:
    """For a view that answers a success with a page. Otherwise a page means a refusal."""
    request.META[_SAVED] = True


class OnceOnly(MiddlewareMixin):
    """It calls the view itself, so that a browser that hangs up can't part it from its record."""

    def process_view(
        self, request: HttpRequest, view: View, args: Any, kwargs: Any
    ) -> HttpResponseBase | None:
        match = request.resolver_match
        if request.method != "POST" or not match or match.app_name != "admin":
            return None
        if match.url_name in {"login", "logout"} or not request.user.is_staff:
            return None
        if not (showing := next(filter(None, map(request.POST.get, SHOWING)), None)):
            return None
        try:
            return _once(
                request, _secret(request, showing), partial(view, request, *args, **kwargs)
            )
        except Exception as error:
            # Django offers other middleware only the errors of views that it called itself.
            if (answer := answer_to(request, error)) is None:
                raise
            return answer


def _once(
    request: HttpRequest, secret: bytes, act: Callable[[], HttpResponseBase]
) -> HttpResponseBase:
    # An answer may show a new API key, so only the same request can read it again.
    digest, cipher = hashlib.sha256(secret).hexdigest(), Fernet(urlsafe_b64encode(secret))
    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline:
        submission, is_first = Submission.objects.get_or_create(digest=digest)
        record = Submission.objects.filter(digest=digest, answer=submission.answer)
        if is_first:
            answer = None
            try:
                answer = _success(request, response := act())
                return response
            finally:
                if answer:
                    record.update(answer=cipher.encrypt(json.dumps(answer).encode()).decode())
                else:
                    record.delete()
        if not submission.answer:
            time.sleep(POLL_SECONDS)
        elif replayed := _replay(request, json.loads(cipher.decrypt(submission.answer))):
            return replayed
        else:
            record.delete()
    if "text/html" in request.headers.get("Accept", ""):
        return staff_page(request, "staff/notice.html", "Already sent", {"notice": UNKNOWN}, 409)
    return problem_response(Conflict(UNKNOWN))


def _success(request: HttpRequest, response: HttpResponseBase) -> dict[str, Any] | None:
    """The answer to keep. A refusal is not kept, so the same form may be tried again."""
    is_json = isinstance(response, JsonResponse) and response.status_code < 300
    is_done = is_json or response.status_code in {302, 303} or _SAVED in request.META
    if not is_done or not isinstance(response, HttpResponse):
        return None
    if isinstance(response, SimpleTemplateResponse):
        response.render()
    return {
        "status": response.status_code,
        "headers": {key: response[key] for key in ("Content-Type", "Location") if key in response},
        "text": response.text,
        "job": json.loads(response.text).get("job") if is_json else None,
    }


def _replay(request: HttpRequest, answer: dict[str, Any]) -> HttpResponse | None:
    """None if the form's job came to nothing: sending it again is then a new try."""
    if Job.objects.filter(pk=answer["job"], status__in=[Status.FAILED, Status.CANCELLED]).exists():
        return None
    if "Location" in answer["headers"]:
        messages.info(request, ALREADY_SENT)
    response = HttpResponse(answer["text"], status=answer["status"], headers=answer["headers"])
    add_never_cache_headers(response)
    return response


def _secret(request: HttpRequest, showing: str) -> bytes:
    fields = sorted((name, sent) for name, sent in request.POST.lists() if name not in SHOWING)
    sent = hashlib.sha256(json.dumps([request.user.pk, request.path, showing, fields]).encode())
    for _, files in sorted(request.FILES.lists()):
        for file in files:
            for chunk in file.chunks():
                sent.update(chunk)
            file.seek(0)
    return salted_hmac(__name__, sent.digest(), algorithm="sha256").digest()
