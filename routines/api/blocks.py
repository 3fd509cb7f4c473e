from uuid import UUID

from django.db.models import F
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView, ListView
from holistic.api.etags import seen_revision
from holistic.api.openapi import IF_MATCH, etag_route
from routines.api.filters import BlockFilter
from routines.api.plan_responses import tagged
from routines.models import TimeBlock
from routines.plans.editing.operations import change_block
from routines.plans.editing.requests import BlockChange
from routines.plans.schemas import BlockDetail, block_details


@extend_schema(tags=["plans"])
class BlockList(ListView):
    queryset = TimeBlock.objects.none()
    filterset_class = BlockFilter
    ordering = ["planned_at", "plan_id", "block_order"]

    @extend_schema(responses=BlockDetail)
    def get(self, request: Request) -> Response:
        """Blocks with their tasks, plan by plan."""
        blocks = TimeBlock.objects.for_actor(self.actor).annotate(planned_at=F("plan__created_at"))
        return self.page(blocks.prefetch_related("plan__member", "tasks"), block_details)


@extend_schema(tags=["plans"])
class BlockView(ApiView):
    queryset = TimeBlock.objects.select_related("plan__member")

    @etag_route(BlockDetail)
    def get(self, request: Request, pk: UUID) -> Response:
        """A block with its tasks."""
        block = self.get_object()
        return tagged(block.plan, block_details([block])[0])

    @extend_schema(request=BlockChange, responses=BlockDetail, parameters=[IF_MATCH])
    def patch(self, request: Request, pk: UUID) -> Response:
        """Reword a block or move its edges."""
        block = self.get_object()
        block = change_block(
            actor=self.actor,
            block=block,
            change=self.parse(BlockChange),
            now=timezone.now(),
            seen_revision=seen_revision(request, block.plan_id),
        )
        return tagged(block.plan, block_details([block])[0])
