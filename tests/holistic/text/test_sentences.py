from itertools import pairwise

import pytest

from holistic.text.sentences import sentence_ends


@pytest.mark.parametrize(
    ("text", "initials", "expected"),
    [
        ('Dr. Roy, e.g. at 3.30. "Rest!" ok', True, ["Dr. Roy, e.g. at 3.30.", ' "Rest!"']),
        ("好。Yes\nNo", True, ["好。", "Yes\n"]),
        ("Tier A. Go. ", True, ["Tier A. Go."]),
        ("Tier A. Go. ", False, ["Tier A.", " Go."]),
    ],
)
def test_sentence_ends(text, initials, expected):
    ends = sentence_ends(text, initials=initials)
    assert [text[start:end] for start, end in pairwise([0, *ends])] == expected
