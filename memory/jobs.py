"""The app's schedules. Importing this module also declares its jobs."""

import memory.chat.selfies
import memory.chat.turns
import memory.messages.importing  # noqa: F401
from holistic.jobs.periodic import periodic
from memory.facts import forgotten
from memory.facts.extraction_job import queue_extractions
from memory.messages.embeddings import embed_backlog

periodic("memory.queue_extractions", minutes=1)(queue_extractions)
periodic("memory.prune_forgotten", minutes=60)(forgotten.prune)
periodic("memory.embed_backlog", minutes=5)(embed_backlog)
