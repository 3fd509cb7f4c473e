"""The plain rules that a model writes, and the forms that limit it to what a sentence has."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import AliasChoices, ConfigDict, Field, WithJsonSchema, create_model

from formulas.compiling.prose.sentences import Sentence, cue, numbers
from holistic.text.lenient import Lenient

ANY, NONE = "1 or more", "none"
# Each slot's choices, or None where the model writes words of the sentence.
Form = dict[str, list[str] | None]


class Slots(Lenient):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    @property
    def filled(self) -> dict[str, str]:
        return {name: value for name, value in self if value and isinstance(value, str)}


class Condition(Slots):
    score: str = ""
    count: str = ""
    of: str = ""
    in_last: str = ""

    def __str__(self) -> str:
        if self.score:
            return f"the score is {self.score}"
        window = f" in the last {self.in_last}" * bool(self.in_last)
        return f'{self.count} of the documents{window} have "{self.of}"'


class Rule(Slots):
    do: str
    what: str = Field("", validation_alias=AliasChoices("what", "for"))
    points: str = ""
    age: str = ""
    weight: str = ""
    unless: str = ""
    verdict: str = ""
    when: list[Condition] = []
    needs: str = ""
    except_when: list[Condition] = []

    @property
    def parts(self) -> list[Slots]:
        return [self, *self.when, *self.except_when]

    @property
    def facts(self) -> list[str]:
        counted = (condition.of for condition in (*self.when, *self.except_when))
        return [fact for fact in (self.what, self.unless, *counted) if fact]

    def __str__(self) -> str:
        joint = " and " if self.needs == "all" else " or "
        said = _SAID.get(self.do, "{do}").format(
            **dict(self) | {"when": joint.join(map(str, self.when))}
        )
        spared = [f'it has "{self.unless}"'] * bool(self.unless) + [*map(str, self.except_when)]
        return f"{said}, unless {' or '.join(spared)}" if spared else said


_SAID = {
    "ignore": 'ignore a document that has "{what}"',
    "count only": 'count a document only if it has "{what}"',
    "ignore older than": "ignore a document that is older than {age}",
    "weigh older than": "weigh the points of a document older than {age} by {weight}",
    "weigh newer than": "weigh the points of a document from the last {age} by {weight}",
    "multiply": 'weigh the points of a document that has "{what}" by {weight}',
    "add": 'add {points} for each document that has "{what}"',
    "subtract": 'subtract {points} for each document that has "{what}"',
    "start at": "start the score at {points}",
    "cap at": "cap the score at {points}",
    "floor at": "keep the score from going below {points}",
    "verdict": "give {verdict} if {when}",
    "otherwise": "give {verdict} if no other verdict applies",
}


def rule_forms(sentence: Sentence) -> dict[str, Form]:
    """The rules that the sentence has the words for. A slot with no choices rules one out."""
    words, ages, weights = f"{sentence.heading}: {sentence.words}", sentence.ages, sentence.weights

    def has(*names: str) -> bool:
        return any(cue(name, words) for name in names)

    spare: Form = {"unless": None} if has("exception") else {}
    bare, every = (list(dict.fromkeys(numbers(text))) for text in (sentence.rest, sentence.words))
    points: Form = {"points": bare, "what": None, **spare}
    labels = list(sentence.labels) or None
    is_scoring = has("scoring", "adding", "subtracting", "costing")
    # "Ignore the last week" and "Only old notes count" leave out the newer documents.
    is_expiry = not has("ignoring") or has("only") if has("newer") else not has("only")
    is_expiry &= not (labels or sentence.may_judge) and not (is_scoring and bare)
    is_default = has("defaulting") and not every and not re.search(r"\b(if|when)\b", words)
    forms: list[tuple[str, object, Form]] = [
        ("ignore", has("ignoring"), {"what": None, **spare}),
        ("count only", has("only"), {"what": None, **spare}),
        ("ignore older than", is_expiry and len(ages) > len(weights), {"age": ages, **spare}),
        (
            "weigh older than",
            has("older") or not has("newer"),
            {"age": ages, "weight": weights, **spare},
        ),
        ("weigh newer than", has("newer"), {"age": ages, "weight": weights}),
        ("multiply", not ages, {"what": None, "weight": weights}),
        ("add", has("adding") or (is_scoring and not has("subtracting")), points),
        ("subtract", has("subtracting", "costing"), points),
        ("start at", has("start"), {"points": every}),
        ("cap at", has("cap"), {"points": every}),
        ("floor at", has("floor"), {"points": every}),
        ("verdict", (labels or sentence.may_judge) and not is_default, {"verdict": labels}),
        ("otherwise", has("otherwise"), {"verdict": labels}),
    ]
    cued = {do: form for do, is_cued, form in forms if is_cued and [] not in form.values()}
    if labels and not re.search(r"\b(add|worth|subtract|deduct|ignor|exclu|disregard)", words):
        cued = {do: form for do, form in cued.items() if "verdict" in form}
    return {} if sentence.is_background else cued


def condition_forms(sentence: Sentence, *, is_scored: bool) -> list[Form]:
    signs = ["{} or more"]
    if cue("comparing", sentence.rest):
        signs += ["more than {}", "{} or fewer", "fewer than {}", "exactly {}"]
    spans = sentence.ranges + [sign.format(n) for n in numbers(sentence.rest) for sign in signs]
    counts = [span for span in spans if "point" not in span]
    # A condition with no number of its own needs a place in the sentence.
    counts += [ANY] * (len(sentence.ranges + numbers(sentence.rest)) < sentence.room or not counts)
    counts += [NONE] * bool(cue("negation", sentence.rest))
    is_recent = sentence.ages and not cue("older", sentence.words)
    window: Form = {"in_last": [*sentence.ages, ""]} if is_recent else {}
    count: Form = {"count": list(dict.fromkeys(counts)), "of": None, **window}
    return [{"score": list(dict.fromkeys(spans))}, count] if is_scored and spans else [count]


def joints(sentence: Sentence) -> dict[str, str]:
    """How the sentence can be joining conditions, each with the word that says so."""
    later = re.split(r"§|\d", sentence.rest, maxsplit=1)[-1]
    both = cue("both", sentence.rest) or cue("together", later)
    return {
        way: word for way, word in (("any", cue("either", sentence.rest)), ("all", both)) if word
    }


def reply_type(
    sentences: Sequence[Sentence], *, is_scored: bool, thinks: bool = False
) -> type[Lenient]:
    """A reply with a list of rules for each of these sentences, as the field `s` and its number."""
    fields: dict[str, Any] = {"thought": (str, "")} if thinks else {}
    for sentence in sentences:
        rules = Annotated[list[Rule], WithJsonSchema(_schema(sentence, is_scored))]
        fields[f"s{sentence.number}"] = (rules, Field(default=[], alias=sentence.key))
    return create_model("Rules", __base__=Lenient, **fields)


def _schema(sentence: Sentence, is_scored: bool) -> dict[str, Any]:
    """Left to itself, a small model stops at the first of three rules, or repeats one for ever."""
    forms, most = rule_forms(sentence), sentence.room
    each = min(max(sentence.amounts, 1), most)
    is_one_way = len(joints(sentence)) == len(sentence.labels) == 1
    conditions = [_object(form) for form in condition_forms(sentence, is_scored=is_scored)]
    more = {"when": _list(conditions, each if is_one_way else 1, most)}
    more["needs"] = _slot(list(joints(sentence)) or ["any", "all"])
    if cue("exception", sentence.words):
        more |= {"when": _list(conditions, 1, most), "except_when": _list(conditions, 0, most)}
    rules = [_object({"do": [do], **f}, more if do == "verdict" else {}) for do, f in forms.items()]
    least = each if forms.keys() <= {"add", "subtract", "ignore"} else 1
    return _list(
        rules, least * bool(sentence.rule_word and not cue("beyond", sentence.words)), most
    )


def _slot(choices: list[str] | None) -> dict[str, Any]:
    return {"type": "string", "enum": choices} if choices else {"type": "string"}


def _object(form: Form, more: Mapping[str, Any] = {}) -> dict[str, Any]:
    # Asked for `what` beside `points`, a small model answers "2 points".
    slots = {"for" if k == "what" and "points" in form else k: _slot(v) for k, v in form.items()}
    return {"type": "object", "properties": {**slots, **more}}


def _list(kinds: list[dict[str, Any]], least: int, most: int) -> dict[str, Any]:
    return {"type": "array", "items": {"anyOf": kinds}, "minItems": least, "maxItems": most}
