"""Every error as an RFC 9457 problem."""

from typing import Any

from django.conf import settings
from django.core import exceptions as django_errors
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from rest_framework import exceptions

from holistic.errors import Forbidden, Invalid, NotFound, Problem, TooLarge

CONTENT_TYPE = "application/problem+json"


def problem_response(problem: Problem) -> JsonResponse:
    return JsonResponse(problem.as_dict(), status=problem.status, content_type=CONTENT_TYPE)


def handle(error: Exception, context: Any) -> JsonResponse | None:
    """DRF's exception handler."""
    problem = _as_problem(error)
    if problem is None:
        return None
    response = problem_response(problem)
    if problem.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    if wait := getattr(error, "wait", None):
        response["Retry-After"] = str(wait)
    return response


def _as_problem(error: Exception) -> Problem | None:
    match error:
        case Problem():
            return error
        case exceptions.ValidationError(detail=dict() as by_parameter):
            # django-filter refuses a list's parameters in this way.
            return Invalid(by_parameter)
        case exceptions.APIException():
            return Problem(str(error.detail), code=error.default_code, status=error.status_code)
        case Http404():
            return NotFound("There is no such resource.")
        case django_errors.PermissionDenied():
            return Forbidden("This key may not do that.")
        case django_errors.RequestDataTooBig():
            most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 1024**2
            return TooLarge(f"A request's body, files aside, may have at most {most} MB.")
        case django_errors.TooManyFieldsSent():
            most = settings.DATA_UPLOAD_MAX_NUMBER_FIELDS
            return Problem(f"A query or a form may have at most {most:,} fields.")
        case django_errors.TooManyFilesSent():
            most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
            return Problem(f"A request may have at most {most} files.")
    return None


def _for_api(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/")


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, django_errors.DisallowedHost):
        detail = "This host name is not in HOLISTIC_ALLOWED_HOSTS."
        return problem_response(Problem(detail, code="disallowed_host"))
    if _for_api(request):
        return problem_response(_as_problem(exception) or Problem("The request is malformed."))
    return defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if _for_api(request):
        hint = " Routes have no trailing slash." if request.path_info.endswith("/") else ""
        return problem_response(NotFound(f"There is no such route.{hint}"))
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if _for_api(request):
        detail = "The server hit an unexpected error. Its log has the details."
        return problem_response(Problem(detail, code="internal_error", status=500))
    return defaults.server_error(request)
