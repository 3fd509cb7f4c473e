"""Asks the model to extract a plan from prose, and keeps only what the text supports."""

import re

from pydantic import BaseModel, Field

from holistic.llm import gateway
from holistic.llm.prompts import render
from routines.plan_import.parsed_plan import ParsedItem, ParsedPlan, Unreadable
from routines.plan_import.text_dates import dates_of_text
from routines.timing.parse_times import HALF_DAY, TimeRange, range_in

MAX_CHARACTERS = 30_000

_HOURS = "twelve|noon|midday|midnight one two three four five six seven eight nine ten eleven"
_TIME = "24-hour, such as 18:30. Null if the text gives none."


class ExtractedTask(BaseModel):
    title: str = Field(description="Copied word for word from the text.")
    description: str | None = Field(None, description="Copied word for word, or empty.")
    start_time: str | None = Field(None, description=_TIME)
    end_time: str | None = Field(None, description=_TIME)


class ExtractedBlock(BaseModel):
    block_name: str
    start_time: str | None = Field(None, description=_TIME)
    end_time: str | None = Field(None, description=_TIME)
    tasks: list[ExtractedTask]


class ExtractedPlan(BaseModel):
    time_blocks: list[ExtractedBlock]


def extract_plan(text: str) -> tuple[ParsedPlan, str]:
    """The plan, and the model's reply as it wrote it."""
    if len(text) > MAX_CHARACTERS:
        raise Unreadable(f"the model is given at most {MAX_CHARACTERS:,} characters")
    source = _Source(text)
    answer = gateway.answer(
        ExtractedPlan,
        purpose="routines.extract_plan",
        system=render("routines", "extract_plan.txt"),
        user=text,
        check=source.invented_titles,
    )
    blocks = [source.block(block, n) for n, block in enumerate(answer.value.time_blocks, 1)]
    if not any(block.tasks for block in blocks):
        raise Unreadable("the model found no tasks in it either")
    notice = "Code could not read this text, so the model extracted the plan. Check it."
    return ParsedPlan(
        blocks, warnings=[notice, *source.warnings], dates=dates_of_text(text)
    ), answer.text


class _Source:
    def __init__(self, text: str) -> None:
        self.words = _words(text)
        self.warnings: list[str] = []

    def has(self, quote: str) -> bool:
        """Whatever its case, spacing and punctuation."""
        return bool(_words(quote).strip()) and _words(quote) in self.words

    def invented_titles(self, plan: ExtractedPlan) -> list[str]:
        titles = [task.title for block in plan.time_blocks for task in block.tasks]
        return [f"The title “{t[:80]}” is not in the text." for t in titles if not self.has(t)][:12]

    def block(self, block: ExtractedBlock, number: int) -> ParsedItem:
        name = block.block_name
        if name != "Day" and not self.has(name):
            self.warnings.append(f"The model's name for block {number} is not in the text.")
            name = f"Block {number}"
        return ParsedItem(name, self._span(block, name), tasks=list(map(self._task, block.tasks)))

    def _task(self, task: ExtractedTask) -> ParsedItem:
        description = task.description if task.description and self.has(task.description) else ""
        return ParsedItem(task.title, self._span(task, task.title), {"description": description})

    def _span(self, part: ExtractedBlock | ExtractedTask, name: str) -> TimeRange | None:
        start, end = (range_in((each or "")[:40]) for each in (part.start_time, part.end_time))
        if start is None:
            return None
        if not self._mentions(start):
            self.warnings.append(f"The model's time for “{name[:80]}” is not in the text.")
            return None
        if end is None:
            return start
        length = (end.start.minutes - start.start.minutes) % HALF_DAY
        is_stated = self._mentions(end) or f" {length} min" in self.words
        return TimeRange(start.start, end.start if is_stated else None)

    def _mentions(self, span: TimeRange) -> bool:
        """Whether the hour occurs, in figures or words. "Quarter to eight" names the next one."""
        hour, minute = divmod(span.start.minutes % HALF_DAY, 60)
        for each in (hour, (hour + 1) % 12) if minute > 30 else (hour,):
            figures = rf"(?:0?{each}|{each + 12})(?:[0-5]\d)?"
            if re.search(rf" (?:{figures}|{_HOURS.split()[each]}) ", self.words):
                return True
        return False


def _words(text: str) -> str:
    """Padded, so that a match is of whole words. Scripts without spaces match by the character."""
    words = re.findall(
        r"\d+|[\u0e00-\u0eff\u3040-\u9fff]|[^\W\d_\u0e00-\u0eff\u3040-\u9fff]+", text.casefold()
    )
    return f" {' '.join(words)} "
