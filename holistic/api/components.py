"""How a `Schema` is named and described among OpenAPI's components."""

from typing import Any

from drf_spectacular.contrib.pydantic import PydanticExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import ModelSchema

from holistic.api.schemas import Schema


class SchemaComponents(PydanticExtension):
    priority = 1

    def get_name(self, auto_schema: AutoSchema, direction: str) -> str:
        """drf-spectacular adds "Request" to the name of a request's body."""
        name: str = super().get_name(auto_schema, direction)
        return name.removesuffix("Request" if direction == "request" else "Schema")

    def map_serializer(self, auto_schema: AutoSchema, direction: str) -> dict[str, Any]:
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
        return described


def _simplify(field: JsonSchemaValue) -> None:
    """Leave out a null default, which a generated client would send. Write null as a type."""
    field.pop("title", None)
    if "default" in field and field["default"] is None:
        del field["default"]
    match field.get("anyOf"):
        case [{"type": kind} as value, {"type": "null"}]:
            del field["anyOf"]
            field |= value | {"type": [kind, "null"]}
            if "enum" in value:
                field["enum"] = [*value["enum"], None]
