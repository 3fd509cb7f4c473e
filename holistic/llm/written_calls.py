"""Tool calls that a model wrote into its text, in the notations that chat templates teach."""

import ast
import json
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

from holistic.llm.transcript import ToolCall
from holistic.text.sentences import sentence_ends

MOST_TRIES = 100
_TAG = r"tool_calls?|function_calls?|tool_use|tool_code"
# A block that is never closed runs to the end of the text.
_MARKED = re.compile(
    rf"<(?P<tag>{_TAG})>(?P<inside>.*?)(?:</(?P=tag)>|(?=<(?P=tag)>)|\Z)"
    rf"|```(?:{_TAG})\b(?P<fenced>.*?)(?:```|\Z)"
    r"|(?P<bare><function=.*?(?:</function>|\Z))"
    r"|(?:<\|tool_call(?:_start)?\|>|<\|python_tag\|>|\[TOOL_CALLS\]|<.tool.calls.begin.>)"
    r"(?P<rest>.*?)(?:<\|tool_call_end\|>|<.tool.calls.end.>|(?=\[TOOL_CALLS\])|\Z)",
    re.DOTALL,
)
_LEFT_OVER = re.compile(
    rf"<(tool_response|tool_result)>.*?(?:</\1>|\Z)|</(?:{_TAG})>|```\w*\s*```", re.DOTALL
)
_NAME_THEN_JSON = re.compile(r"(\w{1,64})(?:>|\[ARGS\]|<.tool.sep.>)?\s*(?:```json\s*)?(?=\{)")
_NAMED_TAG = re.compile(
    r'<(?:function=|invoke name=")(\w+)"?>(.*?)(?:</(?:function|invoke)>|\Z)', re.S
)
_PARAMETER = re.compile(r'<parameter(?:=| name=")(\w+)"?>(.*?)</parameter>', re.DOTALL)
_JSON_OPENS = re.compile(r'(?:\[\s*)?\{\s*"')
_LIKE_A_CALL = re.compile(r"""(?:\[\s*)?\{\s*["'](?:name|tool|function)["']\s*:\s*["'](\w+)""")
_PYTHON_LINE = re.compile(r"^[ \t]*\[?(?:print\()?(?:\w+\.)?(\w+)\(.*\)\]?[ \t]*$", re.MULTILINE)
_ARGUMENTS = ("arguments", "parameters", "args", "input")
_DECODER = json.JSONDecoder(strict=False)


class Written(NamedTuple):
    text: str
    """What is left for a person to read."""
    calls: list[ToolCall]
    """They have no id, since the provider knows nothing of them."""
    is_broken: bool
    """Whether something that was meant as a call could not be read."""


def split_calls(text: str, names: Collection[str]) -> Written:
    """`names` are the tools that exist, which tell a call with no marker from other JSON."""
    calls: list[ToolCall] = []
    is_broken = False

    def take_marked(found: re.Match[str]) -> str:
        nonlocal is_broken
        inside = found["inside"] or found["fenced"] or found["bare"] or found["rest"] or ""
        read = _from_json(inside, names)[1] or _from_tags(inside) or _from_python(inside)
        calls.extend(read)
        is_broken |= not read
        return ""

    def take_line(found: re.Match[str]) -> str:
        read = _from_python(found[0]) if found[1] in names else []
        calls.extend(read)
        return "" if read else found[0]

    rest, bare = _from_json(_MARKED.sub(take_marked, text), names)
    calls.extend(bare)
    rest = _PYTHON_LINE.sub(take_line, rest)
    if cut := next((each for each in _LIKE_A_CALL.finditer(rest) if each[1] in names), None):
        rest, is_broken = re.sub(r"```\w*\s*\Z", "", rest[: cut.start()]), True
    return Written(_LEFT_OVER.sub("", rest).strip(), calls, is_broken)


def without_names(text: str, names: Collection[str]) -> str:
    """Drop each sentence that names a tool, which a member can neither know nor use."""
    jargon = {name for name in names if "_" in name}
    parts = (text[start:end] for start, end in pairwise([0, *sentence_ends(text), len(text)]))
    return "".join(each for each in parts if jargon.isdisjoint(re.findall(r"\w+", each))).strip()


def _from_json(text: str, names: Collection[str]) -> tuple[str, list[ToolCall]]:
    """The text without the calls in it, and those calls."""
    calls: list[ToolCall] = []
    position = 0
    for _ in range(MOST_TRIES):
        if not (opening := _JSON_OPENS.search(text, position)):
            break
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            position = opening.end()
            continue
        if found := _calls_in(value, names):
            calls += found
            text, position = text[: opening.start()] + text[position:], opening.start()
    return text, calls


def _calls_in(value: Any, names: Collection[str]) -> list[ToolCall]:
    match value:
        case list(items) | {"tool_calls": list(items)}:
            return [call for item in items for call in _calls_in(item, names)]
        case (
            {"function": dict(inner)} | {"tool_call": dict(inner)} | {"function_call": dict(inner)}
        ):
            return _calls_in(inner, names)
        case {"name": str(name)} | {"tool": str(name)} | {"function": str(name)}:
            if name in names or "arguments" in value:
                return [_call(name, next((value[k] for k in _ARGUMENTS if k in value), {}))]
    return []


def _from_tags(text: str) -> list[ToolCall]:
    if "<parameter" in text:
        return [
            _call(name, {key: value.strip() for key, value in _PARAMETER.findall(inside)})
            for name, inside in _NAMED_TAG.findall(text)
        ]
    calls, position = [], 0
    with suppress(ValueError, RecursionError):
        while named := _NAME_THEN_JSON.search(text, position):
            arguments, position = _DECODER.raw_decode(text, named.end())
            calls.append(_call(named[1], arguments))
    return calls


def _from_python(text: str) -> list[ToolCall]:
    """`name(key="value")`. It is only parsed, and every value must be a literal."""
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return [
            _call(name, {each.arg: ast.literal_eval(each.value) for each in node.keywords})
            for node in ast.walk(ast.parse(text.strip()))
            if isinstance(node, ast.Call)
            if (name := ast.unparse(node.func).rpartition(".")[2]) != "print"
        ]
    return []


def _call(name: str, arguments: Any) -> ToolCall:
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return ToolCall(id="", name=name, arguments=text)
