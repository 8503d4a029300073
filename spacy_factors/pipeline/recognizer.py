"""The trainable component behind `factored_ner` and `idcnn_ner`."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model

from spacy_factors.errors import ConfigError
from spacy_factors.layers.factored_embed import factors_of
from spacy_factors.layers.types import TagScores
from spacy_factors.pipeline.entities import Entities, find_entities, register_confidence, write_entities
from spacy_factors.pipeline.gold import gold_tags, survey_labels
from spacy_factors.pipeline.scoring import own_scores
from spacy_factors.tagging.losses import crf_loss, softmax_loss
from spacy_factors.tagging.ragged import batches
from spacy_factors.tagging.scheme import allowed_tags, count_tags
from spacy_factors.tagging.tokens import Tokens

FORMAT_VERSION = 1
# Prediction takes whole texts up to about this many tokens at a time, whatever the batch size.
BATCH_TOKENS = 16_384


class EntityRecognizer(TrainablePipe):
    """Tags tokens with BILUO, learns from partly labelled text, and gives each entity a confidence."""

    def __init__(
        self, vocab: Vocab, model: Model, name: str, *, overwrite: bool = False, scorer: Callable | None = None
    ) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {"format": FORMAT_VERSION, "labels": []}
        self.overwrite = overwrite
        self.scorer = scorer
        self._rehearsal_model = None
        register_confidence()

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> tuple[str, ...]:
        return self.labels

    def add_label(self, label: str) -> int:
        if not isinstance(label, str) or not label:
            raise ConfigError(f"The label {label!r} is not a name. Pass a string such as 'DRUG'.")
        if label in self.labels:
            return 0
        self.cfg["labels"].append(label)
        self.vocab.strings.add(label)
        if self.model.has_dim("nO"):
            self.set_output(count_tags(len(self.labels)))
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
        factor_files: dict[str, str | None] | None = None,
    ) -> None:
        """Start from random weights.

        labels:       the labels, in place of those found in the examples.
        factor_files: a file for each factor that needs one, by the factor's name. It is copied into the model.
        """
        validate_get_examples(get_examples, "EntityRecognizer.initialize")
        for label in survey_labels(get_examples()) if labels is None else labels:
            self.add_label(label)
        if not self.labels:
            raise ConfigError(f"{self.name} has no labels. Give it examples with entities, or call add_label first.")
        for name, path in (factor_files or {}).items():
            if path is not None:
                self._load_factor(name, Path(path))
        self.model.set_dim("nO", count_tags(len(self.labels)), force=True)
        self.model.initialize(X=[example.predicted for example in islice(get_examples(), 10)])

    def predict(self, docs: Iterable[Doc]) -> list[Entities]:
        docs = list(docs)
        if not self.model.has_dim("nO"):
            raise ConfigError(f"{self.name} is not trained. Call nlp.initialize() and train it, or load a model.")
        lengths = np.array([len(doc) for doc in docs])
        if not lengths.any():
            return [[] for _ in docs]
        # A listener holds its upstream pipe's output per Doc, so the batch may be cut anywhere.
        parts = [docs[part] for part in batches(lengths, BATCH_TOKENS)]
        return [
            entities
            for part in parts
            for entities in find_entities(part, self._on_cpu(self.model.predict(part)), overwrite=self.overwrite)
        ]

    def set_annotations(self, docs: Iterable[Doc], scores: list[Entities]) -> None:
        write_entities(list(docs), scores, self.labels, overwrite=self.overwrite)

    def get_loss(self, examples: Iterable[Example], scores: TagScores) -> tuple[float, TagScores]:
        """The loss, averaged over the encoder's repeats, and its gradient."""
        examples = list(examples)
        emissions, transitions = self._on_cpu(scores)
        allowed = allowed_tags(gold_tags(examples, self.labels), self.model.get_dim("nO"))
        asarray, share = self.model.ops.xp.asarray, 1 / len(emissions)
        if transitions is None:
            losses, d_emissions = zip(*(softmax_loss(rows, allowed) for rows in emissions), strict=True)
            d_transitions = None
        else:
            lengths = Tokens.read([example.predicted for example in examples], ["IS_SPACE"]).without_spaces()[1]
            results = (crf_loss(rows, transitions, allowed, lengths) for rows in emissions)
            losses, d_emissions, d_each = zip(*results, strict=True)
            d_transitions = asarray(share * sum(d_each))
        return share * sum(losses), TagScores([asarray(share * rows) for rows in d_emissions], d_transitions)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        return {**super().score(examples, **kwargs), **own_scores(examples, name=self.name, labels=self.labels)}

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "EntityRecognizer":
        _check_format(srsly.read_json(Path(path) / "cfg"))
        return super().from_disk(path, exclude=exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "EntityRecognizer":
        _check_format(srsly.json_loads(srsly.msgpack_loads(bytes_data).get("cfg", "{}")))
        return super().from_bytes(bytes_data, exclude=exclude)

    def _on_cpu(self, scores: TagScores) -> TagScores:
        to_numpy = self.model.ops.to_numpy
        transitions = None if scores.transitions is None else to_numpy(scores.transitions)
        return TagScores([to_numpy(rows) for rows in scores.emissions], transitions)

    def _load_factor(self, name: str, path: Path) -> None:
        embeddings = [node for node in self.model.walk() if node.name == "factored_embed"]
        factors = {key: f for node in embeddings for key, f in factors_of(node).items() if "load" in f.attrs}
        if name not in factors:
            raise ConfigError(f"factor_files names {name!r}, but the factors that take a file are {sorted(factors)}.")
        factors[name].attrs["load"](factors[name], path)


def _check_format(cfg: dict[str, Any]) -> None:
    if cfg.get("format", FORMAT_VERSION) > FORMAT_VERSION:
        raise ConfigError(f"The model has format {cfg['format']}. Upgrade spacy-factors to load it.")
