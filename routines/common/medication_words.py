"""Telling a medication by its title."""

import re

_MEDICATION = re.compile(
    r"\d ?(?:mg|mcg|µg|iu|units?|puffs?)\b"
    r"|\b(?:medications?|meds|medicines?(?! ball)|pills?|tablets|(?:take\b.{0,30}|my \w+ )\btablet"
    r"|capsules?|doses?(?! of)|inhalers?|injections?|anti(?:biotic|depressant|histamine)s?"
    r"|painkillers?|prescribed|(?:eye|ear) ?drops)\b"
)
DRUG = re.compile(
    r"\b(?:insulin|warfarin|aspirin|lithium|methotrexate|ibuprofen|paracetamol|acetaminophen"
    r"|sertraline|\w*thyroxine|\w{2,}(?:formin|statin|pril|sartan|olol|azepam|xetine|cillin|prazole"
    r"|dipine|opram|xaban|glutide|mycin|isone|isolone))\b"
)


def looks_like_medication(text: str) -> bool:
    """It knows common words and endings of names, in English, and not every drug."""
    return any(pattern.search(text.lower()) for pattern in (_MEDICATION, DRUG))
