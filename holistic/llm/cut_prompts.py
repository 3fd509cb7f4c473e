"""Noticing, from the tokens that a server says it read, that it left out part of the prompt."""

import json
import re

from holistic.llm.failures import ProviderError
from holistic.llm.transcript import Reply, Request

# Under this, a count from an unknown server may be a placeholder or leave out what was cached.
SMALLEST_CONTEXT = 2000
# Chinese and Japanese have no spaces, so three characters stand for a word.
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{1,3}|[^\s\u3040-\u30ff\u4e00-\u9fff]+")
_CHARACTERS_IN_A_LONG_TOKEN = 5
MORE_CONTEXT = "Give the model a larger context: see docs/models.md."


def require_whole_prompt(request: Request, reply: Reply, *, is_ollama: bool) -> None:
    """Ollama counts cached tokens too, so any count of its own can be believed."""
    read = reply.input_tokens
    if read < (1 if is_ollama else SMALLEST_CONTEXT):
        return
    text = " ".join(item.text for item in request.transcript)
    if read < _fewest_tokens(text) or _fills_a_context(read, text + json.dumps(request.tools)):
        raise ProviderError(
            f"The server read only {read} tokens of a longer prompt, so its answer was not used. "
            f"{MORE_CONTEXT} A chat template that leaves out messages has the same effect.",
            code="model_input_too_long",
            # A server that counts only what it had not cached gives a tiny count the second time.
            retries=0 if is_ollama else 1,
        )


def _fewest_tokens(text: str) -> float:
    """Tokenizers give each word a token or more, in any language. A tenth is allowed for doubt."""
    words = _WORD.findall(text)
    return 0.9 * min(len(words), len(text) / _CHARACTERS_IN_A_LONG_TOKEN)


def _fills_a_context(read: int, text: str) -> bool:
    """A count at a power of two is seldom chance, so less evidence is needed."""
    is_round = any((read + gap).bit_count() == 1 for gap in range(-2, 3))
    is_long = len(" ".join(text.split())) > read * _CHARACTERS_IN_A_LONG_TOKEN
    return read >= SMALLEST_CONTEXT and is_round and is_long
