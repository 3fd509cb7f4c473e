from datetime import time
from typing import Annotated, Any

from drf_spectacular.utils import extend_schema
from pydantic import Field, PlainSerializer, WithJsonSchema
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView, ListView
from holistic.api.schemas import Schema, Source, one_of
from routines.common.choices import Meal, Zone
from routines.models import Archetype, Layout, Profile
from routines.profiles.archetypes import archetype_for
from routines.profiles.editing import ProfileChange, change_profile, profile_of

Clock = Annotated[
    time,
    PlainSerializer(lambda at: f"{at:%H:%M}"),
    WithJsonSchema({"type": "string", "examples": ["07:00"]}),
]
NameOrBlocks = Annotated[
    str | list[dict[str, Any]] | None,
    WithJsonSchema({"type": ["string", "array", "null"], "items": {"type": "object"}}),
]


class ArchetypeSchema(Schema):
    name: str
    focus: str = Field(description="What it is about, in a few words.")
    guidance: str = Field(description="How to plan for this kind of person. The model reads this.")
    is_default: bool = Field(description="Used when neither the request nor the profile names one.")


class LayoutBlockSchema(Schema):
    block_name: Annotated[str, Source("name")]
    zone_type: Annotated[str, one_of(Zone)]
    start_time: Clock | None
    end_time: Clock | None


class LayoutSchema(Schema):
    name: str
    blocks: Annotated[list[LayoutBlockSchema], Source(lambda layout: list(layout.blocks.all()))]


def _layout(profile: Profile) -> NameOrBlocks:
    if profile.layout is None:
        return None
    if profile.layout.member_id:
        return LayoutBlockSchema.dump_many(profile.layout.blocks.all())
    return profile.layout.name


class ProfileSchema(Schema):
    archetype: Annotated[str, Source(lambda profile: archetype_for(profile.member).name)]
    wake_time: Clock | None
    bed_time: Clock | None
    weekly_hours: dict[str, dict[str, str]] = Field(
        description="A `wake_time`, a `bed_time` or both, for some of mon to sun."
    )
    sleep_hours: float | None = Field(description="The sleep to protect each day. Null means 8.")
    commute_minutes: int | None = Field(description="Each way, before and after work.")
    meals: list[Annotated[str, one_of(Meal)]] | None = Field(description="Null means all three.")
    tasks_per_day: int | None = Field(description="Suggestions fill a day up to this many tasks.")
    layout: Annotated[NameOrBlocks, Source(_layout)] = Field(
        description="A shared layout's name, or the member's own blocks."
    )
    preferences: dict[str, Any] = Field(
        description="Used for every plan. A request's own come first."
    )
    prepare_tomorrow: bool = Field(description="Plan each day twelve hours before they wake.")


@extend_schema(tags=["profiles"])
class ProfileView(ApiView):
    @extend_schema(responses=ProfileSchema)
    def get(self, request: Request, user_id: str) -> Response:
        """How this member's days are planned."""
        return Response(ProfileSchema.dump(profile_of(self.member)))

    @extend_schema(request=ProfileChange, responses=ProfileSchema)
    def patch(self, request: Request, user_id: str) -> Response:
        """Change how this member's days are planned. Today's and later plans are refitted."""
        profile = change_profile(member=self.member, change=self.parse(ProfileChange))
        return Response(ProfileSchema.dump(profile))


@extend_schema(tags=["profiles"])
class ArchetypeList(ListView):
    queryset = Archetype.objects.all()
    ordering = ["id"]

    @extend_schema(responses=ArchetypeSchema)
    def get(self, request: Request) -> Response:
        """The archetypes that a request or a profile may name."""
        return self.page(self.get_queryset(), ArchetypeSchema.dump_many)


@extend_schema(tags=["profiles"])
class LayoutList(ListView):
    queryset = Layout.objects.filter(member=None).prefetch_related("blocks")
    ordering = ["id"]

    @extend_schema(responses=LayoutSchema)
    def get(self, request: Request) -> Response:
        """The shared layouts that a profile may name."""
        return self.page(self.get_queryset(), LayoutSchema.dump_many)
