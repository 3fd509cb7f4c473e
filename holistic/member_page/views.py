"""The member's own page. It is the same for everyone, and its script reads all else by the API."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
    "Cache-Control": "no-cache",
}


@require_safe
def member_page(request: HttpRequest) -> HttpResponse:
    response = render(request, "member_page/page.html")
    for name, value in HEADERS.items():
        response[name] = value
    return response
