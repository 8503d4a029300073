"""The trainable component behind `factored_ner` and `idcnn_ner`."""

import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from spacy_factors.decoding.cleaning import clean_text
from spacy_factors.decoding.ragged import batches
from spacy_factors.decoding.scheme import count_tags
from spacy_factors.decoding.spelling import fold
from spacy_factors.errors import ConfigError, require_share
from spacy_factors.layers.combination import factors_of
from spacy_factors.layers.types import TagScores
from spacy_factors.pipeline.entities import Found, find_spans
from spacy_factors.pipeline.gold import gold_tags, spans_of, survey_labels, tags_of_words
from spacy_factors.pipeline.loss import tagger_loss
from spacy_factors.pipeline.names import name_of
from spacy_factors.pipeline.patterns import check_pattern, find_matches
from spacy_factors.pipeline.rehearsal import rehearse
from spacy_factors.pipeline.scoring import own_scores
from spacy_factors.pipeline.updating import learn_from
from spacy_factors.pipeline.variation import Variation
from spacy_factors.pipeline.writing import register_confidence, with_matches, write_entities, write_spans

# A component of format 2 was trained on text as it stood, so it goes on reading text that way.
# Its screen also has only the lower threshold.
FORMAT_VERSION, OLDEST_FORMAT = 3, 2
# Prediction takes whole texts up to about this many tokens at a time, whatever the batch size.
BATCH_TOKENS = 28_000
# The search skips tokens that are almost surely outside. A higher eagerness could change their tags too.
MOST_EAGERNESS = 5


