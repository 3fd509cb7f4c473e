"""The official client, against the command and against the server in this process."""

import asyncio
import json
from datetime import datetime, timedelta

import pytest
from asgiref.sync import async_to_sync
from django.core.management import CommandError, call_command
from mcp import Client, MCPError, StdioServerParameters

from benchmarks.harness.server import HOLISTIC, command, installation
from holistic.accounts.models import Member
from holistic.llm.mcp_server import MemberTools, server_for
from holistic.llm.tools import all_tools
from holistic.privacy.erasure import erase_member
from memory.models import Fact
from tests.support.plans import DAY, tasks_of

TEA = {"category": "preference", "key": "tea", "value": "rooibos ☕"}


def test_a_client_lists_tools_stores_and_recalls_a_fact_and_moves_a_task():
    async def session(env, move):
        program, *arguments = [*HOLISTIC, "mcp", "--user", "ada"]
        async with Client(StdioServerParameters(command=program, args=arguments, env=env)) as mcp:
            return [
                await mcp.list_tools(),
                await mcp.call_tool("store_user_info", TEA),
                await mcp.call_tool("recall_user_info", {"category": "all"}),
                await mcp.call_tool("move_plan_task", move),
            ]

    with installation(HOLISTIC_EMBEDDINGS="off") as env:
        show = ["plan", "--user", "ada", "--date", DAY, "--json"]
        task = max(tasks_of(json.loads(command(env, *show))), key=lambda each: each["minutes"])
        later = datetime.fromisoformat(task["starts_at"]) + timedelta(minutes=5)
        move = {"task": task["id"], "date": DAY, "start_time": f"{later:%H:%M}", "minutes": 5}
        listed, stored, recalled, moved = asyncio.run(session(env, move))
        after = {each["id"]: each for each in tasks_of(json.loads(command(env, *show)))}

    assert [tool.name for tool in listed.tools] == [tool.name for tool in all_tools()]
    assert (stored.is_error, recalled.is_error, moved.is_error) == (False, False, False)
    assert recalled.structured_content["data"] == {"facts": [{"id": 1, **TEA}]}
    assert json.loads(recalled.content[0].text) == recalled.structured_content
    assert datetime.fromisoformat(after[task["id"]]["starts_at"]) == later


@async_to_sync
async def ask(offered, method, *arguments):
    async with Client(server_for(offered)) as client:
        try:
            return await getattr(client, method)(*arguments)
        except MCPError as error:
            return error


def refusal(offered, name, arguments):
    result = ask(offered, "call_tool", name, arguments)
    assert result.is_error
    return result.structured_content["message"]


def test_bad_arguments_and_another_members_id_are_refused(transactional_db, ada, bob):
    offered = MemberTools("ada")
    assert refusal(offered, "store_user_info", {**TEA, "user_id": "bob"}).startswith("user_id: ")
    assert refusal(offered, "store_user_info", None).startswith("category: ")
    assert ask(offered, "call_tool", "nope", {}).message == "There is no tool named 'nope'."
    assert not Fact.objects.exists()


def test_read_only_offers_no_tool_that_writes(transactional_db, ada):
    offered = MemberTools("ada", read_only=True)
    assert {tool.annotations.read_only_hint for tool in ask(offered, "list_tools").tools} == {True}
    assert isinstance(ask(offered, "call_tool", "store_user_info", TEA), MCPError)


def test_the_first_call_creates_a_member_and_none_brings_them_back(transactional_db):
    offered = MemberTools("new")
    ask(offered, "list_tools")
    assert not Member.objects.exists()
    ask(offered, "call_tool", "store_user_info", TEA)
    erase_member(member=Member.objects.get(user_id="new", facts__value=TEA["value"]))

    assert refusal(offered, "store_user_info", TEA) == "This member has been erased."
    assert not Member.objects.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--user", "a/b"], "can't hold a slash"), (["--user", "x", "--read-only"], "no such member")],
)
def test_the_command_refuses_before_it_serves(db, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("mcp", *arguments)
