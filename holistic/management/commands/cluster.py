import gc
import os
from importlib import import_module
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from holistic.jobs.cluster import Cluster
from holistic.jobs.registry import PRELOADS
from holistic.llm.work import models_in_use


class Command(BaseCommand):
    help = "Run one queue's cluster. `serve` and `worker` start this themselves."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pipe", type=int, help="the descriptor to report on")

    def handle(self, *, pipe: int, **options: Any) -> None:
        # Loaded before the workers fork, modules are shared by them all and warm for the first job.
        import_module("holistic.jobs.worker")
        if models_in_use():
            import_module("holistic.llm.client").preload()
        for queue, preload in PRELOADS:
            if queue == os.environ.get("Q_CLUSTER_NAME"):
                preload()
        gc.freeze()
        Cluster(pipe).start()
        # A normal exit would wait on queues whose readers are gone.
        os._exit(0)
