"""Answering HEAD, which Django leaves to the web server and waitress to the application."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBase

Respond = Callable[[HttpRequest], HttpResponseBase]


def without_body(respond: Respond) -> Respond:
    """Middleware. A client would read the body as the start of its connection's next answer."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = respond(request)
        if request.method == "HEAD" and isinstance(response, HttpResponse):
            response.setdefault("Content-Length", str(len(response.content)))
            response.content = b""
        return response

    return middleware
