"""What an import did not take from a file, in sentences for its result."""

from dataclasses import dataclass, field

from holistic.text.sanitize import storable

MAX_NAMED = 100


def first_named(sentences: list[str], total: int = 0) -> list[str]:
    """`total` counts those that are not in the list too."""
    more = max(total, len(sentences)) - MAX_NAMED
    return [*sentences[:MAX_NAMED], f"{more:,} more were left out."] if more > 0 else sentences


@dataclass
class LeftOut:
    """It holds only as many sentences as a result shows."""

    count: int = 0
    rows: int = 0
    within: str = ""
    """The file of a zip that is being read."""
    _sentences: list[str] = field(default_factory=list)

    def add(self, what: str, cause: str) -> None:
        self.count += 1
        if self.count <= MAX_NAMED:
            where = f"{self.within}: " if self.within else ""
            cause = cause[0].lower() + cause[1:].removesuffix(".")
            self._sentences.append(storable(f"{where}{what} was left out: {cause}."))

    def add_row(self, place: str, cause: str) -> None:
        self.rows += 1
        self.add(place, cause)

    def named(self) -> list[str]:
        return first_named(self._sentences, self.count)

    def explain(self, refusal: str) -> str:
        """For a file of which nothing is left."""
        return " ".join([refusal, *self._sentences[:3]])
