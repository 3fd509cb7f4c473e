"""Problems for the requests that waitress refuses before Django sees them."""

from typing import Any

from waitress.channel import HTTPChannel
from waitress.task import ErrorTask

from holistic.api.problems import CONTENT_TYPE, problem_response
from holistic.errors import Problem
from holistic.jobs.uploads import UPLOAD_TOO_LARGE

MAX_HEADER_BYTES = 256 * 1024

_TOO_LARGE = {
    413: UPLOAD_TOO_LARGE,
    431: f"A request's address and headers may have at most {MAX_HEADER_BYTES // 1024} KB.",
}


class ProblemTask(ErrorTask):
    def execute(self) -> None:
        request: Any = self.request
        error = request.error
        code = {413: "too_large", 431: "too_large", 500: "internal_error"}.get(error.code)
        problem = Problem(_TOO_LARGE.get(error.code, error.body), code=code, status=error.code)
        body = problem_response(problem).content
        self.status = f"{error.code} {error.reason}"
        self.response_headers = [*self.response_headers, ("Content-Type", CONTENT_TYPE)]
        self.set_close_on_finish()
        self.content_length = len(body)
        self.write(body)


class ProblemChannel(HTTPChannel):
    error_task_class = ProblemTask
