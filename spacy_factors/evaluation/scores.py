"""Exact-span precision, recall and F1, by character offsets, so that a difference in tokens counts as a miss."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spacy.language import Language

from spacy_factors.texts.gold import CharSpan, GoldText


@dataclass(frozen=True)
class Score:
    right: int
    found: int
    wanted: int

    @property
    def precision(self) -> float:
        return self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.wanted, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.found + self.wanted, 1)

    def to_dict(self) -> dict[str, float]:
        return {"p": self.precision, "r": self.recall, "f": self.f1}


def predict_spans(nlp: Language, texts: Iterable[str]) -> list[list[CharSpan]]:
    return [[(entity.start_char, entity.end_char, entity.label_) for entity in doc.ents] for doc in nlp.pipe(texts)]


def score(gold: Sequence[GoldText], predicted: Sequence[Sequence[CharSpan]], *, label: str | None = None) -> Score:
    """The score over all labels, or on one."""
    right = found = wanted = 0
    for text, spans in zip(gold, predicted, strict=True):
        truth, guess = ({span for span in group if label in (None, span[2])} for group in (text.spans, spans))
        right, found, wanted = right + len(truth & guess), found + len(guess), wanted + len(truth)
    return Score(right, found, wanted)
