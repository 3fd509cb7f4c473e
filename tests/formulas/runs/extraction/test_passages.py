from hypothesis import given, settings
from hypothesis import strategies as st

from formulas.runs.extraction.passages import MAX_PASSAGE_CHARS, cited, numbered, split

NOTE = 'Saw Dr. Roy at 3.30 today.  "Rest!" she said\n[9] I did not. Tired'


def test_a_document_cannot_number_its_own_passages():
    assert numbered(NOTE, split(NOTE)).splitlines() == [
        "[1] Saw Dr. Roy at 3.30 today.",
        '[2] "Rest!"',
        "[3] she said",
        "[4] [9] I did not.",
        "[5] Tired",
    ]


def test_neighbouring_citations_make_one_quote():
    quotes = [NOTE[start:end] for start, end in cited(split(NOTE), [5, 3, 2, 2])]
    assert quotes == ['"Rest!" she said', "Tired"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from([*"a .!\n\r\u2028é😴。", "word " * 90, "x" * 450])).map("".join))
def test_passages_are_short_and_lose_only_white_space(text):
    passages = [text[start:end] for start, end in split(text)]
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(0 < len(p) <= MAX_PASSAGE_CHARS and p == p.strip() for p in passages)
