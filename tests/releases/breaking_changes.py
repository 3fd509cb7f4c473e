"""What would break a program written against an earlier OpenAPI schema."""

UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")
LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems")


def breaking_changes(old, new):
    comparison = Comparison(old, new)
    for path, operations in old["paths"].items():
        for method, before in operations.items():
            place = f"{method.upper()} {path}"
            if after := new["paths"].get(path, {}).get(method):
                yield from comparison.operation(place, before, after)
            else:
                yield f"{place}: removed"


class Comparison:
    def __init__(self, old, new):
        self.old, self.new = old, new

    def operation(self, place, before, after):
        yield from self.schema(place, parameters(before), parameters(after), sent=True)
        old_body, new_body = before.get("requestBody", {}), after.get("requestBody", {})
        if new_body.get("required") and not old_body.get("required"):
            yield f"{place}: now needs a body"
        yield from self.content(f"{place} body", old_body, new_body, sent=True)
        for status, response in before["responses"].items():
            if status in after["responses"]:
                now = after["responses"][status]
                yield from self.content(f"{place} {status}", response, now, sent=False)
            else:
                yield f"{place} {status}: removed"

    def content(self, place, before, after, *, sent):
        for kind, media in before.get("content", {}).items():
            if now := after.get("content", {}).get(kind):
                yield from self.schema(place, media["schema"], now["schema"], sent=sent)
            else:
                yield f"{place}: {kind} removed"

    def schema(self, place, before, after, *, sent, within=()):
        """What callers send may only widen, and what they receive may only narrow."""
        if before.get("$ref") in within:
            return
        within = (*within, *filter(None, [before.get("$ref")]))
        olds, news = list(options(self.old, before)), list(options(self.new, after))
        for narrow in olds if sent else news:
            faults = [
                list(self.option(place, *pair, sent=sent, within=within))
                for wide in (news if sent else olds)
                if holds(wide, narrow)
                for pair in [(narrow, wide) if sent else (wide, narrow)]
            ]
            yield from min(faults, key=len, default=[f"{place}: changed type"])

    def option(self, place, before, after, *, sent, within):
        if sent:
            yield from (f"{place}: tighter {name}" for name in tightened(before, after))
        was, now = set(before.get("required", [])), set(after.get("required", []))
        fields = after.get("properties", {})
        for name in sorted(now - was if sent else (was - now) & fields.keys()):
            yield f"{place}.{name}: now {'required' if sent else 'optional'}"
        for name, field in before.get("properties", {}).items():
            if name in fields:
                yield from self.schema(
                    f"{place}.{name}", field, fields[name], sent=sent, within=within
                )
            else:
                yield f"{place}.{name}: removed"
        if "items" in before:
            items = before["items"], after.get("items", {})
            yield from self.schema(f"{place}[]", *items, sent=sent, within=within)


def parameters(operation):
    given = operation.get("parameters", [])
    return {
        "properties": {parameter["name"]: parameter["schema"] for parameter in given},
        "required": [parameter["name"] for parameter in given if parameter.get("required")],
    }


def options(document, schema):
    """A schema as alternatives that each have one type and no reference."""
    if "$ref" in schema:
        yield from options(
            document, document["components"]["schemas"][schema["$ref"].split("/")[-1]]
        )
    elif parts := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        for part in parts:
            yield from options(document, part)
    elif isinstance(schema.get("type"), list):
        yield from ({**schema, "type": kind} for kind in schema["type"])
    else:
        yield schema


def holds(wide, narrow):
    kinds = wide.get("type"), narrow.get("type")
    return kinds[0] in {None, kinds[1]} or kinds == ("number", "integer")


def tightened(before, after):
    for name in UPPER_BOUNDS:
        if after.get(name, float("inf")) < before.get(name, float("inf")):
            yield name
    for name in LOWER_BOUNDS:
        if after.get(name, -float("inf")) > before.get(name, -float("inf")):
            yield name
    if "enum" in after and not set(before.get("enum", [object()])) <= set(after["enum"]):
        yield "enum"
    if after.get("pattern") not in {None, before.get("pattern")}:
        yield "pattern"
