from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView
from routines.models import Archetype, Layout, LayoutBlock, Profile
from routines.profiles.archetypes import archetype_for
from routines.profiles.editing import ProfileChange, change_profile, profile_of


@extend_schema_field({"type": "string", "examples": ["07:00"]})
class ClockField(serializers.TimeField):
    format = "%H:%M"


class ArchetypeSerializer(serializers.ModelSerializer[Archetype]):
    class Meta:
        model = Archetype
        fields = ["name", "focus", "guidance", "is_default"]


class LayoutBlockSerializer(serializers.ModelSerializer[LayoutBlock]):
    block_name = serializers.CharField(source="name")
    start_time = ClockField(allow_null=True)
    end_time = ClockField(allow_null=True)

    class Meta:
        model = LayoutBlock
        fields = ["block_name", "zone_type", "start_time", "end_time"]


class LayoutSerializer(serializers.ModelSerializer[Layout]):
    blocks = LayoutBlockSerializer(many=True)

    class Meta:
        model = Layout
        fields = ["name", "blocks"]


class ProfileSerializer(serializers.ModelSerializer[Profile]):
    archetype = serializers.SerializerMethodField()
    wake_time = ClockField(allow_null=True)
    bed_time = ClockField(allow_null=True)
    layout = serializers.SerializerMethodField()

    class Meta:
        model = Profile
        fields = ["archetype", "wake_time", "bed_time", "layout", "preferences", "prepare_tomorrow"]

    def get_archetype(self, profile: Profile) -> str:
        return archetype_for(profile.member).name

    @extend_schema_field({"type": ["string", "array", "null"], "items": {"type": "object"}})
    def get_layout(self, profile: Profile) -> Any:
        """A shared layout's name, or the member's own blocks."""
        if profile.layout and profile.layout.member_id:
            return LayoutSerializer(profile.layout).data["blocks"]
        return profile.layout and profile.layout.name


@extend_schema(tags=["profiles"])
class ProfileView(ApiView):
    serializer_class = ProfileSerializer

    def get(self, request: Request, user_id: str) -> Response:
        """How this member's days are planned."""
        return Response(ProfileSerializer(profile_of(self.member)).data)

    @extend_schema(request=ProfileChange)
    def patch(self, request: Request, user_id: str) -> Response:
        """Change how this member's days are planned. Plans already made stay as they are."""
        profile = change_profile(member=self.member, change=self.parse(ProfileChange))
        return Response(ProfileSerializer(profile).data)


@extend_schema(tags=["profiles"])
class ArchetypeList(ListModelMixin, ApiView):
    queryset = Archetype.objects.all()
    serializer_class = ArchetypeSerializer
    ordering = ["id"]

    def get(self, request: Request) -> Response:
        """The archetypes that a request or a profile may name."""
        return self.list(request)


@extend_schema(tags=["profiles"])
class LayoutList(ListModelMixin, ApiView):
    queryset = Layout.objects.filter(member=None).prefetch_related("blocks")
    serializer_class = LayoutSerializer
    ordering = ["id"]

    def get(self, request: Request) -> Response:
        """The shared layouts that a profile may name."""
        return self.list(request)


urlpatterns = [
    path("user/<str:user_id>/routine/profile", ProfileView.as_view()),
    path("archetypes", ArchetypeList.as_view()),
    path("layouts", LayoutList.as_view()),
]
