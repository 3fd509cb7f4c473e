"""`Idempotency-Key`: a repeated POST gets its first answer, and changes nothing."""

import hashlib
import json
from base64 import urlsafe_b64encode
from collections.abc import Callable

from cryptography.fernet import Fernet
from django.conf import settings
from django.http import QueryDict
from django.utils.crypto import salted_hmac
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.encoders import JSONEncoder

from holistic.accounts.models import ApiKey, Member
from holistic.api.authentication import sent_secret
from holistic.api.job_responses import JobResponse
from holistic.api.models import IdempotencyRecord
from holistic.errors import Problem

HEADER = "Idempotency-Key"


def is_asked_for(request: Request) -> bool:
    return request.method == "POST" and bool(request.headers.get(HEADER))


def once(
    request: Request, api_key: ApiKey, asked: str, respond: Callable[[], Response]
) -> Response:
    """Call this in the change's transaction, so that a simultaneous repeat waits for its answer.

    A refusal rolls the record back, so the caller may correct the request and keep the key.
    """
    value, secret = request.headers[HEADER], sent_secret(request)
    digest = hashlib.sha256(value.encode())
    if api_key.issued_by_id:
        # An app may get a new token before it tries again, so a member's tokens share answers.
        secret = f"{settings.SECRET_KEY}:{api_key.member_id}"
        digest = hashlib.sha256(f"{secret}:{value}".encode())
    record, new = IdempotencyRecord.objects.get_or_create(
        api_key_id=api_key.issued_by_id or api_key.pk,
        key_digest=digest.hexdigest(),
        defaults={"fingerprint": asked},
    )
    if record.fingerprint != asked:
        detail = f"This {HEADER} was already used for a different request."
        raise Problem(detail, code="idempotency_key_reused", status=422)
    if not new:
        return _replay(record, _cipher(value, secret))
    response = respond()
    record.status = response.status_code
    if isinstance(response, JobResponse):
        record.job, record.member_id = response.job, response.job.member_id
    else:
        text = json.dumps(response.data, cls=JSONEncoder)
        record.body = _cipher(value, secret).encrypt(text.encode()).decode()
        record.headers = {name: response[name] for name in ("Location", "ETag") if name in response}
        record.member = api_key.member or _member_concerned(request, response)
    record.save()
    return response


def _replay(record: IdempotencyRecord, cipher: Fernet) -> Response:
    if record.job:
        return JobResponse(record.job, status=record.status)
    body = json.loads(cipher.decrypt(str(record.body)))
    return Response(body, status=record.status, headers=record.headers)


def _cipher(value: str, secret: str) -> Fernet:
    """An answer may hold a secret, so it is encrypted with two that the database does not have."""
    key = salted_hmac(HEADER, value, secret, algorithm="sha256")
    return Fernet(urlsafe_b64encode(key.digest()))


def _member_concerned(request: Request, response: Response) -> Member | None:
    """The member whose erasure deletes this answer: the `user_id` in the route or the answer."""
    body = response.data if isinstance(response.data, dict) else {}
    user_id = (request.parser_context or {})["kwargs"].get("user_id") or body.get("user_id")
    return Member.objects.filter(user_id=user_id).first() if user_id else None


def fingerprint(request: Request) -> str:
    """A digest of what was asked, which ignores key order, spacing and multipart boundaries."""
    fields = dict(request.POST.lists()) if isinstance(request.data, QueryDict) else request.data
    digest = hashlib.sha256(json.dumps([request.get_full_path(), fields], sort_keys=True).encode())
    for _, files in sorted(request.FILES.lists()):
        for file in files:
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
    return digest.hexdigest()
