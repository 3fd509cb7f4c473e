"""The embedding model's files: one revision, downloaded in the background and checked."""

import hashlib
import logging
import os
import threading
import time
from pathlib import Path

MODEL = "Xenova/all-MiniLM-L6-v2"
# Stored vectors can be compared only with vectors from these same files.
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = "onnx/model_quantized.onnx"
SHA256 = {
    "config.json": "7135149f7cffa1a573466c6e4d8423ed73b62fd2332c575bf738a0d033f70df7",
    "special_tokens_map.json": "b6d346be366a7d1d48332dbc9fdf3bf8960b5d879522b7799ddba59e76237ee3",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "tokenizer_config.json": "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
ANSWER_SECONDS = 4.0
WAIT_SECONDS = 90.0
RETRY_SECONDS = (30, 120, 600, 3_600)

logger = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "holistic" / "models"


def model_folder() -> Path:
    """Where Hugging Face's cache layout keeps this revision."""
    return cache_folder() / f"models--{MODEL.replace('/', '--')}" / "snapshots" / REVISION


def are_present() -> bool:
    return all((model_folder() / name).is_file() for name in SHA256)


def faulty() -> list[str]:
    """The files that are missing, or are not the pinned ones."""
    paths = {name: model_folder() / name for name in SHA256}
    return [
        name
        for name, path in paths.items()
        if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() != SHA256[name]
    ]


class Download:
    """One process's attempts. Each runs in a thread, and each failure puts the next further off."""

    def __init__(self) -> None:
        self.error = ""
        """Why the last attempt failed."""
        self._failures = 0
        self._next_at = self._wait_until = 0.0
        self._thread: threading.Thread | None = None

    @property
    def is_running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def start_if_due(self) -> None:
        """Call it under a lock."""
        if not self.is_running and time.monotonic() >= self._next_at:
            self._wait_until = time.monotonic() + WAIT_SECONDS
            self._thread = threading.Thread(target=self._attempt, name="embeddings", daemon=True)
            self._thread.start()

    def wait(self) -> None:
        """For the first attempt only: once one has failed, the next is not worth anyone's time."""
        if self._thread and not self._failures:
            self._thread.join(self._wait_until - time.monotonic())

    def _attempt(self) -> None:
        try:
            _fetch()
        except Exception as error:  # The hub, its client and the disk share no exception type.
            delay = RETRY_SECONDS[min(self._failures, len(RETRY_SECONDS) - 1)]
            self._failures += 1
            self._next_at = time.monotonic() + delay
            self.error = f"{type(error).__name__}: {str(error).strip().partition(os.linesep)[0]}"
            logger.warning("Could not download %s; next try in %d s. %s", MODEL, delay, self.error)
        else:
            self.error = ""


def _fetch() -> None:
    # The client reads these at import, and otherwise reports to its vendor and draws on the log.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    from huggingface_hub import HfApi

    hub = HfApi(endpoint=os.environ.get("HF_ENDPOINT") or "https://huggingface.co")
    # A download retries for some 20 seconds before it admits that the hub is out of reach.
    hub.model_info(MODEL, revision=REVISION, timeout=ANSWER_SECONDS)
    for name in faulty():
        link = model_folder() / name
        for damaged in (link.resolve(), link):
            damaged.unlink(missing_ok=True)
        hub.hf_hub_download(MODEL, name, revision=REVISION, cache_dir=cache_folder())
    if wrong := faulty():
        raise ValueError(f"The hub sent other files than those pinned: {', '.join(wrong)}.")
