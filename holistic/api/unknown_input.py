"""A route takes only what its OpenAPI description declares, so the two can't differ."""

from dataclasses import dataclass
from typing import Any

from django.http import QueryDict
from drf_spectacular.plumbing import ComponentRegistry
from pydantic import BaseModel
from rest_framework.generics import GenericAPIView

from holistic.api.schemas import Schema
from holistic.errors import MOST_FAULTS, Invalid
from holistic.fault_messages import MOST_NAME_CHARS, no_such

SEND_A_FILE = "Send a file that is not empty, as multipart form data."


@dataclass(frozen=True)
class Declared:
    query: dict[str, Any]
    """Each parameter's JSON type."""
    form: list[str]
    takes_json: bool


_declared: dict[tuple[type, str], Declared] = {}


def refuse_unknown_input(view: "GenericAPIView[Any]") -> None:
    """The fields of a JSON body that the route does take are left to `ApiView.parse`."""
    request = view.request
    method = "GET" if request.method == "HEAD" else str(request.method)
    if (type(view), method) not in _declared:
        _declared[type(view), method] = _read_declaration(view, method)
    declared = _declared[type(view), method]
    faults = _query_faults(request.query_params, declared.query)
    data: Any = {} if method == "GET" else request.data
    if isinstance(data, QueryDict) or not declared.takes_json:
        fields = declared.form
        faults |= {name: no_such("field", name, fields) for name in data if name not in fields}
        if data and request.POST.get("file"):
            faults["file"] = SEND_A_FILE
    if faults:
        raise Invalid({name[:MOST_NAME_CHARS]: faults[name] for name in list(faults)[:MOST_FAULTS]})


def without_read_only(view: "GenericAPIView[Any]", body: Any, kind: type[BaseModel]) -> Any:
    """A PATCH may send back all that GET gave. Sent by itself, a read-only field is a mistake."""
    if view.request.method != "PATCH" or not hasattr(view, "get"):
        return body
    shown = getattr(_schema_of(view, "GET").get_response_serializers(), "model_fields", {})
    read_only = shown.keys() - kind.model_fields.keys() if shown.keys() <= body.keys() else ()
    return {name: value for name, value in body.items() if name not in read_only}


def _query_faults(given: QueryDict, known: dict[str, Any]) -> dict[str, str]:
    """django-filter would skip each of these without a word."""
    faults = {}
    for name, value in given.dict().items():
        if name not in known:
            faults[name] = no_such("parameter", name, known)
        elif known[name] != "array" and len(set(given.getlist(name))) > 1:
            faults[name] = "Give only one value."
        elif name == "user_id" and not str(value).strip():
            faults[name] = "This can't be empty."
        elif known[name] == "boolean" and str(value).lower() not in {"true", "false", "1", "0", ""}:
            faults[name] = "Give true or false."
    return faults


def _schema_of(view: "GenericAPIView[Any]", method: str) -> Any:
    # `extend_schema` leaves a handler's schema in its `kwargs`, where the generator looks too.
    declared = getattr(getattr(type(view), method.lower()), "kwargs", {}).get("schema")
    schema: Any = (declared or type(view.schema))()
    schema.view, schema.method = view, method
    return schema


def _read_declaration(view: "GenericAPIView[Any]", method: str) -> Declared:
    schema, registry = _schema_of(view, method), ComponentRegistry()
    schema.get_response_serializers = lambda: Schema  # The real ones are slow to describe.
    operation = schema.get_operation("/route", "/route", "", method, registry) or {}
    query = [each for each in operation.get("parameters", []) if each["in"] == "query"]
    bodies = operation.get("requestBody", {}).get("content", {})
    form = bodies.get("multipart/form-data", {}).get("schema", {})
    if "$ref" in form:
        form = registry.build({})["schemas"][form["$ref"].rpartition("/")[2]]
    return Declared(
        query={each["name"]: each["schema"].get("type") for each in query},
        form=list(form.get("properties", {})),
        takes_json="application/json" in bodies,
    )
