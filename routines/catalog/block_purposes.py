"""What each kind of block is for, in a coach's words."""

from routines.common.choices import Readiness

# The purpose on a Productive, a Performance and a Recovery day, then why it matters.
_WORDS = {
    "start": (
        "Wake up properly, eat, and decide what today is for.",
        "Prime your body and settle your aim before the day gets loud.",
        "Start slowly and ask little of yourself.",
        "A steady first hour or two anchors your body clock and leaves fewer decisions for later.",
    ),
    "peak": (
        "Give your best attention to the work that matters most.",
        "You have energy to spend, so spend it on your hardest problem.",
        "Do one useful thing at an easy pace, then stop and rest.",
        "Demanding work costs least when you are most alert, so these hours are worth guarding.",
    ),
    "leisure": (
        "Spend your best hours on something that you enjoy.",
        "You have energy and a free day, so do something that you will remember.",
        "Do something pleasant at an easy pace, then rest.",
        "A day off restores you most when some of it goes on what you choose for yourself.",
    ),
    "busy": (
        "Your calendar has these hours. Take a break when you can.",
        "Your calendar has these hours. Bring your energy to it.",
        "Your calendar has these hours. Pace yourself, and do only what is needed.",
        "A full stretch goes better with nothing more asked of it.",
    ),
    "dip": (
        "Ease off, refuel and keep the demands light.",
        "Recover on purpose, so that you have a second wind.",
        "Rest without guilt. Today this is the main work.",
        "A lull in energy is normal. A real break now does more for you than pushing through.",
    ),
    "steady": (
        "Use steady energy to move and to keep everyday life in order.",
        "Put your remaining drive into your body and your longer goals.",
        "Keep gently moving and leave the rest for another day.",
        "What you do in the ordinary hours, day after day, is what becomes a habit.",
    ),
    "close": (
        "Close the day and slow down towards sleep.",
        "Switch off fully, so that today's effort turns into progress.",
        "Keep things quiet and give sleep every chance.",
        "Lower light and fewer demands make sleep come sooner, and tomorrow depends on it.",
    ),
}
_MODES = (Readiness.PRODUCTIVE, Readiness.PERFORMANCE, Readiness.RECOVERY)
STOCK_PURPOSES = frozenset(words for each in _WORDS.values() for words in each[:-1])


def describe_block(kind: str, readiness: Readiness) -> tuple[str, str]:
    """The purpose of a kind of block, and why it matters."""
    return _WORDS[kind][_MODES.index(readiness)], _WORDS[kind][-1]
