"""Sentence embeddings from a small local model. No text leaves the machine."""

import functools
import logging
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from fastembed import TextEmbedding
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
# The model reads a few hundred tokens at most; the rest need not be tokenised.
MAX_CHARACTERS = 2_000

logger = logging.getLogger(__name__)
_loading = threading.Lock()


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


def _model() -> "TextEmbedding | str":
    if os.environ.get("HOLISTIC_EMBEDDINGS", "").strip().lower() in {"off", "0", "false", "no"}:
        return "Embeddings are turned off by HOLISTIC_EMBEDDINGS."
    with _loading:
        return _load_once()


@functools.cache
def _load_once() -> "TextEmbedding | str":
    """A failure is kept too: finding out again would cost every caller a download's timeout."""
    try:
        return _load()
    except Exception as error:  # The hub, the disk and onnxruntime share no exception type.
        logger.warning("The embedding model %s could not be loaded: %s", MODEL, error)
        return f"The embedding model {MODEL} could not be loaded; the server's log says why."


def _load() -> "TextEmbedding":
    # Both libraries read these at import, and otherwise report to their vendors.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    TextEmbedding.add_custom_model(
        model=MODEL,
        sources=ModelSource(hf=MODEL),
        model_file="onnx/model_quantized.onnx",
        pooling=PoolingType.MEAN,
        normalization=True,
        dim=DIMENSIONS,
    )
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "holistic" / "models"
    return TextEmbedding(MODEL, cache_dir=str(cache), threads=1)
