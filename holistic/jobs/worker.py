"""The one task that django-q runs."""

import multiprocessing
import os
import signal
import threading
from types import FrameType

from holistic.jobs.models import Job
from holistic.jobs.runner import Interrupted, run_next
from holistic.metrics.counting import save_counts

SECONDS_TO_OBEY = 60


def work(queue: str) -> None:
    """Run the queue's next job in this worker process."""
    signal.signal(signal.SIGTERM, _interrupt)
    try:
        run_next(Job.objects.filter(queue=queue), on_stall=_time_out)
        save_counts()
    except Interrupted:
        # The job is back in the queue. A normal exit would wait for its threads' model calls.
        os._exit(1)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _interrupt(signum: int, frame: FrameType | None) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise Interrupted


def _time_out() -> None:
    # A worker too stuck to take the signal is replaced when django-q's countdown ends.
    if countdown := getattr(multiprocessing.current_process(), "timer", None):
        countdown.value = SECONDS_TO_OBEY
    # django-q answers this signal by ending the task and replacing the worker.
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGALRM)
