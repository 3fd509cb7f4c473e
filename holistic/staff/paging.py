"""Paging one panel of a page that has several."""

from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest


@dataclass(frozen=True)
class Page:
    """For `staff/pager.html`. `name` is both the query parameter and the panel's id."""

    name: str
    rows: list[Any]
    first: int
    last: int
    total: int
    previous: str
    next: str


def paged(
    request: HttpRequest, rows: QuerySet[Any], *, name: str, size: int, default: int = 1
) -> Page:
    page = Paginator(rows, size).get_page(request.GET.get(name, default))

    def address(number: int) -> str:
        query = request.GET.copy()
        query[name] = str(number)
        return f"?{query.urlencode()}#{name}" if number in page.paginator.page_range else ""

    return Page(
        name=name,
        rows=list(page),
        first=page.start_index(),
        last=page.end_index(),
        total=page.paginator.count,
        previous=address(page.number - 1),
        next=address(page.number + 1),
    )
