from django.utils import timezone

from benchmarks.harness.replies import Call, Say
from holistic.llm.tools import ToolContext, call_tool


def respond(text="Here you are.", **fields):
    return calls(Call("respond", {"text_response": text, **fields}))


def calls(*wanted, **options):
    return Say(calls=wanted, **options)


def choose(tool):
    return {"tool": tool, "text_response": ""}


def say(text, **fields):
    """The reply in `schema` mode."""
    return choose("none") | {"text_response": text, **fields}


def chat(api, message="Hello", user="ada"):
    """Take a turn through the route and the queue, and return its result."""
    job = api.job(f"/api/user/{user}/chat", {"message": message})
    assert job["status"] == "succeeded", job["error"]
    return job["result"]


def warnings(result):
    return [(each["field"], each["code"]) for each in result["warnings"]]


def use(name, member, now=None, **arguments):
    return call_tool(name, ToolContext(member, now or timezone.now()), arguments)