class FactoredRecognizer(TrainablePipe):
    """Tags tokens with BILUO, learns from partly labelled text, and gives each entity a confidence."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        overwrite: bool = False,
        spans_key: str | None = None,
        temperature: float = 1.0,
        eagerness: float = 0.0,
        adversarial: float = 0.0,
        lower_case: float = 0.0,
        upper_case: float = 0.0,
        single_lines: float = 0.0,
        corpus_tokens: float = 0.0,
        clean_text: bool = True,
        split_passages: bool = False,
        scorer: Callable | None = None,
    ) -> None:
        if not temperature > 0:
            raise ConfigError(f"The setting temperature is {temperature!r}. Set it to a number above 0.")
        check_eagerness(eagerness)
        require_share(adversarial=adversarial)
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {"format": FORMAT_VERSION, "labels": []}
        self.overwrite = overwrite
        self.spans_key = spans_key
        self.temperature = temperature
        self._eagerness = eagerness
        self.adversarial = adversarial
        self.variation = Variation(lower_case, upper_case, single_lines, corpus_tokens)
        self.clean_text = clean_text
        self.split_passages = split_passages
        self.scorer = scorer
        self._apply_settings()
        # `nlp.resume_training` puts a copy of the model here.
        self._rehearsal_model: Model | None = None
        register_confidence()

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> tuple[str, ...]:
        return self.labels

    @property
    def eagerness(self) -> float:
        return self._eagerness

    @eagerness.setter
    def eagerness(self, value: float) -> None:
        self._eagerness = value
        self._apply_settings()

    @property
    def is_listener(self) -> bool:
        """Whether the model reads another component's token vectors."""
        return any(isinstance(node, Tok2VecListener) for node in self.model.walk())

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

    def set_names(self, names: Mapping[str, str]) -> None:
        """Give each entity an `id_`: the name of its term here, in any letter case, or else its folded text."""
        self.cfg["names"] = {fold(term): name for term, name in names.items()}

    def set_patterns(self, patterns: Mapping[str, Sequence[str]]) -> None:
        """Make every match of a label's regular expressions an entity, whatever the model predicts."""
        for label, own in patterns.items():
            for pattern in own:
                check_pattern(label, pattern)
        self.cfg["patterns"] = {label: list(own) for label, own in patterns.items() if own}
        for label in self.cfg["patterns"]:
            self.add_label(label)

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
        # spaCy's check would read the whole corpus, which training then reads again.
        validate_get_examples(lambda: list(islice(get_examples(), 10)), "FactoredRecognizer.initialize")
        for label in survey_labels(get_examples(), self.spans_key) if labels is None else labels:
            self.add_label(label)
        if not self.labels:
            raise ConfigError(f"{self.name} has no labels. Give it examples with entities, or call add_label first.")
        for name, path in (factor_files or {}).items():
            if path is not None:
                self._load_factor(name, Path(path))
        self.cfg.pop("calibration", None)
        self.model.set_dim("nO", count_tags(len(self.labels)), force=True)
        self.model.initialize(X=[example.predicted for example in islice(get_examples(), 10)])

    def predict(self, docs: Iterable[Doc]) -> list[Found]:
        docs = list(docs)
        if not self.model.has_dim("nO"):
            raise ConfigError(f"{self.name} is not trained. Call nlp.initialize() and train it, or load a model.")
        sizes = [len(doc) for doc in docs]
        if not any(sizes):
            return [Found([], had_entities=False) for _ in docs]
        # A listener holds its upstream pipe's output per Doc, so the batch may be cut anywhere.
        parts = [slice(None)] if sum(sizes) <= BATCH_TOKENS else batches(np.array(sizes), BATCH_TOKENS)
        found = []
        for part in parts:
            found += find_spans(
                self.model.ops,
                self.model.predict(docs[part]),
                around_entities=self._keeps_earlier_entities,
                temperature=self.temperature,
                eagerness=self.eagerness,
                calibration=self.cfg.get("calibration"),
            )
        return found

    def set_annotations(self, docs: Iterable[Doc], scores: list[Found]) -> None:
        # An unpickled component, as in a worker process, never ran its constructor.
        register_confidence()
        labels, names, patterns = self.cfg["labels"], self.cfg.get("names"), self.cfg.get("patterns")
        for doc, (found, had_entities) in zip(docs, scores, strict=True):
            spans = [(Span(doc, start, end, labels[label]), confidence) for start, end, label, confidence in found]
            if names is not None:
                for span, _ in spans:
                    span.id_ = name_of(span.text, names, self.vocab.lang)
            if patterns and (matches := find_matches(patterns, doc.text)):
                around = had_entities and self._keeps_earlier_entities
                spans = with_matches(doc, spans, matches, name_of=self._name_of_match, around_entities=around)
            if self.spans_key is None:
                write_entities(doc, spans, had_entities=had_entities, overwrite=self.overwrite)
            else:
                write_spans(doc, spans, labels, had_entities=had_entities, key=self.spans_key)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples = list(examples)
        validate_examples(examples, "FactoredRecognizer.update")
        # `spacy train` does not initialise a sourced component, so it meets new labels here.
        for label in sorted(
            {span.label_ for example in examples for span in spans_of(example.reference, self.spans_key)}
        ):
            self.add_label(label)
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if not any(len(example.predicted) for example in examples):
            return losses
        set_dropout_rate(self.model, drop)
        losses[self.name] += learn_from(
            self.model,
            examples,
            labels=self.labels,
            spans_key=self.spans_key,
            # A listener gets its upstream pipe's output for the texts as they are.
            variation=Variation() if self.is_listener else self.variation,
            adversarial=self.adversarial,
        )
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    def rehearse(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Train on the entities that the model found in these texts when `nlp.resume_training` was called."""
        losses, earlier = {} if losses is None else losses, self._rehearsal_model
        losses.setdefault(self.name, 0.0)
        if earlier is None or not earlier.has_dim("nO"):
            warnings.warn(
                f"{self.name} has nothing to rehearse. Train it, then call nlp.resume_training.", stacklevel=2
            )
        elif self.is_listener:
            warnings.warn(f"{self.name} cannot rehearse as a listener. Call nlp.replace_listeners first.", stacklevel=2)
        elif docs := [example.predicted for example in examples if len(example.predicted)]:
            set_dropout_rate(self.model, drop)
            losses[self.name] += rehearse(self.model, earlier, docs)
            if sgd not in (None, False):
                self.finish_update(sgd)
        return losses

    def get_loss(self, examples: Iterable[Example], scores: TagScores) -> tuple[float, TagScores]:
        examples = list(examples)
        tags, docs = gold_tags(examples, self.labels, self.spans_key), [example.predicted for example in examples]
        return tagger_loss(self.model.ops, scores, tags_of_words(tags, docs, scores.words))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        shared = super().score(examples, **kwargs) if self.spans_key is None else {}
        return {**shared, **own_scores(examples, name=self.name, labels=self.labels, spans_key=self.spans_key)}

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> FactoredRecognizer:
        _check_format(srsly.read_json(Path(path) / "cfg"))
        super().from_disk(path, exclude=exclude)
        self._apply_settings()
        return self

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> FactoredRecognizer:
        _check_format(srsly.json_loads(srsly.msgpack_loads(bytes_data).get("cfg", "{}")))
        super().from_bytes(bytes_data, exclude=exclude)
        self._apply_settings()
        return self

    @property
    def _keeps_earlier_entities(self) -> bool:
        return not self.overwrite and self.spans_key is None

    def _name_of_match(self, text: str) -> str:
        """A code that is not a listed term keeps its letter case."""
        written = " ".join(clean_text(text).split())
        return self.cfg.get("names", {}).get(fold(written), written)

    def _apply_settings(self) -> None:
        """Tell the network how to read text. Loading weights also loads the values that they were saved with."""
        is_old = self.cfg["format"] == OLDEST_FORMAT
        self.model.attrs.update(clean_text=self.clean_text and not is_old, split_passages=self.split_passages)
        self.model.get_ref("encoder").attrs["leniency"] = math.inf if is_old else self.eagerness

    def _load_factor(self, name: str, path: Path) -> None:
        embeddings = [node for node in self.model.walk() if node.name == "combination"]
        factors = {key: f for node in embeddings for key, f in factors_of(node).items() if "load" in f.attrs}
        if name not in factors:
            raise ConfigError(f"factor_files names {name!r}, but the factors that take a file are {sorted(factors)}.")
        factors[name].attrs["load"](factors[name].attrs, path)


def check_eagerness(eagerness: float) -> None:
    if not 0 <= eagerness <= MOST_EAGERNESS:
        raise ConfigError(f"The setting eagerness is {eagerness!r}. Set it to a number from 0 to {MOST_EAGERNESS}.")


def _check_format(cfg: dict[str, Any]) -> None:
    if not OLDEST_FORMAT <= (version := cfg.get("format", FORMAT_VERSION)) <= FORMAT_VERSION:
        remedy = "Upgrade spacy-factors to load it." if version > FORMAT_VERSION else "Train it again."
        raise ConfigError(
            f"The model has format {version}, and this version reads {OLDEST_FORMAT} to {FORMAT_VERSION}. {remedy}"
        )
