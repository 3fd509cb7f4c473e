"""Lists as `{results, next}`."""

from typing import Any

from django.core.exceptions import ValidationError
from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.errors import Invalid


class CursorPaging(CursorPagination):
    """Pages in the view's `ordering`, whose first field must be the row's own and nearly unique."""

    page_size = 50
    max_page_size = 200
    page_size_query_param = "limit"
    # DRF's default repeats a page for ever once 1,000 rows share the first field's value.
    offset_cutoff = 10**9

    def get_ordering(self, request: Request, queryset: Any, view: Any) -> tuple[str, ...]:
        return tuple(view.ordering)

    def get_page_size(self, request: Request) -> int | None:
        limit = request.query_params.get("limit", "1")
        if not (limit.isascii() and limit.isdigit() and limit.strip("0")):
            raise Invalid({"limit": f"Give a whole number from 1 to {self.max_page_size}."})
        return super().get_page_size(request)

    def paginate_queryset(
        self, queryset: Any, request: Request, view: Any = None
    ) -> list[Any] | None:
        try:
            return super().paginate_queryset(queryset, request, view)
        except (NotFound, ValidationError, ValueError, OverflowError):
            if self.cursor_query_param not in request.query_params:
                raise
            raise Invalid({"cursor": "Use the `next` address of an earlier page."}) from None

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.get_next_link()})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        following = {"type": ["string", "null"], "format": "uri"}
        return {
            "type": "object",
            "required": ["results", "next"],
            "properties": {"results": schema, "next": following},
        }
