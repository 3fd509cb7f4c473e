"""The days of the week in English, whatever the process's locale. Monday is 0."""

WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def weekday_named(word: str) -> int | None:
    """Reads "Thu", "thurs" and "Thursdays"."""
    word = word.strip().casefold()
    for number, name in enumerate(WEEKDAY_NAMES):
        if len(word) >= 3 and f"{name.casefold()}s".startswith(word):
            return number
    return None
