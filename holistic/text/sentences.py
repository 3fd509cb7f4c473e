"""The sentence splitter.

A model cites a document's passages by number, so a change here changes what it is asked.
"""

import re

_END = re.compile(r"""[.!?…]["'\u201d\u2019)]*(?=\s)|[\u3002\uff01\uff1f\n\r]""")
_ABBREVIATION = re.compile(r"\b(?:Mrs?|Ms|Dr|St|vs|e\.g|i\.e)\.$")
_INITIAL = re.compile(r"\b[A-Z]\.$")
_LOOK_BACK = 5


def sentence_ends(text: str, *, initials: bool = True) -> list[int]:
    """The offset after each sentence and line. With `initials`, the "J." of "J. Roy" ends none."""
    exceptions = [_ABBREVIATION, _INITIAL] if initials else [_ABBREVIATION]
    ends = [found.end() for found in _END.finditer(text)]
    return [
        end
        for end in ends
        if not any(each.search(text, max(0, end - _LOOK_BACK), end) for each in exceptions)
    ]
