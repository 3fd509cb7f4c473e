"""A plan as its text gives it, which is what every reader returns."""

from dataclasses import dataclass, field, replace

from holistic.errors import TooLarge
from holistic.text.sanitize import printable
from routines.plan_import.find_dates import Certainty, FoundDate, labelled_dates
from routines.timing.parse_times import TimeRange

MAX_BLOCKS = 40
MAX_TASKS = 300


class Unreadable(Exception):
    """A reader found no plan. The message says why, as the end of a sentence."""


@dataclass
class ParsedItem:
    """A block or a task. `fields` is keyed by the roles in `labels`."""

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

    def __post_init__(self) -> None:
        check_size(blocks=len(self.blocks), tasks=len(self.tasks))

    @property
    def tasks(self) -> list[ParsedItem]:
        return [task for block in self.blocks for task in block.tasks]

    def all_dates(self) -> list[FoundDate]:
        """The plan's dates, followed by those that its blocks and tasks give."""
        dates = list(self.dates)
        for block in self.blocks:
            for item in (block, *block.tasks):
                dates += labelled_dates(item.fields.get("date", ""), Certainty.OF_A_PART)
        return [replace(each, text=printable(each.text).strip()) for each in dates]


def check_size(*, blocks: int = 0, tasks: int = 0) -> None:
    for count, most, name in ((blocks, MAX_BLOCKS, "blocks"), (tasks, MAX_TASKS, "tasks")):
        if count > most:
            raise TooLarge(f"The plan has {count:,} {name}. One day can have {most}.")
