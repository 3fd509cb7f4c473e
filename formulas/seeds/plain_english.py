"""Steps in plain words. They are worded from the trees that are evaluated, so they can't drift."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from formulas.language import Formula
from formulas.language.findings import Fault
from formulas.language.steps import Computation, StepCompiler
from formulas.language.tree import Apply, Constant, Name, Node, Type, names_in
from formulas.language.tree_to_function import to_function
from formulas.language.values import AGE_YEARS, CONTEXT, REVIEW_DATE, plain

# How tightly a phrase holds together. A looser one inside a tighter one gets brackets.
CHOICE, LOGIC, TEST, SUM, PRODUCT, POWER, ATOM = range(7)

# An operation's words, its own tightness, and the tightness that each argument needs.
_FORMS = {
    "+": ("{} + {}", SUM, (SUM, SUM)),
    "-": ("{} \N{MINUS SIGN} {}", SUM, (SUM, PRODUCT)),
    "*": ("{} \N{MULTIPLICATION SIGN} {}", PRODUCT, (PRODUCT, POWER)),
    "/": ("{} ÷ {}", PRODUCT, (PRODUCT, POWER)),
    "//": ("{} ÷ {}, rounded down", CHOICE, (PRODUCT, POWER)),
    "%": ("the remainder of {} ÷ {}", CHOICE, (PRODUCT, POWER)),
    "**": ("{} to the power of {}", POWER, (ATOM, ATOM)),
    "negate": ("\N{MINUS SIGN}{}", PRODUCT, (ATOM,)),
    "abs": ("{} without its sign", CHOICE, (ATOM,)),
    "len": ("the length of {}", ATOM, (ATOM,)),
    "=": ("{} is {}", TEST, (SUM, SUM)),
    "!=": ("{} is not {}", TEST, (SUM, SUM)),
    "<": ("{} is below {}", TEST, (SUM, SUM)),
    "<=": ("{} is at most {}", TEST, (SUM, SUM)),
    ">": ("{} is above {}", TEST, (SUM, SUM)),
    ">=": ("{} is at least {}", TEST, (SUM, SUM)),
    "contains": ("{} contains {}", TEST, (SUM, SUM)),
    "lacks": ("{} does not contain {}", TEST, (SUM, SUM)),
    "missing": ("{} is empty", TEST, (SUM,)),
    "not": ("not {}", TEST, (ATOM,)),
    "flag as number": ("1 if {}, otherwise 0", CHOICE, (LOGIC,)),
}
_OF_SEVERAL = {"min": "the least of", "max": "the greatest of", "coalesce": "the first known of"}
_AGES = {
    ">": "older than {}",
    ">=": "at least {} old",
    "<": "less than {} old",
    "<=": "at most {} old",
    "=": "exactly {} old",
    "!=": "not exactly {} old",
}
_MIRRORED = str.maketrans("<>", "><")
# How many of each make a year. People write a number of days as n / 365 or as n / 365.25.
_UNITS = (("year", 1), ("month", 12), ("day", 365), ("day", 365.25), ("week", 52))
_BUILT_IN = {AGE_YEARS: "age in years", REVIEW_DATE: "date"}


@dataclass(frozen=True)
class StepDescription:
    """A sentence and, for a choice or a weighting, its branches in order."""

    lead: str
    branches: Sequence[str] = ()


def name_in_words(name: str) -> str:
    if name.startswith(CONTEXT):
        return f"the subject's {name_in_words(name.removeprefix(CONTEXT))}"
    words = _BUILT_IN.get(name, name.lower().replace("_", " "))
    return f"number of {words[2:]}" if words.startswith("n ") else words


def value_in_words(value: Any) -> str:
    value = plain(value)
    if value is None:
        return "empty"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and (short := float(f"{value:.6g}")) != value:
        return f"about {short}"
    return str(value)


def counted(number: Any, unit: str) -> str:
    return f"{value_in_words(number)} {unit}{'' if number == 1 else 's'}"


def node_in_words(node: Node) -> str:
    return _Describer({}).say(node)


def describe_steps(
    formula: Formula, values: Mapping[str, Any] | None = None
) -> dict[str, StepDescription]:
    """What each step does, by its name. A name in `values` is followed by its value."""
    describer = _Describer(values or {})
    return {step.name: _describe(step, describer) for step in StepCompiler(formula.seed).steps}


def _describe(step: Computation, describer: "_Describer") -> StepDescription:
    tree, where = step.tree, ""
    match tree:
        case Apply("case", [test, term, Constant(0)]) if step.per_row:
            tree, where = term, f" where {describer.say(test)}"
    if step.op == "count":
        return StepDescription(f"The number of relevant documents{where}.")
    each = f"For each relevant document{where}, add"
    if isinstance(tree, Apply) and tree.op == "case":
        lead = f"{each} the first" if step.per_row else "The first"
        return StepDescription(f"{lead} of these that applies:", describer.branches(tree.args))
    match tree:
        case Apply("*", [Apply("case"), _] | [_, Apply("case")]) if step.per_row:
            factors = [describer.say(factor) for factor in tree.args]
            return StepDescription(f"{each} these two, multiplied together:", factors)
    return StepDescription(
        f"{each} {describer.say(tree)}." if step.per_row else f"{describer.say(tree)}."
    )


@dataclass(frozen=True)
class _Describer:
    values: Mapping[str, Any]

    def say(self, node: Node, needs: int = CHOICE) -> str:
        words, tightness = self._phrase(node)
        return words if tightness >= needs else f"({words})"

    def branches(self, args: Sequence[Node]) -> list[str]:
        pairs = zip(args[:-1:2], args[1::2], strict=True)
        tested = [f"{self.say(then, LOGIC)} if {self.say(test, LOGIC)}" for test, then in pairs]
        return [*tested, f"otherwise {self.say(args[-1], LOGIC)}"]

    def _phrase(self, node: Node) -> tuple[str, int]:
        if isinstance(node, Constant):
            words = value_in_words(node.value)
            return f"“{words}”" if node.type is Type.TEXT else words, ATOM
        if isinstance(node, Name):
            known = (
                f" ({value_in_words(self.values[node.name])})" if node.name in self.values else ""
            )
            return name_in_words(node.name) + known, ATOM
        if age := _age_test(node):
            return age, TEST
        if node.op in _FORMS:
            form, tightness, needs = _FORMS[node.op]
            return form.format(*map(self.say, node.args, needs)), tightness
        match node.op, node.args:
            case "case", args:
                return "; ".join(self.branches(args)), CHOICE
            case "gap", _:
                return "no rule applies, which is an error", ATOM
            case "round", [number, *digits]:
                places = "".join(f" to {self.say(each, ATOM)} decimal places" for each in digits)
                return f"{self.say(number, ATOM)} rounded{places}", CHOICE
            case op, args if op in _OF_SEVERAL:
                listed = _listed([self.say(arg, SUM) for arg in args], "and")
                return f"{_OF_SEVERAL[op]} {listed}", CHOICE
            case (("and" | "or") as op, [_, _, *_] as args):
                joined = f" {op} ".join(self.say(arg, TEST) for arg in args)
                among = self._among(args) if op == "or" else ""
                return (among, TEST) if among else (joined, LOGIC)
        # What is left has one argument and adds nothing: a conversion, or a list of one test.
        return self._phrase(node.args[0])

    def _among(self, tests: Sequence[Node]) -> str:
        """Tests of one name against constants, said once."""
        subjects, options = set(), []
        for test in tests:
            match test:
                case Apply("=", [subject, Constant() as option]):
                    subjects.add(self.say(subject, SUM))
                    options.append(self.say(option))
                case _:
                    return ""
        return f"{subjects.pop()} is {_listed(options, 'or')}" if len(subjects) == 1 else ""


def _age_test(test: Apply) -> str:
    """A comparison of a document's age with a fixed time, in the unit that makes it whole."""
    match test.op, test.args:
        case ("not", [Apply() as inner]) | (
            "case",
            [Apply() as inner, Constant(False), Constant(True)],
        ):
            words = _age_test(inner)
            return "" if " not " in words else words.replace(" is ", " is not ")
    if test.op not in _AGES:
        return ""
    for op, (age, limit) in ((test.op, test.args), (test.op.translate(_MIRRORED), test.args[::-1])):
        scale = 0
        match age:
            case Name(name) if name == AGE_YEARS:
                scale = 1
            case Apply("*", [Name(name), Constant(n)] | [Constant(n), Name(name)]):
                scale = n if name == AGE_YEARS and n else 0
        if scale > 0 and not names_in(limit):
            with suppress(Fault, TypeError):
                span = _span(Fraction(to_function(limit)({})) / scale)
                return f"the document is {_AGES[op].format(span)}"
    return ""


def _span(years: Fraction) -> str:
    for unit, in_year in _UNITS:
        if abs(years - (whole := round(years * in_year)) / in_year) < 1e-7:
            return counted(whole, unit)
    return counted(years, "year") if years > 1 else f"about {counted(round(years * 365), 'day')}"


def _listed(items: Sequence[str], joint: str) -> str:
    return f"{', '.join(items[:-1])} {joint} {items[-1]}"
