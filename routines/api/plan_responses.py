"""What the plan routes share. A block or a task carries its plan's ETag."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from rest_framework.mixins import ListModelMixin
from rest_framework.response import Response

from holistic.api.base import ApiView
from holistic.api.etags import etag
from routines.models import Plan
from routines.plans.schemas import serialize_plan


class DocumentList(ListModelMixin, ApiView):
    def documents(self, rows: "QuerySet[Any]", write: Callable[[Any], list[Any]]) -> Response:
        page = self.paginate_queryset(self.filter_queryset(rows)) or []
        return self.get_paginated_response(write(page))


def tagged(plan: Plan, data: Any, status: int = 200) -> Response:
    return Response(data, status=status, headers={"ETag": etag(plan.id, plan.revision)})


def plan_response(plan: Plan) -> Response:
    return tagged(plan, serialize_plan(plan))
