import datetime as dt
from typing import Annotated

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ListView
from holistic.api.schemas import Schema, Source, Timestamp
from holistic.safety.concerns import Concern
from holistic.safety.models import CONCERNS, Referral


class ReferralSchema(Schema):
    id: int = Field(description="A crisis alert has its latest one as `source_id`.")
    user_id: Annotated[str, Source("member.user_id")]
    concern: Concern
    is_clear: bool
    place: str = Field(description="Where they said it, such as “in chat”.")
    quote: str = Field(description="Empty once the alert is resolved or the message is deleted.")
    message_id: int | None
    said_at: Timestamp
    resolved_at: dt.datetime | None


class ReferralFilter(filters.FilterSet):  # type: ignore[misc]
    user_id = filters.CharFilter("member__user_id")
    concern = filters.ChoiceFilter(choices=CONCERNS)


@extend_schema(tags=["alerts"])
class ReferralList(ListView):
    staff_only = True
    queryset = Referral.objects.select_related("member")
    filterset_class = ReferralFilter

    @extend_schema(responses=ReferralSchema)
    def get(self, request: Request) -> Response:
        """Each time that a member's words raised a concern, newest first."""
        return self.page(self.get_queryset(), ReferralSchema.dump_many)
