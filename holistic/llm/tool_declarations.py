"""A tool's signature, in the form that each of its readers wants."""

from collections.abc import Iterable
from copy import deepcopy
from functools import cache
from typing import Any

from holistic.llm.schemas import plain_schema
from holistic.llm.tools import Tool
from holistic.llm.transcript import ToolDeclaration

Schema = dict[str, Any]
NULL = {"type": "null"}


@cache
def declaration(tool: Tool) -> ToolDeclaration:
    """What chat sends, since every provider takes it: no nulls, and no strict mode."""
    parameters = _without_nulls(plain_schema(tool.arguments, strict=False))
    return {"name": tool.name, "description": tool.description, "parameters": parameters}


def openai_declaration(tool: Tool) -> Schema:
    """Strict, so an optional argument is required and nullable."""
    plain = deepcopy(declaration(tool))
    return {"type": "function", **plain, "parameters": _strict(plain["parameters"]), "strict": True}


def gemini_declaration(tool: Tool) -> Schema:
    plain = deepcopy(declaration(tool))
    # Gemini refuses an object with no properties.
    if not plain["parameters"]["properties"]:
        return {"name": tool.name, "description": tool.description}
    return {**plain, "parameters": _text_enums_only(plain["parameters"])}


PROVIDERS = {"openai": openai_declaration, "gemini": gemini_declaration}


def markdown_table(tools: Iterable[Tool]) -> str:
    rows = ["| Tool | Arguments | What the model is told |", "|---|---|---|"]
    for tool in tools:
        schema = declaration(tool)["parameters"]
        arguments = [
            f"`{name}{'*' if name in schema['required'] else ''}`"
            + (f" ({', '.join(map(str, argument['enum']))})" if "enum" in argument else "")
            for name, argument in schema["properties"].items()
        ]
        cells = [f"`{tool.name}`", ", ".join(arguments), tool.description.replace("|", r"\|")]
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


def in_words(schema: Schema) -> str:
    """An object's fields, a line each, in a third of the tokens that its JSON Schema takes."""
    return "\n".join(f"- {line}" for line in _fields_in_words(schema))


def _fields_in_words(schema: Schema) -> list[str]:
    return [
        f"{name}{'' if name in schema['required'] else '?'}: {_kind_in_words(node)}"
        + (f" ({node['description'].rstrip('.')})" if "description" in node else "")
        for name, node in schema["properties"].items()
    ]


def _kind_in_words(node: Schema) -> str:
    if "anyOf" in node:
        return " or ".join(map(_kind_in_words, node["anyOf"]))
    if "enum" in node:
        return "|".join(map(str, node["enum"]))
    if "properties" in node:
        return f"{{{', '.join(_fields_in_words(node))}}}"
    return f"[{_kind_in_words(node['items'])}]" if "items" in node else str(node["type"])


def without_nulls(schema: Schema, *, outermost: bool = True) -> Schema:
    """A copy in which what may be null is optional instead."""
    copy = deepcopy(schema)
    for node in [copy] if outermost else _parts(copy):
        _without_nulls(node)
    return copy


def _without_nulls(node: Schema) -> Schema:
    if options := [option for option in node.pop("anyOf", []) if option != NULL]:
        node |= options[0] | node if len(options) == 1 else {"anyOf": options}
    if fields := node.get("properties"):
        nullable = {name for name, each in fields.items() if NULL in each.get("anyOf", [])}
        node["required"] = [name for name in node["required"] if name not in nullable]
    for part in _parts(node):
        _without_nulls(part)
    return node


def _strict(node: Schema) -> Schema:
    for part in _parts(node):
        _strict(part)
    if "properties" in node:
        properties = node["properties"]
        for name in properties.keys() - set(node["required"]):
            properties[name] = {"anyOf": [properties[name], NULL]}
        node |= {"required": list(properties), "additionalProperties": False}
    return node


def _text_enums_only(node: Schema) -> Schema:
    for part in _parts(node):
        _text_enums_only(part)
    if node.get("type") != "string":
        node.pop("enum", None)
    return node


def _parts(node: Schema) -> list[Schema]:
    items = [node["items"]] if "items" in node else []
    return [*node.get("properties", {}).values(), *node.get("anyOf", []), *items]
