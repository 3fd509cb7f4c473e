"""The conventions, as they appear in the OpenAPI schema."""

from collections.abc import Callable
from typing import Any, TypeVar

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema

from holistic.api.job_answers import JobSerializer, ProblemSerializer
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


def job_route(request: Any = None, **options: Any) -> Callable[[Handler], Handler]:
    """`extend_schema` for a route that answers with a job."""
    responses = {
        200: OpenApiResponse(JobSerializer, "The job has ended."),
        202: OpenApiResponse(JobSerializer, "The job is queued or running."),
    }
    parameters = [PREFER, *options.pop("parameters", [])]
    return extend_schema(request=request, responses=responses, parameters=parameters, **options)


def upload_body(**fields: dict[str, Any]) -> dict[str, Any]:
    """The `request` of an upload route, with the schemas of its other fields."""
    properties = {"file": {"type": "string", "format": "binary"}, **fields}
    return {
        "multipart/form-data": {"type": "object", "required": ["file"], "properties": properties}
    }


class Schema(AutoSchema):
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
    target_class = "holistic.api.access.KeyAuthentication"
    name = ["bearer", "apiKey"]

    def get_security_requirement(self, auto_schema: AutoSchema) -> list[dict[str, list[Any]]]:
        return [{name: []} for name in self.name]

    def get_security_definition(self, auto_schema: AutoSchema) -> list[dict[str, Any]]:
        return [
            {"type": "http", "scheme": "bearer"},
            {"type": "apiKey", "in": "header", "name": "X-API-Key"},
        ]
