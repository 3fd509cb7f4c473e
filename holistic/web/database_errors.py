"""Failures that come from the database's state, and are no fault of the code or of the caller."""

import errno
import logging

from django.core.exceptions import ObjectDoesNotExist
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from holistic.api.problems import problem_response
from holistic.errors import Conflict, NotFound, Problem
from holistic.web.health import note_failed_write

NO_ROOM = Problem("The server's disk is full, so nothing was stored.", code="no_room", status=507)
BUSY = Problem("The database is busy, so nothing was stored. Try again.", code="busy", status=503)
CROSSED = Conflict("Another request changed or deleted this meanwhile, so nothing was stored.")
GONE = NotFound("This was deleted while it was being read.")

# By SQLite's name for the error, or PostgreSQL's SQLSTATE.
PROBLEMS = {
    "SQLITE_FULL": NO_ROOM,
    "SQLITE_IOERR_WRITE": NO_ROOM,
    "SQLITE_IOERR_SHMSIZE": NO_ROOM,
    "53100": NO_ROOM,
    "SQLITE_BUSY": BUSY,
    "SQLITE_CONSTRAINT_FOREIGNKEY": CROSSED,
    "23503": CROSSED,
    "40P01": CROSSED,
}

logger = logging.getLogger(__name__)


def problem_behind(error: Exception) -> Problem | None:
    if isinstance(error, Problem):
        return error
    if isinstance(error, ObjectDoesNotExist):
        return GONE
    if isinstance(error, OSError):
        return NO_ROOM if error.errno in {errno.ENOSPC, errno.EDQUOT} else None
    cause = error.__cause__
    return PROBLEMS.get(getattr(cause, "sqlite_errorname", "") or getattr(cause, "sqlstate", ""))


def refusal(request: HttpRequest, problem: Problem) -> HttpResponse:
    """A sentence for a browser that has left its page, and a problem for everyone else."""
    is_page = request.headers.get("Sec-Fetch-Mode") == "navigate"
    if not is_page:
        return problem_response(problem)
    text = f"{problem.detail} Use Back to return to the page."
    return HttpResponse(text, status=problem.status, content_type="text/plain; charset=utf-8")


def answer_to(request: HttpRequest, error: Exception) -> HttpResponse | None:
    problem = problem_behind(error)
    if problem is None:
        return None
    if problem is not error:
        logger.warning(problem.detail, exc_info=error)
    if problem is NO_ROOM:
        note_failed_write()
    response = refusal(request, problem)
    if problem is BUSY:
        response["Retry-After"] = "5"
    return response


class DatabaseFailures(MiddlewareMixin):
    """For the API and admin alike."""

    process_exception = staticmethod(answer_to)
