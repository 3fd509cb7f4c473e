"""What the shared tables hold about a member. django-q's messages name nothing but a queue."""

import zlib
from operator import attrgetter

from holistic.accounts.models import ApiKey
from holistic.api.models import IdempotencyRecord
from holistic.jobs.models import Job, UploadChunk
from holistic.llm.models import ModelCall
from holistic.privacy.declarations import PersonalData

PERSONAL_DATA = [
    PersonalData("api_keys", ApiKey, omit=["digest", "prefix", "made_by"], called="API keys"),
    PersonalData(
        "jobs",
        Job,
        order=["created_at"],
        omit=[
            "claim",
            "lease_until",
            "lane",
            "requested_by",
            "reference",
            "waiting_since",
            "stream",
        ],
        compute={"result": attrgetter("result")},
        batch=10,
        called="background jobs",
    ),
    PersonalData(
        "upload_parts",
        UploadChunk,
        "job__member",
        omit=["data", "created_at"],
        compute={"data": lambda chunk: zlib.decompress(chunk.data)},
        batch=1,
        called="parts of files that wait to be imported",
    ),
    PersonalData("model_calls", ModelCall, called="entries in the call log"),
    # A stored answer repeats other rows, and only its caller can decrypt it.
    PersonalData(
        "repeatable_requests",
        IdempotencyRecord,
        omit=["key_digest", "fingerprint", "headers", "body"],
        called="answers kept for repeated requests",
    ),
]
