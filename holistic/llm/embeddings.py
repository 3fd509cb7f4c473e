"""Sentence embeddings from a small local model. No text leaves the machine."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from holistic.errors import NotConfigured
from holistic.llm.embedding_files import ModelFiles, cache_folder
from holistic.llm.embedding_loader import Loader

if TYPE_CHECKING:
    import numpy as np
    from fastembed import TextEmbedding
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"

DIMENSIONS = 384
# The model reads a few hundred tokens at most; the rest need not be tokenised.
MAX_CHARACTERS = 2_000

WEIGHTS = "onnx/model_quantized.onnx"
# Stored vectors can be compared only with vectors from these same files.
FILES = ModelFiles(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        "config.json": "7135149f7cffa1a573466c6e4d8423ed73b62fd2332c575bf738a0d033f70df7",
        "special_tokens_map.json": (
            "b6d346be366a7d1d48332dbc9fdf3bf8960b5d879522b7799ddba59e76237ee3"
        ),
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "tokenizer_config.json": "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
        WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
)


def embed(texts: Sequence[str]) -> "Vectors | None":
    """One unit vector a text, so a dot product is a cosine. None when there is no model."""
    model = loader.model()
    if isinstance(model, str):
        return None
    import numpy as np

    # The quantised model scales by batch, so only a batch of one always gives the same vector.
    rows = model.embed([text[:MAX_CHARACTERS] for text in texts], batch_size=1)
    return np.array(list(rows), dtype=np.float32).reshape(len(texts), DIMENSIONS)


def require(texts: Sequence[str]) -> "Vectors":
    """`embed` for a job, which can wait for the model and fails without it."""
    reason = await_model()
    if (vectors := embed(texts)) is None:
        raise NotConfigured(reason or "There is no embedding model.")
    return vectors


def unavailable() -> str | None:
    """Why `embed` gives None, as a sentence for the caller; None when it works."""
    return loader.unavailable()


def await_model() -> str | None:
    """`unavailable`, after giving a first download time to end. Not for a request or chat turn."""
    return loader.await_model()


def _load() -> "TextEmbedding":
    # Both libraries read these at import, and otherwise report to their vendors.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(known["model"] != FILES.name for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(
            model=FILES.name,
            sources=ModelSource(hf=FILES.name),
            model_file=WEIGHTS,
            pooling=PoolingType.MEAN,
            normalization=True,
            dim=DIMENSIONS,
        )
    return TextEmbedding(
        FILES.name,
        cache_dir=str(cache_folder()),
        specific_model_path=str(FILES.folder),
        threads=1,
    )


loader = Loader(FILES, _load)
