from datetime import date, datetime, time, timedelta
from types import SimpleNamespace
from typing import Annotated

from django.db.models import Case, Count, F, Q, Sum, Value, When
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import AfterValidator, Field
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.accounts.actors import OwnedQuerySet
from holistic.accounts.practice_members import real_members
from holistic.api.base import ListView
from holistic.api.openapi import query
from holistic.api.schemas import Date, FormSchema, Omittable, Schema, Source
from holistic.errors import Invalid
from holistic.llm.models import ModelCall

# There is no call outside these days, and the first and last dates have no neighbours.
Day = Annotated[Date, AfterValidator(lambda day: min(max(day, date(1970, 1, 1)), date(9000, 1, 1)))]


class UsageQuery(FormSchema):
    user_id: Omittable[str] = None
    start: Omittable[Day] = Field(None, description="The first day, in HOLISTIC_TIME_ZONE.")
    end: Omittable[Day] = Field(None, description="The last day, which is included.")


class UsageSchema(Schema):
    user_id: Annotated[str | None, Source(lambda row: row.owner or None)] = Field(
        description="Null for staff's own work, such as runs."
    )
    purpose: str
    calls: int = Field(description="Each request to the provider, repeated ones too.")
    failed_calls: int
    input_tokens: Annotated[int, Source("read")]
    output_tokens: Annotated[int, Source("written")]


def _start_of(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time()))


@extend_schema(tags=["usage"])
class UsageView(ListView):
    lists_practice_chats = True  # They cost money too, and count as nobody's.
    queryset = OwnedQuerySet(ModelCall)
    ordering = ("owner", "purpose")

    @extend_schema(parameters=query(UsageQuery), responses=UsageSchema)
    def get(self, request: Request) -> Response:
        """Model calls and tokens, by member and purpose."""
        asked, calls = self.parse_query(UsageQuery), self.get_queryset()
        if asked.start and asked.end and asked.end < asked.start:
            raise Invalid({"end": "It can't be before the start."})
        if asked.user_id:
            calls = calls.filter(member__user_id=asked.user_id)
        if asked.start:
            calls = calls.filter(created_at__gte=_start_of(asked.start))
        if asked.end:
            calls = calls.filter(created_at__lt=_start_of(asked.end + timedelta(1)))
        owner = Case(When(member__in=real_members(), then=F("member__user_id")), default=Value(""))
        totals = calls.values("purpose", owner=owner).annotate(
            calls=Count("pk"),
            failed_calls=Count("pk", filter=~Q(outcome="ok")),
            read=Sum("input_tokens"),
            written=Sum("output_tokens"),
        )
        return self.page(
            totals, lambda rows: [UsageSchema.dump(SimpleNamespace(**r)) for r in rows]
        )
