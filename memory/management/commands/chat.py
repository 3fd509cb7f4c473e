import json
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.management.base import CommandError

from holistic.accounts.actors import SYSTEM
from holistic.accounts.members import ensure_member
from holistic.accounts.models import Member
from holistic.errors import NotFound, Problem
from holistic.jobs.runner import run_here
from holistic.llm.gateway import configured
from holistic.management.base import HolisticCommand
from holistic.safety.screen.screening import screen
from holistic.text.sanitize import printable, storable
from memory.character.selection import assign_character, character_for
from memory.chat.response_fields import TurnResult
from memory.chat.starting import start_turn
from memory.facts.extraction_job import extract_facts
from memory.models import Character

PLAIN_ACTIONS = {"action_id", "open_app", "whiteboard_action", "selfie_job_id"}


class Command(HolisticCommand):
    help = "Talk to the companion. With no message, each line of standard input is a turn."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("message", nargs="*", help="Say this, print the reply and leave.")
        parser.add_argument("--user", default="me", help="The member's id (default: me).")
        parser.add_argument("--character", help="From now on, the member talks to this character.")
        parser.add_argument("--file", type=Path, help="Audio or an image to send.")
        parser.add_argument("--json", action="store_true", help="Print each result as a JSON line.")

    def handle(self, **options: Any) -> None:
        member = ensure_member(actor=SYSTEM, user_id=options["user"])
        if name := options["character"]:
            character = Character.objects.filter(name__iexact=name).first()
            if character is None:
                raise NotFound(f"There is no character named {name}.")
            assign_character(member=member, character=character)
        self.as_json = options["json"]
        if options["file"]:
            try:
                file = options["file"].open("rb")
            except OSError as error:
                raise CommandError(f"{options['file']}: {error.strerror}") from None
            with file:
                self.turn(member, " ".join(options["message"]), File(file))
        elif options["message"]:
            self.turn(member, " ".join(options["message"]))
        else:
            self.converse(member)
        if configured("chat"):
            self.catch_up(member)

    def converse(self, member: Member) -> None:
        with suppress(KeyboardInterrupt):
            for line in self.lines():
                try:
                    self.turn(member, line)
                except Problem as problem:
                    if not sys.stdin.isatty():
                        raise
                    self.stderr.write(printable(problem.detail))

    def lines(self) -> Iterator[str]:
        prompt = "You: " if sys.stdin.isatty() and not self.as_json else ""
        with suppress(EOFError):
            while (line := input(prompt).strip()) != "/quit":
                if line:
                    yield line

    def turn(self, member: Member, text: str, upload: "File[Any] | None" = None) -> None:
        job = start_turn(actor=SYSTEM, member=member, said=screen(storable(text)), upload=upload)
        result = run_here(job).result
        if self.as_json:
            self.stdout.write(json.dumps(result))
        else:
            lines = _readable(TurnResult.model_validate(result), character_for(member).name)
            self.stdout.write(printable("\n".join(lines)))
        self.stdout.flush()

    def catch_up(self, member: Member) -> None:
        """Read the turns for missed facts now, since no worker may be running to do it."""
        try:
            facts = extract_facts(member=member)
        except Problem as problem:
            self.stderr.write(printable(f"Facts will be extracted later. {problem.detail}"))
            return
        for fact in [] if self.as_json else facts:
            self.stdout.write(printable(f"Remembered ({fact.category}) {fact.key}: {fact.value}"))


def _readable(result: TurnResult, name: str) -> Iterator[str]:
    if result.user_transcription:
        yield f"  heard: {result.user_transcription}"
    for use in result.tool_calls:
        if not use.changed:
            yield f"  {use.name}{'' if use.ok else ' (refused)'}: {use.message}"
    yield f"{name}: {result.text_response}"
    yield from (f"  changed: {change.summary}" for change in result.changes)
    actions = result.model_dump(mode="json", include=PLAIN_ACTIONS, exclude_none=True)
    yield from (f"  {field}: {value}" for field, value in actions.items())
    yield from (f"  {each.title} ({each.url or each.source})" for each in result.headlines)
    if result.board:
        marks = [mark or str(cell) for cell, mark in enumerate(result.board.cells)]
        yield from (f"  {' '.join(marks[start : start + 3])}" for start in (0, 3, 6))
        yield f"  {result.board.status.replace('_', ' ')}"
    yield from (f"  warning, {each.field}: {each.message}" for each in result.warnings)
