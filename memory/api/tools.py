from typing import Annotated, Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.accounts.models import Member
from holistic.api.base import ApiView
from holistic.api.openapi import query
from holistic.api.schemas import Schema, one_of
from holistic.llm.tool_declarations import PROVIDERS
from holistic.llm.tools import ToolContext, ToolResult, all_tools, get_tool, only_reads


class ToolsQuery(Schema):
    provider: Annotated[str, one_of(PROVIDERS)] = "openai"


class ToolList(BaseModel):
    tools: list[dict[str, Any]]


@extend_schema(tags=["tools"])
class ToolListView(ApiView):
    @extend_schema(parameters=query(ToolsQuery), responses=ToolList)
    def get(self, request: Request) -> Response:
        """Every tool, declared as a provider wants it."""
        declare = PROVIDERS[self.parse_query(ToolsQuery).provider]
        return Response({"tools": [declare(tool) for tool in all_tools()]})


@extend_schema(tags=["tools"])
class ToolView(ApiView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.writes = not any(t.read_only and t.name == kwargs["name"] for t in all_tools())
        super().initial(request, *args, **kwargs)

    def prepare(self) -> None:
        # As in chat, a look-up for someone new finds nothing, and is no error. It runs in a
        # transaction, which is undone since it stores nothing.
        is_new = not Member.objects.filter(user_id=self.kwargs["user_id"]).exists()
        is_look_up = only_reads(self.kwargs["name"], self.request.data)
        self.writes = not is_look_up or (is_new and not self.api_key.read_only)

    @extend_schema(
        request={"application/json": {"type": "object", "additionalProperties": True}},
        responses=ToolResult,
    )
    def post(self, request: Request, user_id: str, name: str) -> Response:
        """Run a tool for a member. The body is its arguments; its own refusal is `ok: false`."""
        tool = get_tool(name)
        arguments = tool.validate(request.data)
        result = tool.run(ToolContext(self.member, timezone.now(), caller=self.actor), arguments)
        return Response(result.model_dump(mode="json"))
