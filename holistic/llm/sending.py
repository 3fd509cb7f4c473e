"""Sending a request in the wire format that suits the server, and vouching for the reply."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from holistic.llm import client, wire_chat, wire_ollama, wire_responses, wire_streams
from holistic.llm.cut_prompts import require_whole_prompt
from holistic.llm.failures import ProviderError
from holistic.llm.transcript import Reply, Request, listener
from holistic.llm.wire_streams import Body

ollama_roots: set[str] = set()


def send(request: Request) -> Reply:
    """Ollama is known by its port or else by its first reply, which is then asked for again."""
    root = settings.OPENAI_BASE_URL.rstrip("/").removesuffix("/v1")
    is_expected = root in ollama_roots or urlsplit(root).port == wire_ollama.PORT
    if is_expected and (reply := _ask_ollama(root, request)):
        return reply
    wire = wire_responses if settings.HOLISTIC_LLM_API == "responses" else wire_chat
    body = {"model": request.model, **wire.write(request), **_options(request)}

    streamed = wire_streams.responses if wire is wire_responses else wire_streams.chat
    if stream := _stream(request, streamed, wire.read):
        counts = wire is wire_chat and request.asks_stream_usage
        body |= {"stream": True} | ({"stream_options": {"include_usage": True}} if counts else {})

    def read(answer: Any) -> tuple[object, Reply]:
        return answer.get("system_fingerprint"), wire.read(answer)

    fingerprint, compatible = client.post(wire.PATH, body, read, stream)
    is_ollama = fingerprint == wire_ollama.FINGERPRINT
    if is_ollama and not is_expected and (reply := _ask_ollama(root, request)):
        return reply
    require_whole_prompt(request, compatible, is_ollama=is_ollama)
    return compatible


def _ask_ollama(root: str, request: Request) -> Reply | None:
    """Nothing, if the server lacks Ollama's own routes, as behind a proxy that passes only /v1."""
    if root not in ollama_roots and not client.has_field(f"{root}/api/version", "version"):
        return None
    ollama_roots.add(root)
    body = {"model": request.model, **wire_ollama.write(request, _options(request))}
    stream = _stream(request, wire_streams.ollama, wire_ollama.read)
    try:
        body["stream"] = stream is not None
        reply = client.post(f"{root}/api/chat", body, wire_ollama.read, stream)
    except ProviderError as error:
        # If it is the model that is missing, the other route says so too.
        if error.code == "model_not_found":
            return None
        raise
    # An old release ignores the request not to cut.
    require_whole_prompt(request, reply, is_ollama=True)
    return reply


def _stream(
    request: Request,
    gather: Callable[[Iterable[Body]], Iterator[Body]],
    read: Callable[[Body], Reply],
) -> client.Stream | None:
    if (hear := listener.get()) is None:
        return None
    hear(request, Reply())

    def pass_on(body: Body) -> None:
        # On this route Ollama may have cut the prompt, and its reply is then not used.
        if body.get("system_fingerprint") != wire_ollama.FINGERPRINT:
            hear(request, read(body))

    return client.Stream(gather, pass_on) if request.may_stream else None


def _options(request: Request) -> dict[str, Any]:
    """The operator's options win, and a null one is not sent."""
    options = {"temperature": request.temperature} | settings.HOLISTIC_LLM_OPTIONS
    return {name: value for name, value in options.items() if value is not None}
