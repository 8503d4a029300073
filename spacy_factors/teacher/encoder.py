"""A pretrained encoder that reads words in context. It only teaches: no pipeline ships it."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from safetensors import SafetensorError
from tokenizers import Tokenizer

from spacy_factors.decoding.ragged import batches, starts_of
from spacy_factors.errors import InputError
from spacy_factors.teacher.bert_graph import HEAD, build_graph
from spacy_factors.teacher.checkpoint import Weights, word_pieces

BATCH_PIECES = 384
# Per word. It keeps the longest passage within the encoder's 512 positions.
MOST_PIECES = 7
# The only value that the graph implements, for each of these settings of config.json.
SUPPORTED = {"hidden_act": "gelu", "activation": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
CPU, GPU = "CPUExecutionProvider", "CUDAExecutionProvider"


class Encoder:
    """A BERT or DistilBERT model from a folder with config.json, tokenizer.json and model.safetensors.

    with_head: also load the masked language model, if the folder has one.

    key:        identifies the weights, wherever the folder lies.
    embeddings: (pieces, width) the input embedding of each word piece.
    biases:     (pieces,) the masked language model's, or None without one.
    """

    def __init__(self, folder: Path, *, with_head: bool = False) -> None:
        try:
            config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
            _check(config, folder)
            weights = Weights(folder / "model.safetensors")
            self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
            self.biases = weights[f"{HEAD}.bias"] if with_head and f"{HEAD}.bias" in weights else None
            self._session = _start(partial(build_graph, weights, config, with_head=self.biases is not None))
        except InputError:
            raise
        except (SafetensorError, ValueError, KeyError) as error:
            raise InputError(
                f"A file of the encoder in {folder} is cut short or damaged ({error}). Delete it, and get it again."
            ) from error
        self.key = hashlib.sha256(weights["embeddings.LayerNorm.bias"].tobytes()).hexdigest()[:12]
        self.vocabulary, self.embeddings = word_pieces(folder)
        self._positions = weights["embeddings.position_embeddings.weight"]
        if "embeddings.token_type_embeddings.weight" in weights:
            self._positions = self._positions + weights["embeddings.token_type_embeddings.weight"][0]
        self._first, self._last = self._tokenizer.encode("", padding=None).ids

    def pieces(self, words: Sequence[str]) -> list[list[int]]:
        """Each word's pieces. An invisible character has none, and gets the padding piece."""
        encodings = self._tokenizer.encode_batch(list(words), add_special_tokens=False, padding=None, truncation=None)
        return [found.ids[:MOST_PIECES] or [0] for found in encodings]

    def encode(self, passages: Sequence[list[str]], *, head: bool = False) -> Iterator[tuple[int, np.ndarray]]:
        """Each passage's index and its (words, width) states, shortest first. A word's state is its pieces' mean.

        head: give the masked language model's states instead of the middle layers'.
        """
        words = list({word for passage in passages for word in passage})
        pieces = dict(zip(words, self.pieces(words), strict=True))
        split = [[pieces[word] for word in passage] for passage in passages]
        sizes = np.array([2 + sum(map(len, passage)) for passage in split])
        order = np.argsort(sizes, kind="stable")
        parts = [order[part].tolist() for part in batches(sizes[order], BATCH_PIECES)]
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            results = pool.map(lambda part: self._run([split[index] for index in part], int(head)), parts)
            for part, states in zip(parts, results, strict=True):
                yield from zip(part, states, strict=True)
        finally:
            pool.shutdown(cancel_futures=True)

    def _run(self, passages: list[list[list[int]]], output: int) -> list[np.ndarray]:
        rows = [[self._first, *chain.from_iterable(passage), self._last] for passage in passages]
        ids, mask = np.zeros((2, len(rows), max(map(len, rows))), dtype=np.int32)
        for number, row in enumerate(rows):
            ids[number, : len(row)], mask[number, : len(row)] = row, 1
        embeddings = self.embeddings[ids] + self._positions[: ids.shape[1]]
        states = self._session.run(None, {"embeddings": embeddings, "mask": mask})[output]
        pooled = []
        for passage, piece_states in zip(passages, states, strict=True):
            sizes = np.array([len(word) for word in passage])
            sums = np.add.reduceat(piece_states[1 : 1 + sizes.sum()], starts_of(sizes))
            pooled.append(sums / sizes[:, None].astype(np.float32))
        return pooled


def _start(build: Callable[..., bytes]) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Whole batches run side by side, which is faster than splitting one and gives the same result on any machine.
    options.intra_op_num_threads = 1
    if GPU in onnxruntime.get_available_providers():
        session = onnxruntime.InferenceSession(build(quantized=False), options, providers=[GPU, CPU])
        # The GPU build of ONNX Runtime offers that provider even on a machine that has no GPU.
        if GPU in session.get_providers():
            return session
    return onnxruntime.InferenceSession(build(quantized=True), options, providers=[CPU])


def _check(config: dict[str, Any], folder: Path) -> None:
    if config.get("model_type") not in ("bert", "distilbert"):
        raise InputError(f"The encoder in {folder} is a {config.get('model_type')} model. Use a BERT or DistilBERT.")
    for setting, value in SUPPORTED.items():
        if config.get(setting, value) != value:
            raise InputError(
                f"The encoder in {folder} has {setting} = {config[setting]!r}. Use one that has {value!r} there."
            )
