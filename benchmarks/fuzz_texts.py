"""What the parsers' fuzzers share: mangling a text, and the run that fails on a crash or a hang."""

import re
import signal
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

HANG_CPU_SECONDS = 10


class Hang(Exception):
    """One text took too much CPU. Unlike the clock, that does not grow on a busy machine."""


def mangled(
    texts: Sequence[str], odd: Sequence[str], *, repeats: Sequence[int] = (1,)
) -> st.SearchStrategy[str]:
    """One of `texts`, with a few words replaced by odd ones, by white space or by others' lines.

    What is put in is repeated by one of `repeats`. Long runs find the code that is not linear.
    """
    lines = [f"\n{line}\n" for text in texts for line in text.splitlines()]
    edits = st.tuples(
        st.randoms(use_true_random=True),
        st.integers(0, 4),
        st.sampled_from(odd) | st.sampled_from(["", "\n", "\n    "]) | st.sampled_from(lines),
    )

    @st.composite
    def edited(draw: st.DrawFn) -> str:
        pieces = re.split(r"(\W)", draw(st.sampled_from(texts)))
        for dice, length, new in draw(st.lists(edits, min_size=1, max_size=8)):
            place = dice.randrange(len(pieces))
            pieces[place : place + length] = [new * dice.choice(repeats)]
        return "".join(pieces)

    return edited()


def fuzz(check: Callable[[str], None], texts: st.SearchStrategy[str], *, usually: int) -> int:
    """Check as many texts as the command line asks for, from a new seed, and return how many."""
    tried = 0

    def hang(*_: object) -> NoReturn:
        raise Hang(f"Over {HANG_CPU_SECONDS} s of CPU")

    @settings(
        max_examples=int(sys.argv[1]) if sys.argv[1:] else usually,
        deadline=None,
        database=None,
        derandomize=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(texts)
    def timed(text: str) -> None:
        nonlocal tried
        tried += 1
        signal.setitimer(signal.ITIMER_PROF, HANG_CPU_SECONDS)
        try:
            check(text)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    signal.signal(signal.SIGPROF, hang)
    timed()
    return tried
