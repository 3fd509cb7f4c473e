"""Loading an embedding model once in each process, if its files are here."""

import logging
import os
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from holistic.llm.embedding_files import Download, ModelFiles

RECHECK_SECONDS = 30.0

Model = TypeVar("Model")
logger = logging.getLogger(__name__)


def is_off() -> bool:
    return os.environ.get("HOLISTIC_EMBEDDINGS", "").strip().lower() in {"off", "0", "false", "no"}


class Loader(Generic[Model]):
    def __init__(self, files: ModelFiles, load: Callable[[], Model]) -> None:
        self.files = files
        self.download = Download(files)
        self.error = ""
        """Why sound files could not be loaded."""
        self._load = load
        self._model: Model | None = None
        self._check_at = 0.0
        self._lock = threading.Lock()

    def model(self) -> Model | str:
        """The model, or a sentence on why there is none. It never waits for the network."""
        if is_off():
            return "Embeddings are turned off by HOLISTIC_EMBEDDINGS."
        with self._lock:
            # Another process may have finished the download, so the disk comes first.
            if self._model is None and self.files.are_present() and self._is_worth_checking():
                self._open()
            if self._model is not None:
                return self._model
            if self.error:
                return "The embedding model could not be loaded; the server's log says why."
            self.download.start_if_due()
            if self.download.error:
                return "The embedding model could not be downloaded, and will be tried again."
            return "The embedding model is being downloaded."

    def unavailable(self) -> str | None:
        model = self.model()
        return model if isinstance(model, str) else None

    def await_model(self) -> str | None:
        """`unavailable`, after giving a first download time to end. Not for a request."""
        if self.unavailable():
            self.download.wait()
        return self.unavailable()

    def _is_worth_checking(self) -> bool:
        has_failed = self.error or self.download.error
        return not has_failed or time.monotonic() >= self._check_at

    def _open(self) -> None:
        self._check_at = time.monotonic() + RECHECK_SECONDS
        try:
            self._model, self.error = None if self.files.faulty() else self._load(), ""
        except Exception as error:  # The disk and the runtimes share no exception type.
            self.error = f"{type(error).__name__}: {error}"
            logger.warning("Could not load %s. %s", self.files.name, self.error)
