"""Audio to text, and text to a picture. Each is off until its model is set."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.conf import settings

from holistic.errors import NotConfigured
from holistic.llm.failures import ModelFailure
from holistic.llm.retries import logged, with_retries
from holistic.text.sanitize import storable

TRANSCRIPTION = "transcription"

Result = TypeVar("Result")

# The provider reads the format from the file's extension.
AUDIO_TYPES = {
    "flac": "audio/flac",
    "m4a": "audio/mp4",
    "mp3": "audio/mpeg",
    "mp4": "audio/mp4",
    "ogg": "audio/ogg",
    "wav": "audio/wav",
    "webm": "audio/webm",
}
# Where each format's signature starts, and what it is.
_SIGNATURES: list[tuple[int, bytes | tuple[bytes, ...], str]] = [
    (0, b"\x89PNG", "image/png"),
    (0, b"\xff\xd8\xff", "image/jpeg"),
    (0, b"GIF8", "image/gif"),
    (8, b"WEBP", "image/webp"),
    (8, b"WAVE", "audio/wav"),
    (0, b"fLaC", "audio/flac"),
    (0, b"OggS", "audio/ogg"),
    (0, b"\x1a\x45\xdf\xa3", "audio/webm"),
    (4, (b"ftypM4A", b"ftypmp4", b"ftypiso"), "audio/mp4"),
    (0, (b"ID3", b"\xff\xfb", b"\xff\xfa", b"\xff\xf3", b"\xff\xf2", b"\xff\xe3"), "audio/mpeg"),
]


@dataclass(frozen=True)
class Media:
    content_type: str
    content: bytes

    @property
    def is_image(self) -> bool:
        return self.content_type.startswith("image/")

    def data_url(self) -> str:
        return f"data:{self.content_type};base64,{base64.b64encode(self.content).decode()}"


def identify(content: bytes, name: str = "") -> Media | None:
    """A picture or recording that providers take. Only a recording may be known by its name."""
    known = [kind for start, marks, kind in _SIGNATURES if content.startswith(marks, start)]
    content_type = known[0] if known else AUDIO_TYPES.get(name.rpartition(".")[2].lower())
    return Media(content_type, content) if content_type else None


def require_transcription_model() -> str:
    return _required("HOLISTIC_TRANSCRIPTION_MODEL", "Audio is off.")


def require_image_model() -> str:
    return _required("HOLISTIC_IMAGE_MODEL", "Pictures are off.")


def transcribe(audio: Media) -> str:
    model = require_transcription_model()
    extension = next(name for name, kind in AUDIO_TYPES.items() if kind == audio.content_type)
    file = (f"audio.{extension}", audio.content, audio.content_type)
    return _call(
        TRANSCRIPTION,
        model,
        lambda sdk: storable(sdk.audio.transcriptions.create(model=model, file=file).text).strip(),
    )


def draw(prompt: str) -> Media:
    model = require_image_model()
    # GPT image models always send the picture, and refuse the option that others need for that.
    options = {} if "gpt-image" in model else {"response_format": "b64_json"}

    def request(sdk: Any) -> Media:
        encoded = sdk.images.generate(model=model, prompt=prompt, **options).data[0].b64_json
        picture = identify(base64.b64decode(encoded))
        if not (picture and picture.is_image):
            raise ValueError
        return picture

    return _call("image", model, request)


def _required(setting: str, consequence: str) -> str:
    if model := getattr(settings, setting):
        return str(model)
    raise NotConfigured(f"{consequence} Set {setting}.")


def _call(purpose: str, model: str, request: Callable[[Any], Result]) -> Result:
    from holistic.llm.client import sdk, typed_failures

    def attempt() -> Result:
        with logged(purpose, model), typed_failures():
            try:
                return request(sdk())
            except (ValueError, LookupError, TypeError, AttributeError):
                detail = f"The provider's answer holds no {purpose}."
                raise ModelFailure(detail, code="model_bad_response") from None

    # A recording may be a cry for help, and can be screened only once it is text.
    return with_retries(attempt, despite_quota=purpose == TRANSCRIPTION)
