"""A plan as its text gives it, which is what every reader returns."""

from dataclasses import dataclass, field

from holistic.errors import TooLarge
from routines.plan_import.find_dates import Certainty, FoundDate, labelled_dates
from routines.timing.parse_times import TimeRange

MAX_BLOCKS = 40
MAX_TASKS = 300


class Unreadable(Exception):
    """A reader found no plan. The message says why, as the end of a sentence."""


@dataclass
class ParsedItem:
    """A block or a task. `fields` is keyed by the roles in `vocabulary`."""

    title: str
    span: TimeRange | None = None
    fields: dict[str, str] = field(default_factory=dict)
    tasks: list["ParsedItem"] = field(default_factory=list)

    def note(self, role: str, text: str) -> None:
        if text:
            self.fields[role] = f"{self.fields.get(role, '')}\n{text}".strip()


@dataclass
class ParsedPlan:
    blocks: list[ParsedItem]
    fields: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    dates: list[FoundDate] = field(default_factory=list)

    def dates_of_parts(self) -> list[FoundDate]:
        parts = [part for block in self.blocks for part in (block, *block.tasks)]
        texts = (part.fields.get("date", "") for part in parts)
        return [found for text in texts for found in labelled_dates(text, Certainty.OF_A_PART)]


def check_size(*, blocks: int = 0, tasks: int = 0) -> None:
    for count, most, name in ((blocks, MAX_BLOCKS, "blocks"), (tasks, MAX_TASKS, "tasks")):
        if count > most:
            raise TooLarge(f"The plan has {count:,} {name}. One day can have {most}.")
