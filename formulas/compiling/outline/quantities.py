"""How an agenda words a score or a number of documents."""

import re
from fractions import Fraction

from formulas.compiling.outline.number_ranges import NumberRange, take_range
from formulas.compiling.outline.words import SIGNED, number, with_digits

# Words for a number of rows: how each is read, and whether another reading would be as fair.
_QUANTITIES = {
    r"multiple|a couple of|a pair of": (2, False),
    r"several|a few|many|numerous": (3, True),
    r"repeated|recurring": (2, True),
}
SCORE = re.compile(
    r"(?:(?:(?!(?:and|or|no) )[a-z'-]+ ){0,5}(?:scores?|total|points|sum)\b)"
    r"(?: (?:is|are|of|falls|stays|comes to|drops|goes|does))*:? ?",
    re.I,
)
_SANDWICH = re.compile(
    rf"^({SIGNED}) ?<(=?) ?[a-z ]*(?:score|total|points) ?(<=? ?{SIGNED})$", re.I
)
PREAMBLE = re.compile(
    r"^(?:there (?:is|are|was|were|ha(?:s|ve) been)|(?:it|they|the \w+) (?:has|have|had|gets?)) ",
    re.I,
)
_NUMBER_LAST = re.compile(r"(?:the )?(?:number|count) of (.+)|(?:an? )?(.+) times", re.I)
_NOT_ROWS = re.compile(r" ?(%|(second|minute|hour|day|week|month|year|star)s?\b)", re.I)


def score_span(text: str) -> NumberRange | None:
    """The range in "Total score is 8 or higher", "4-7 points" or ">= 8", and nothing else."""
    text = re.sub(r"\bminus (?=\d)|\bnegative (?=\d)", "-", with_digits(text).rstrip(" .;,"))
    text = re.sub(r"(?<=[\d+]) (?:points?|pts)\b|,? inclusive$", "", PREAMBLE.sub("", text))
    text = _SANDWICH.sub(r">\2 \1 and \3", text)
    subject = SCORE.match(text)
    text = text[subject.end() :] if subject else text
    text = re.sub(r"(?<= and )(?:the |total )*score ", "", text, flags=re.I)
    if re.fullmatch(SIGNED, text):
        return NumberRange(number(text), number(text))
    found = take_range(text)
    if found and re.fullmatch(
        r"(?: (?:after|with|once) [a-z ]*weight[a-z ]*| in total)?", found[1]
    ):
        return found[0]
    return None


def opens_with_quantity(text: str) -> bool:
    return take_quantity(PREAMBLE.sub("", with_digits(text))) is not None


def counts_rows(text: str) -> bool:
    """As in "2 or more reviews give a score of 1", which is about each document's own score."""
    found = take_quantity(PREAMBLE.sub("", with_digits(text)))
    return bool(found and re.match(r"(?!score|point|total)[a-z]", found[1], re.I))


def take_quantity(text: str) -> tuple[NumberRange, str, bool] | None:
    if (found := take_range(text)) and not _NOT_ROWS.match(found[1]):
        return found[0], found[1].strip(), False
    if (figure := re.match(r"(\d{1,9}) (?:of )?", text)) and not _NOT_ROWS.match(
        text[figure.end() :]
    ):
        n = Fraction(figure[1])
        return NumberRange(n, None if n else n), text[figure.end() :], False
    if none := re.match(r"no |none of ", text, re.I):
        return NumberRange(high=Fraction(0)), text[none.end() :], False
    if one := re.match(r"(?:any|a single|an?) (?!few|couple|pair|pattern)", text, re.I):
        return NumberRange(Fraction(1)), text[one.end() :], False
    for words, (least, is_vague) in _QUANTITIES.items():
        if word := re.match(rf"(?:{words}) ", text, re.I):
            return NumberRange(Fraction(least)), text[word.end() :], is_vague
    return None


def number_first(phrase: str) -> str:
    """Turns "X at least twice" and "the number of X is 2 or more" into "2 or more X"."""
    said = re.sub(r"\bonce$", "1 times", re.sub(r"\btwice$", "2 times", phrase))
    found = _NUMBER_LAST.fullmatch(said)
    if not found or re.match(r"\d|at least", said, re.I):
        return phrase
    words = (found[1] or found[2]).split()
    for place in range(max(1, len(words) - 6), len(words)):
        amount, what = " ".join(words[place:]), " ".join(words[:place]).removesuffix(" is")
        if re.search(r"\d", amount) and (read := take_quantity(f"{amount} x")) and read[1] == "x":
            return f"{amount} {what}"
    return phrase
