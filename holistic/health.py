"""The readiness probe."""

from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from holistic.api.problems import problem_response
from holistic.errors import Problem
from holistic.jobs.models import Job


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        Job.objects.exists()
    except DatabaseError:
        detail = "The database is unreachable or not migrated."
        return problem_response(Problem(detail, code="not_ready", status=503))
    return JsonResponse({"status": "ok"})
