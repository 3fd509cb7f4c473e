"""A BERT or XLM-RoBERTa sentence encoder, run with numpy from its published weights.

Most of the weights are the vocabulary's, of which a text needs a few rows. They stay in the
mapped file, so they cost a process next to no memory and no time to load.
"""

import functools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

Floats = NDArray[np.float32]

START, END, UNKNOWN = 0, 2, 3
MOST_TOKENS = 128
FIRST_POSITION = {"bert": 0, "xlm-roberta": 2}
READ_AS = {"F32": "<f4", "BF16": "<u2"}


def _mapped(path: Path) -> dict[str, NDArray[Any]]:
    """A safetensors file: the length of a JSON header, the header, and then the tensors."""
    file = np.asarray(np.memmap(path, np.uint8, mode="r"))
    start = 8 + int.from_bytes(file[:8].tobytes(), "little")
    header, data = json.loads(file[8:start].tobytes()), file[start:]
    return {
        name: data[slice(*tensor["data_offsets"])].view(kind).reshape(tensor["shape"])
        for name, tensor in header.items()
        if (kind := READ_AS.get(tensor.get("dtype")))
    }


def _floats(stored: NDArray[Any]) -> Floats:
    """numpy has no bfloat16, which is the upper half of a float32."""
    if stored.dtype == np.uint16:
        return (stored.astype(np.uint32) << 16).view(np.float32)
    return np.require(stored, requirements="A")


@functools.cache
def _splitter(model: bytes) -> SentencePieceProcessor:
    """Models with the same vocabulary share one, since it takes tens of megabytes."""
    return SentencePieceProcessor(model_proto=model)


class Encoder:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._first = FIRST_POSITION[config["model_type"]]
        self._pieces = _splitter((folder / "sentencepiece.bpe.model").read_bytes())
        tensors = _mapped(folder / "model.safetensors")
        self._vocabulary = tensors.pop("embeddings.word_embeddings.weight")
        self._weights = {name: _floats(tensor) for name, tensor in tensors.items()}

    def tokens(self, text: str) -> list[int]:
        # The model's ids are one higher than SentencePiece's, whose 0 is the unknown piece.
        pieces = self._pieces.encode(text)[: MOST_TOKENS - 2]
        return [START, *(piece + 1 if piece else UNKNOWN for piece in pieces), END]

    def states(self, texts: Sequence[str]) -> list[Floats]:
        """For each text, a row for each token."""
        weights, ids = self._weights, list(map(self.tokens, texts))
        # The texts lie end to end, so that each weight is read once and nothing is padded.
        starts = np.cumsum([len(each) for each in ids])[:-1]
        positions = np.concatenate([self._first + np.arange(len(each)) for each in ids])
        rows = _floats(self._vocabulary[np.concatenate(ids)])
        rows += weights["embeddings.token_type_embeddings.weight"][0]
        rows += weights["embeddings.position_embeddings.weight"][positions]
        rows = self._normalized("embeddings", rows)
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            parts = (
                np.split(self._linear(f"{layer}.attention.self.{part}", rows), starts)
                for part in ("query", "key", "value")
            )
            attended = np.concatenate(list(map(self._attention, *parts)))
            rows = self._added(f"{layer}.attention.output", attended, rows)
            widened = _gelu(self._linear(f"{layer}.intermediate.dense", rows))
            rows = self._added(f"{layer}.output", widened, rows)
        return np.split(rows, starts)

    def _attention(self, *parts: Floats) -> Floats:
        query, key, value = (p.reshape(len(p), self._heads, -1).swapaxes(0, 1) for p in parts)
        scores = query @ key.swapaxes(1, 2) * query.shape[-1] ** -0.5
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed: Floats = shares / shares.sum(-1, keepdims=True) @ value
        return mixed.swapaxes(0, 1).reshape(parts[0].shape)

    def _linear(self, name: str, rows: Floats) -> Floats:
        return rows @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _added(self, name: str, rows: Floats, before: Floats) -> Floats:
        return self._normalized(name, self._linear(f"{name}.dense", rows) + before)

    def _normalized(self, name: str, rows: Floats) -> Floats:
        centred = rows - rows.mean(-1, keepdims=True)
        scaled: Floats = centred / np.sqrt((centred * centred).mean(-1, keepdims=True) + 1e-12)
        layer = f"{name}.LayerNorm"
        return scaled * self._weights[f"{layer}.weight"] + self._weights[f"{layer}.bias"]


def _gelu(x: Floats) -> Floats:
    """The usual approximation, since numpy has no error function."""
    activated: Floats = 0.5 * x * (1 + np.tanh(0.7978846 * (x + 0.044715 * x * x * x)))
    return activated
