"""Sentence embeddings from a small local model. No text leaves the machine."""

import logging
import os
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from holistic.llm import embedding_files as files

if TYPE_CHECKING:
    import numpy as np
    from fastembed import TextEmbedding
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"

DIMENSIONS = 384
# The model reads a few hundred tokens at most; the rest need not be tokenised.
MAX_CHARACTERS = 2_000
RECHECK_SECONDS = 30.0

logger = logging.getLogger(__name__)


class Loader:
    """Gives the model if its files are here. It never waits for the network."""

    def __init__(self) -> None:
        self.download = files.Download()
        self.error = ""
        """Why sound files could not be loaded."""
        self._model: TextEmbedding | None = None
        self._check_at = 0.0
        self._lock = threading.Lock()

    def model(self) -> "TextEmbedding | str":
        with self._lock:
            # Another process may have finished the download, so the disk comes first.
            if self._model is None and files.are_present() and self._is_worth_checking():
                self._open()
            if self._model is not None:
                return self._model
            if self.error:
                return "The embedding model could not be loaded; the server's log says why."
            self.download.start_if_due()
            if self.download.error:
                return "The embedding model could not be downloaded, and will be tried again."
            return "The embedding model is being downloaded."

    def _is_worth_checking(self) -> bool:
        has_failed = self.error or self.download.error
        return not has_failed or time.monotonic() >= self._check_at

    def _open(self) -> None:
        self._check_at = time.monotonic() + RECHECK_SECONDS
        try:
            self._model, self.error = None if files.faulty() else _load(), ""
        except Exception as error:  # The disk and onnxruntime share no exception type.
            self.error = f"{type(error).__name__}: {error}"
            logger.warning("Could not load %s. %s", files.MODEL, self.error)


loader = Loader()


def embed(texts: Sequence[str]) -> "Vectors | None":
    """One unit vector a text, so a dot product is a cosine. None when there is no model."""
    model = _model()
    if isinstance(model, str):
        return None
    import numpy as np

    # The quantised model scales by batch, so only a batch of one always gives the same vector.
    rows = model.embed([text[:MAX_CHARACTERS] for text in texts], batch_size=1)
    return np.array(list(rows), dtype=np.float32).reshape(len(texts), DIMENSIONS)


def unavailable() -> str | None:
    """Why `embed` gives None, as a sentence for the caller; None when it works."""
    model = _model()
    return model if isinstance(model, str) else None


def await_model() -> str | None:
    """`unavailable`, after giving a first download time to end. Not for a request or chat turn."""
    if unavailable():
        loader.download.wait()
    return unavailable()


def is_off() -> bool:
    return os.environ.get("HOLISTIC_EMBEDDINGS", "").strip().lower() in {"off", "0", "false", "no"}


def _model() -> "TextEmbedding | str":
    return "Embeddings are turned off by HOLISTIC_EMBEDDINGS." if is_off() else loader.model()


def _load() -> "TextEmbedding":
    # Both libraries read these at import, and otherwise report to their vendors.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(known["model"] != files.MODEL for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(
            model=files.MODEL,
            sources=ModelSource(hf=files.MODEL),
            model_file=files.WEIGHTS,
            pooling=PoolingType.MEAN,
            normalization=True,
            dim=DIMENSIONS,
        )
    return TextEmbedding(
        files.MODEL,
        cache_dir=str(files.cache_folder()),
        specific_model_path=str(files.model_folder()),
        threads=1,
    )
