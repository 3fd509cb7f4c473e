"""The conventions, as they appear in the OpenAPI schema."""

import re
from collections.abc import Callable
from copy import deepcopy
from typing import Any, TypeVar

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import (
    OpenApiParameter,
    OpenApiResponse,
    extend_schema,
    extend_schema_field,
    extend_schema_serializer,
)
from pydantic import BaseModel
from rest_framework import serializers

from holistic.api.job_responses import JobSerializer, ProblemSerializer
from holistic.api.problems import CONTENT_TYPE

Handler = TypeVar("Handler", bound=Callable[..., Any])

PREFER = OpenApiParameter(
    "Prefer", str, "header", description="`wait=N` waits up to N seconds (60 at most) for the job."
)
IF_MATCH = OpenApiParameter(
    "If-Match", str, "header", description="The ETag last seen. A stale one is refused with 412."
)
_IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key", str, "header", description="A repeat with this key gets the first answer."
)
_IF_NONE_MATCH = OpenApiParameter(
    "If-None-Match",
    str,
    "header",
    description="The ETag last seen. If it stands, the answer is 304.",
)
_ETAG = OpenApiParameter("ETag", str, "header", description="For `If-Match`.", response=[200, 304])
_LOCATION = OpenApiParameter(
    "Location", str, "header", description="Where to poll the job.", response=[200, 202]
)


def job_with(name: str, result: type[BaseModel], **extra: Any) -> type[JobSerializer]:
    """The schema of one kind of job: its result, and the `extra` fields that it has at once."""

    # Its types leave out pydantic models, which it reads through an extension.
    @extend_schema_field(result)  # type: ignore[arg-type]
    class Result(serializers.JSONField):
        pass

    @extend_schema_serializer(component_name=name)
    class Kind(JobSerializer):
        def get_fields(self) -> dict[str, Any]:
            return {**super().get_fields(), "result": Result(allow_null=True), **deepcopy(extra)}

    return Kind


def job_route(
    request: Any = None, job: type[JobSerializer] = JobSerializer, **options: Any
) -> Callable[[Handler], Handler]:
    """`extend_schema` for a route that answers with a job."""
    responses = {
        200: OpenApiResponse(job, "The job has ended."),
        202: OpenApiResponse(job, "The job is queued or running."),
    }
    parameters = [PREFER, _LOCATION, *options.pop("parameters", [])]
    return extend_schema(request=request, responses=responses, parameters=parameters, **options)


def etag_route(answer: Any, *parameters: Any, **options: Any) -> Callable[[Handler], Handler]:
    """`extend_schema` for a GET whose answer has an ETag."""
    responses = {200: answer, 304: OpenApiResponse(description="Nothing has changed.")}
    headers = [_IF_NONE_MATCH, _ETAG]
    return extend_schema(responses=responses, parameters=[*headers, *parameters], **options)


def upload_body(**fields: dict[str, Any]) -> dict[str, Any]:
    """The `request` of an upload route, with the schemas of its other fields."""
    properties = {"file": {"type": "string", "format": "binary"}, **fields}
    return {
        "multipart/form-data": {"type": "object", "required": ["file"], "properties": properties}
    }


class Schema(AutoSchema):
    def get_operation_id(self) -> str:
        """An identifier, also for a route that ends in `.ics`."""
        return re.sub(r"_?\.", "_", super().get_operation_id())

    def get_summary(self) -> str:
        """The first sentence of the handler's docstring."""
        return re.split(r"\.(?:\s|$)", self.get_description(), maxsplit=1)[0]

    def get_override_parameters(self) -> list[Any]:
        return [_IDEMPOTENCY_KEY] if self.method == "POST" else []

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            problem = self.resolve_serializer(ProblemSerializer(), "response").ref
            operation["responses"]["default"] = {
                "description": "A problem, in the form of RFC 9457.",
                "content": {CONTENT_TYPE: {"schema": problem}},
            }
        return operation


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = "holistic.api.authentication.KeyAuthentication"
    name = ["bearer", "apiKey"]

    def get_security_requirement(self, auto_schema: AutoSchema) -> list[dict[str, list[Any]]]:
        return [{name: []} for name in self.name]

    def get_security_definition(self, auto_schema: AutoSchema) -> list[dict[str, Any]]:
        return [
            {"type": "http", "scheme": "bearer"},
            {"type": "apiKey", "in": "header", "name": "X-API-Key"},
        ]
