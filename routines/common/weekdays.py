"""The days of the week in English, whatever the process's locale. Monday is 0."""

from datetime import date, timedelta

WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def week_of(day: date) -> list[date]:
    return [day + timedelta(n - day.weekday()) for n in range(7)]


def day_in_words(day: date) -> str:
    """Such as "Mon 4 Jan"."""
    return f"{day:%a} {day.day} {day:%b}"


def weekday_named(word: str) -> int | None:
    """Reads "Thu", "thurs" and "Thursdays"."""
    word = word.strip().casefold()
    for number, name in enumerate(WEEKDAY_NAMES):
        if len(word) >= 3 and f"{name.casefold()}s".startswith(word):
            return number
    return None
