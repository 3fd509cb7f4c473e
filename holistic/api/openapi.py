"""The conventions, as they appear in the OpenAPI schema."""

import json
import re
import threading
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar, cast

from drf_spectacular.contrib.pydantic import PydanticExtension
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from pydantic import create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import ModelSchema

from holistic.api.job_responses import JobSchema, ProblemSchema
from holistic.api.problems import CONTENT_TYPE
from holistic.api.schemas import Schema, one_of
from holistic.jobs.registry import KINDS, JobKind
from holistic.safety.replies import Safety

Handler = TypeVar("Handler", bound=Callable[..., Any])

# drf-spectacular loads its extensions at their first use, which two threads can't do at once.
_describing = threading.Lock()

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


JOB_SCHEMAS: dict[str, type[JobSchema]] = {}


def job_with(name: str, result: Any, *, kind: JobKind[Any], **extra: Any) -> type[JobSchema]:
    """The schema of one kind of job: its result, and the types of its extra fields."""
    fields: dict[str, Any] = {"kind": Annotated[str, one_of([kind.name])], "result": result | None}
    JOB_SCHEMAS[kind.name] = create_model(name, __base__=JobSchema, **fields, **extra)
    return JOB_SCHEMAS[kind.name]


@cache
def _other_job() -> type[JobSchema]:
    """Holistic's own chores, whose result is a word or counts of what they did."""
    kind = Annotated[str, one_of(sorted(KINDS.keys() - JOB_SCHEMAS.keys()))]
    return create_model(
        "OtherJob", __base__=JobSchema, kind=kind, result=dict[str, int] | str | None
    )


def _any_job(auto_schema: AutoSchema) -> dict[str, Any]:
    """A job of any kind, whose `kind` tells a client the type of its result."""
    mapping = {}
    for name in sorted(KINDS):
        schema: Any = JOB_SCHEMAS.get(name) or _other_job()
        mapping[name] = auto_schema.resolve_serializer(schema, "response").ref["$ref"]
    return {
        "oneOf": [{"$ref": ref} for ref in sorted(set(mapping.values()))],
        "discriminator": {"propertyName": "kind", "mapping": mapping},
    }


def job_route(
    request: Any = None, job: type[JobSchema] = JobSchema, **options: Any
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


def query(schema: type[Schema]) -> list[Any]:
    """The `parameters` of a route that reads its query with this schema."""
    return [schema]


def upload_body(**fields: dict[str, Any]) -> dict[str, Any]:
    """The `request` of an upload route, with the schemas of its other fields."""
    properties = {"file": {"type": "string", "format": "binary"}, **fields}
    return {
        "multipart/form-data": {"type": "object", "required": ["file"], "properties": properties}
    }


class RouteSchema(AutoSchema):
    """What a route has in the schema, unless `extend_schema` says otherwise."""

    def get_request_serializer(self) -> None:
        return None

    def get_response_serializers(self) -> Any:
        return {204: None} if self.method == "DELETE" else None

    def get_operation_id(self) -> str:
        """An identifier, also for a route that ends in `.ics`."""
        return re.sub(r"_?\.", "_", super().get_operation_id())

    def get_summary(self) -> str:
        """The first sentence of the handler's docstring."""
        return re.split(r"\.(?:\s|$)", self.get_description(), maxsplit=1)[0]

    def get_override_parameters(self) -> list[Any]:
        return [_IDEMPOTENCY_KEY] if self.method == "POST" else []

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        with _describing:
            operation = super().get_operation(*args, **kwargs)
        if operation:
            problem = self.resolve_serializer(cast(Any, ProblemSchema), "response").ref
            operation["responses"]["default"] = {
                "description": "A problem, in the form of RFC 9457.",
                "content": {CONTENT_TYPE: {"schema": problem}},
            }
            if self.method in {"POST", "PUT", "PATCH"} and not self.view.staff_only:  # type: ignore[attr-defined]
                self._allow_for_safety(operation)
        return operation

    def _allow_for_safety(self, operation: dict[str, Any]) -> None:
        """Whatever answers a member's words may also have `safety`."""
        safety = self.resolve_serializer(cast(Any, Safety), "response").ref
        for name in _named_in(operation["responses"]):
            fields = self.registry[name, ResolvedComponent.SCHEMA].schema.get("properties", {})
            fields.setdefault("safety", {"anyOf": [safety, {"type": "null"}]})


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


class SchemaComponents(PydanticExtension):
    """How pydantic types are named and described among the components."""

    priority = 1

    def get_name(self, auto_schema: AutoSchema, direction: str) -> str:
        """drf-spectacular adds "Request" to the name of a request's body."""
        name: str = super().get_name(auto_schema, direction)  # type: ignore[no-untyped-call]
        return name.removesuffix("Request" if direction == "request" else "Schema")

    def map_serializer(self, auto_schema: AutoSchema, direction: str) -> dict[str, Any]:
        if self.target is JobSchema:
            return _any_job(auto_schema)
        described: dict[str, Any] = self.target.model_json_schema(
            ref_template="#/components/schemas/{model}",
            schema_generator=_Generator,
            mode="serialization",
        )
        for name, nested in described.pop("$defs", {}).items():
            component = ResolvedComponent(name, ResolvedComponent.SCHEMA, nested, name)
            auto_schema.registry.register_on_missing(component)
        return described


class _Generator(GenerateJsonSchema):
    def normalize_name(self, name: str) -> str:
        return super().normalize_name(name).removesuffix("Schema")

    def model_schema(self, schema: ModelSchema) -> JsonSchemaValue:
        described = super().model_schema(schema)
        if issubclass(schema["cls"], Schema):
            # A client generator would name its class after the title, and not the component.
            del described["title"]
            for field in described["properties"].values():
                _simplify(field)
        for field in described.get("properties", {}).values():
            # A generated client would send it, or count on receiving the field.
            if "default" in field and field["default"] is None:
                del field["default"]
        return described


def _simplify(field: JsonSchemaValue) -> None:
    """Write null as a type."""
    field.pop("title", None)
    match field.get("anyOf"):
        case [{"type": kind} as value, {"type": "null"}]:
            del field["anyOf"]
            field |= value | {"type": [kind, "null"]}
            if "enum" in value:
                field["enum"] = [*value["enum"], None]


def _named_in(described: Any) -> set[str]:
    return set(re.findall(r"#/components/schemas/(\w+)", str(described)))


def defaults_into_words(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """A hook. Generators make a request's field required if it has a default, or always send it."""
    schemas = result["components"]["schemas"]
    routes = (route for methods in result["paths"].values() for route in methods.values())
    waiting, done = [route.get("requestBody", {}) for route in routes], set[str]()
    while waiting:
        body = waiting.pop()
        forms = [each["schema"] for each in body.get("content", {}).values()]
        for field in (f for each in [body, *forms] for f in each.get("properties", {}).values()):
            if (default := field.pop("default", None)) not in (None, "", [], {}):
                words = f"{field.get('description', '')} Default: {json.dumps(default)}."
                field["description"] = words.strip()
        found = _named_in(body) - done
        done |= found
        waiting += [schemas[name] for name in found]
    return result
