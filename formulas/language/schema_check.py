"""Turns parsed JSON into a `Seed`, or says where it has the wrong shape."""

import math

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from formulas.language.findings import Finding, InvalidSeed
from formulas.language.limits import MAX_FINDINGS, MAX_SEED_CHARACTERS, MAX_SEED_DEPTH
from formulas.language.schema import Seed
from holistic.fault_messages import plain_message
from holistic.text.sanitize import UNSTORABLE

_BAD_OP = ("unknown_op", '"op" must be count, sum, expr, case or lookup.')
_REWORDED = {
    "missing": ("missing_key", "This key is required."),
    "extra_forbidden": ("unknown_key", "Unknown key. Start it with _ if it is a comment."),
    "model_type": ("wrong_shape", "This must be a JSON object."),
    "model_attributes_type": ("wrong_shape", "This must be a JSON object."),
    "union_tag_invalid": _BAD_OP,
    "union_tag_not_found": _BAD_OP,
}


def read_seed(data: object) -> Seed:
    _refuse_outsized(data)
    try:
        return Seed.model_validate(data)
    except ValidationError as error:
        raise InvalidSeed([_finding(each) for each in error.errors()[:MAX_FINDINGS]]) from None


def _refuse_outsized(data: object) -> None:
    size, pending = 0, [(data, 0)]
    while pending:
        value, depth = pending.pop()
        size += 1 + (len(value) if isinstance(value, str | list | dict) else 0)
        if size > MAX_SEED_CHARACTERS:
            raise _refusal("too_large", f"A seed may hold {MAX_SEED_CHARACTERS:,} characters.")
        if depth > MAX_SEED_DEPTH:
            raise _refusal("too_large", f"A seed may nest {MAX_SEED_DEPTH} levels deep.")
        if isinstance(value, dict):
            pending += [(part, depth + 1) for pair in value.items() for part in pair]
        elif isinstance(value, list):
            pending += [(part, depth + 1) for part in value]
        elif isinstance(value, str) and UNSTORABLE.search(value):
            raise _refusal("wrong_shape", "The seed holds a NUL or half of a surrogate pair.")
        elif isinstance(value, float) and not math.isfinite(value):
            raise _refusal("wrong_shape", "The seed holds a number that is not finite.")


def _refusal(code: str, message: str) -> InvalidSeed:
    return InvalidSeed([Finding("error", code, "seed", message)])


def _finding(error: ErrorDetails) -> Finding:
    place = list(error["loc"])
    if place[:1] == ["compute"]:
        del place[2:3]  # pydantic names the union's branch, which is no key of the seed.
    if error["type"].startswith("union_tag"):
        place.append("op")
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)
    message = plain_message(error)
    code = "too_large" if error["type"] == "too_long" else "wrong_shape"
    code, message = _REWORDED.get(error["type"], (code, message))
    return Finding("error", code, path.lstrip(".") or "seed", message)
