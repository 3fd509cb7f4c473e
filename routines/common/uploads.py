"""Queueing an uploaded file, with the form fields that come with it."""

from typing import Any
from zoneinfo import ZoneInfo

from django.core.files import File
from pydantic import Field

from holistic.accounts.actors import Actor
from holistic.accounts.models import Member
from holistic.api.schemas import FormSchema
from holistic.jobs.models import Job
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import Input, JobKind
from routines.common.field_types import ZoneName
from routines.common.job_lane import lane_of


class Upload(FormSchema):
    @classmethod
    def form_fields(cls) -> dict[str, Any]:
        """Their JSON schemas, for the API's description."""
        fields: dict[str, Any] = cls.model_json_schema()["properties"]
        return fields


class ZonedUpload(Upload):
    timezone: ZoneName | None = Field(
        None, description="For times with no offset. Default: the member's."
    )

    def zone_for(self, member: Member) -> ZoneInfo:
        return ZoneInfo(self.timezone or member.timezone)


def queue_upload(
    kind: JobKind[Input], fields: Input, file: "File[Any]", *, actor: Actor, member: Member
) -> Job:
    """It shares the lane of the member's plans, so a plan asked for next has the file's data."""
    return enqueue(kind, fields, actor=actor, member=member, lane=lane_of(member), upload=file)
