"""An event as programs get it, from the API and from a webhook alike."""

from typing import Annotated, Any

from pydantic import Field

from holistic.api.schemas import Schema, Source, Timestamp


class AppEventSchema(Schema):
    id: Annotated[int, Source("number")] = Field(
        description="Send the last one back as `after`.", json_schema_extra={"format": "int64"}
    )
    type: str = Field(description="Such as `plan.updated`. Later releases add more.")
    user_id: Annotated[str | None, Source(lambda event: event.member and event.member.user_id)]
    created_at: Timestamp
    data: dict[str, Any] = Field(description="Ids, and none of the member's words.")
