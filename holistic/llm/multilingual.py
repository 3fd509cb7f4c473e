"""The two multilingual embedding models of the crisis screen. Their vectors are never stored."""

from functools import partial
from typing import TYPE_CHECKING

from holistic.llm.embedding_files import ModelFiles
from holistic.llm.embedding_loader import Loader

if TYPE_CHECKING:
    from holistic.llm.encoder import Encoder

_VOCABULARY = "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"
GRANITE = ModelFiles(
    "ibm-granite/granite-embedding-107m-multilingual",
    "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    {
        "config.json": "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf",
        "model.safetensors": "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
        "sentencepiece.bpe.model": _VOCABULARY,
    },
)
PARAPHRASE = ModelFiles(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    {
        "config.json": "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        "sentencepiece.bpe.model": _VOCABULARY,
    },
)


def _load(files: ModelFiles) -> "Encoder":
    from holistic.llm.encoder import Encoder

    return Encoder(files.folder)


LOADERS = [Loader(files, partial(_load, files)) for files in (GRANITE, PARAPHRASE)]


def encoders() -> "tuple[Encoder, Encoder] | None":
    """Granite and the paraphrase model, if both are here. Asking starts any download."""
    first, second = (loader.model() for loader in LOADERS)
    return None if isinstance(first, str) or isinstance(second, str) else (first, second)


def await_encoders() -> "tuple[Encoder, Encoder] | None":
    """`encoders`, after giving a first download time to end. Not for a request."""
    if encoders() is None:
        for loader in LOADERS:
            loader.download.wait()
    return encoders()
