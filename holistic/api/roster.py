from typing import Any

from django.db.models import Q
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.accounts.jobs import import_roster, queue_roster
from holistic.accounts.models import Member, MemberQuerySet
from holistic.accounts.roster import MAX_FILE_BYTES
from holistic.accounts.roster_rows import RosterUpload
from holistic.api.base import ApiView, ListView
from holistic.api.job_responses import JobResponse
from holistic.api.members import MemberSchema
from holistic.api.openapi import job_route, job_with, upload_body


class MemberFilter(filters.FilterSet):  # type: ignore[misc]
    q = filters.CharFilter(method="search", max_length=200, label="Part of a name or an id.")
    coach = filters.CharFilter("coaches__username", label="A staff username.")
    tag = filters.CharFilter(method="tagged", label="In any case.")
    is_active = filters.BooleanFilter()

    def search(self, members: MemberQuerySet, name: str, words: str) -> MemberQuerySet:
        for word in words.split():
            members = members.filter(Q(name__icontains=word) | Q(user_id__icontains=word))
        return members

    def tagged(self, members: MemberQuerySet, name: str, tag: str) -> MemberQuerySet:
        return members.tagged(tag)


@extend_schema(tags=["members"])
class MemberList(ListView):
    staff_only = True
    queryset: Any = Member.objects.prefetch_related("coaches", "tags")
    filterset_class = MemberFilter
    ordering = ["user_id"]

    @extend_schema(responses=MemberSchema)
    def get(self, request: Request) -> Response:
        """Members, in the order of their ids."""
        return self.page(self.get_queryset(), MemberSchema.dump_many)


class RosterImported(BaseModel):
    added: int
    updated: int
    unchanged: int
    left_out: list[str]


class RosterImportView(ApiView):
    staff_only = True
    parser_classes = [MultiPartParser]
    max_file_bytes = MAX_FILE_BYTES

    @job_route(
        upload_body(**RosterUpload.model_json_schema()["properties"]),
        job_with("RosterImportJob", RosterImported, kind=import_roster),
        tags=["members"],
    )
    def post(self, request: Request) -> Response:
        """Add and update members from a table. An empty cell changes nothing."""
        file, upload = self.upload(), self.parse(RosterUpload)
        return JobResponse(queue_roster(actor=self.actor, upload=upload, file=file))
