"""An embedding model's files: one revision, downloaded in the background and checked."""

import hashlib
import logging
import os
import threading
import time
from dataclasses import dataclass
from pathlib import Path

ANSWER_SECONDS = 4.0
WAIT_SECONDS = 90.0
RETRY_SECONDS = (30, 120, 600, 3_600)

logger = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "holistic" / "models"


@dataclass(frozen=True)
class ModelFiles:
    name: str
    revision: str
    sha256: dict[str, str]

    @property
    def folder(self) -> Path:
        """Where Hugging Face's cache layout keeps this revision."""
        model = cache_folder() / f"models--{self.name.replace('/', '--')}"
        return model / "snapshots" / self.revision

    def are_present(self) -> bool:
        return all((self.folder / name).is_file() for name in self.sha256)

    def faulty(self) -> list[str]:
        """The files that are missing, or are not the pinned ones."""
        return [
            name for name, pinned in self.sha256.items() if _digest(self.folder / name) != pinned
        ]


def _digest(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Download:
    """One process's attempts. Each runs in a thread, and each failure puts the next further off."""

    def __init__(self, files: ModelFiles) -> None:
        self._files = files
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
            _fetch(self._files)
        except Exception as error:  # The hub, its client and the disk share no exception type.
            delay = RETRY_SECONDS[min(self._failures, len(RETRY_SECONDS) - 1)]
            self._failures += 1
            self._next_at = time.monotonic() + delay
            self.error = f"{type(error).__name__}: {str(error).strip().partition(os.linesep)[0]}"
            name = self._files.name
            logger.warning("Could not download %s; next try in %d s. %s", name, delay, self.error)
        else:
            self.error = ""


def _fetch(files: ModelFiles) -> None:
    # The client reads these at import, and otherwise reports to its vendor and draws on the log.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    from huggingface_hub import HfApi

    hub = HfApi(endpoint=os.environ.get("HF_ENDPOINT") or "https://huggingface.co")
    # A download retries for some 20 seconds before it admits that the hub is out of reach.
    hub.model_info(files.name, revision=files.revision, timeout=ANSWER_SECONDS)
    for name in files.faulty():
        link = files.folder / name
        for damaged in (link.resolve(), link):
            damaged.unlink(missing_ok=True)
        hub.hf_hub_download(files.name, name, revision=files.revision, cache_dir=cache_folder())
    if wrong := files.faulty():
        raise ValueError(f"The hub sent other files than those pinned: {', '.join(wrong)}.")
