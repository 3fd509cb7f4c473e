"""Taking a model's thinking out of its reply."""

import re

from holistic.text.find_json import blank_out_json, only_json_object

_NAME = r"(?:seed:)?(?:think|thinking|thoughts?|reasoning)"
# Besides the usual tags, those of Mistral, Kimi, Gemma and gpt-oss. One in backticks is a mention.
_MARK = re.compile(
    rf"(?<!`)(?:(?P<opens><{_NAME}>|\[THINK\]|◁think▷|<\|channel>thought|<\|channel\|>analysis)"
    rf"|</{_NAME}>|\[/THINK\]|◁/think▷|<channel\|>|<\|channel\|>final<\|message\|>)"
    r"|(?<=`)</think>(?!`)",
    re.IGNORECASE,
)
_WRAPPED = re.compile(r"\s*<(response|answer)>(.*)</\1>\s*", re.DOTALL)
_BARE_JSON = re.compile(r"\s*(?:```\w*\s*)?[{\[].*[}\]]\s*(?:```\s*)?", re.DOTALL)


def without_thinking(text: str) -> str:
    """What is left for the reader. A tag inside a JSON string is that string's own text."""
    if _MARK.search(text):
        text = _outside_marks(text).strip()
    return wrapped[2] if (wrapped := _WRAPPED.fullmatch(text)) else text


def begins_unmarked(text: str) -> bool:
    """Whether it begins with thinking whose opening tag was in the prompt."""
    first = _MARK.search(text)
    return first is not None and not first["opens"]


def _outside_marks(text: str) -> str:
    kept: list[str] = []
    position, is_thinking = 0, False
    marks = list(_MARK.finditer(blank_out_json(text)))
    for mark in marks:
        if not is_thinking:
            kept.append(text[position : mark.start()])
            if not mark["opens"]:
                if mark is marks[-1] and (
                    answer := _json_before("".join(kept), text[mark.end() :])
                ):
                    return answer
                # Some servers put the opening tag in the prompt, so all of this was thinking.
                kept = []
        position, is_thinking = mark.end(), bool(mark["opens"])
    return "".join(kept) + ("" if is_thinking else text[position:])


def _json_before(before: str, after: str) -> str:
    """The answer, when the closing tag is a stray one that follows it."""
    is_stray = not after.strip() or ("{" not in after and _BARE_JSON.fullmatch(before))
    return only_json_object(before) if is_stray else ""
