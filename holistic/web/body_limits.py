"""Deciding whether a request's body may be read, before any of it is."""

from collections.abc import Callable
from http import HTTPStatus

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import resolve

from holistic.errors import TooLarge
from holistic.web.database_errors import refusal
from holistic.web.exchange import exchange_of

MB = 1024**2
MAX_SIGNED_OUT_BYTES = 64 * 1024
MAX_ADMIN_BYTES = 8 * MB

Respond = Callable[[HttpRequest], HttpResponseBase]


def file_too_large(max_file_bytes: int) -> TooLarge:
    return TooLarge(f"A file here may have at most {max_file_bytes // MB:,} MB.")


def admit(
    request: HttpRequest, *, max_body_bytes: int, max_file_bytes: int = 0
) -> HttpResponse | None:
    """Call this once the caller is known. Return its response, if it gives one, at once."""
    exchange = exchange_of(request)
    has_file = max_file_bytes and str(request.content_type).startswith("multipart/form-data")
    most = max_body_bytes + (max_file_bytes if has_file else 0)
    if exchange.body_bytes > most:
        if has_file:
            raise file_too_large(max_file_bytes)
        raise TooLarge(f"A request's body here may have at most {max_body_bytes // MB} MB.")
    if not exchange.is_body_unread:
        return None
    exchange.read_up_to = most
    return HttpResponse(status=HTTPStatus.CONTINUE)


def admit_to_admin(respond: Respond) -> Respond:
    """Middleware. The API's views admit their own requests, after checking the key."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        exchange = exchange_of(request)
        has_body = exchange.is_body_unread or exchange.body_bytes
        if not has_body or not request.path_info.startswith("/admin/"):
            return respond(request)
        if getattr(request.user, "is_staff", False):
            max_file_bytes = getattr(resolve(request.path_info).func, "max_file_bytes", 0)
            try:
                asked = admit(
                    request, max_body_bytes=MAX_ADMIN_BYTES, max_file_bytes=max_file_bytes
                )
            except TooLarge as problem:
                return refusal(request, problem)
        elif exchange.body_bytes > MAX_SIGNED_OUT_BYTES:
            return redirect_to_login(request.get_full_path())
        else:
            asked = admit(request, max_body_bytes=MAX_SIGNED_OUT_BYTES)
        return asked or respond(request)

    return middleware
