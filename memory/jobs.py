"""Importing these modules declares the app's jobs and schedules."""

import memory.chat.selfies
import memory.chat.turns
import memory.facts.extraction_job
import memory.messages.importing
import memory.schedules  # noqa: F401
