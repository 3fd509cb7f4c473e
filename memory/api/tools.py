from typing import Annotated, Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.accounts.members import ensure_member, find_member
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
        self.writes = not only_reads(self.kwargs["name"], self.request.data)

    @extend_schema(request={"application/json": {"type": "object"}}, responses=ToolResult)
    def post(self, request: Request, user_id: str, name: str) -> Response:
        """Run a tool for a member. The body is its arguments; its own refusal is `ok: false`."""
        tool = get_tool(name)
        arguments = tool.validate(request.data)
        # As in chat, a look-up for someone new finds nothing, and is no error.
        look_up = find_member if self.api_key.read_only else ensure_member
        member = look_up(actor=self.actor, user_id=user_id)
        result = tool.run(ToolContext(member, timezone.now(), caller=self.actor), arguments)
        return Response(result.model_dump(mode="json"))
