"""What the plan routes share. A block or a task carries its plan's ETag."""

from typing import Any

from rest_framework.response import Response

from holistic.api.etags import etag
from routines.models import Plan
from routines.plans.schemas import serialize_plan


def tagged(plan: Plan, data: Any, status: int = 200) -> Response:
    return Response(data, status=status, headers={"ETag": etag(plan.id, plan.revision)})


def plan_response(plan: Plan) -> Response:
    return tagged(plan, serialize_plan(plan))
