"""JSON Schemas plain enough for every provider."""

from typing import Any

from pydantic import BaseModel

# Lengths, patterns and formats are left to pydantic: Gemini refuses some, and llama.cpp drops
# the whole grammar over others.
_BOUNDS = {"minimum", "maximum", "minItems", "maxItems"}
_PORTABLE = {"type", "description", "enum", *_BOUNDS}
_MAX_DEPTH = 30


def plain_schema(kind: type[BaseModel], *, strict: bool = True) -> dict[str, Any]:
    """The type's schema with no references. A strict one requires every field, and no other."""
    root = kind.model_json_schema()

    def plain(node: dict[str, Any], depth: int) -> dict[str, Any]:
        if depth > _MAX_DEPTH:
            raise TypeError(f"{kind.__name__} is recursive, which a plain schema can't express.")
        if "$ref" in node:
            node = root["$defs"][node["$ref"].rpartition("/")[2]] | node
        result = {key: value for key, value in node.items() if key in _PORTABLE}
        if "const" in node:
            result["enum"] = [node["const"]]
        if options := node.get("anyOf") or node.get("oneOf"):
            result["anyOf"] = [plain(option, depth + 1) for option in options]
        if "items" in node:
            result["items"] = plain(node["items"], depth + 1)
        if node.get("type") == "object":
            if "properties" not in node:
                raise TypeError(f"{kind.__name__} has free-form keys; use a list of objects.")
            fields = node["properties"]
            result["properties"] = {name: plain(item, depth + 1) for name, item in fields.items()}
            result["required"] = list(fields) if strict else node.get("required", [])
            if strict:
                result["additionalProperties"] = False
        return result

    return plain(root, 0)


def narrow_schema(node: dict[str, Any]) -> dict[str, Any]:
    """A plain schema as Anthropic takes it: with no bounds, and with every object closed."""
    result = {key: value for key, value in node.items() if key not in _BOUNDS}
    if "anyOf" in node:
        result["anyOf"] = [narrow_schema(option) for option in node["anyOf"]]
    if "items" in node:
        result["items"] = narrow_schema(node["items"])
    if "properties" in node:
        fields = {name: narrow_schema(item) for name, item in node["properties"].items()}
        result |= {"properties": fields, "additionalProperties": False}
    return result


def prompt_schema(kind: type[BaseModel]) -> dict[str, Any]:
    """The schema to show in a prompt: shared parts stand once, and the lengths are kept."""

    def trimmed(node: Any, *, names: bool = False) -> Any:
        if isinstance(node, list):
            return [trimmed(item) for item in node]
        if not isinstance(node, dict):
            return node
        return {
            key: trimmed(value, names=not names and key in {"properties", "$defs"})
            for key, value in node.items()
            if names or key not in {"title", "default", "required", "additionalProperties"}
        }

    return dict(trimmed(kind.model_json_schema()))
