"""The teacher: from each label's candidates and the user's answers to labels for the sample."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from spacy_factors.decoding.scheme import Spans
from spacy_factors.formats.spelling import fold
from spacy_factors.teacher.answers import Answer
from spacy_factors.teacher.beliefs import Beliefs
from spacy_factors.teacher.brief import Brief, Known
from spacy_factors.teacher.candidates import Candidates
from spacy_factors.teacher.rule.proposals import without_overlaps
from spacy_factors.teacher.settings import TeacherSettings


class Annotation(NamedTuple):
    """The spans that may be entities, in order and without overlaps, and how often training takes each for one."""

    spans: Spans
    shares: np.ndarray


class Labels(NamedTuple):
    """The teacher's view of its sample.

    spans:         the entities, in order.
    probabilities: for each label, those of all its candidates.
    chosen:        for each label, which of its candidates are entities.
    """

    spans: Spans
    annotation: Annotation
    probabilities: list[np.ndarray]
    chosen: list[np.ndarray]


class Teacher:
    """given: the seeds and the counter-examples as answers, by folded term."""

    def __init__(
        self, briefs: Sequence[Brief], candidates: Sequence[Candidates], known: Known, settings: TeacherSettings
    ) -> None:
        self.briefs, self.candidates, self.known, self.settings = briefs, candidates, known, settings
        self.labels = [brief.label for brief in briefs]
        # One label's counter-example may be another's seed, and then the seed stands.
        self.given = {fold(term): Answer(term, None) for brief in briefs for term in brief.counter_examples}
        self._seeds = {fold(term): Answer(term, brief.label) for brief in briefs for term in brief.seeds}
        self.given |= self._seeds
        self._beliefs = [
            Beliefs(
                own, brief, Spans(*np.array(known.spans)[:, known.spans.labels == number]), known.labelled, settings
            )
            for number, (brief, own) in enumerate(zip(briefs, candidates, strict=True))
        ]

    def probabilities(self, answers: Mapping[str, Answer]) -> list[np.ndarray]:
        """For each label, its candidates' probabilities. A counter-example counts only for its own label."""
        return [
            beliefs.probabilities(
                {fold(term): Answer(term, None) for term in brief.counter_examples} | self._seeds | dict(answers)
            )
            for brief, beliefs in zip(self.briefs, self._beliefs, strict=True)
        ]

    def label(self, answers: Mapping[str, Answer]) -> Labels:
        probabilities = self.probabilities(answers)
        starts, ends = (np.concatenate([getattr(own, side) for own in self.candidates]) for side in ("starts", "ends"))
        scores, sizes = np.concatenate(probabilities), [len(own) for own in probabilities]
        numbers, settings = np.arange(len(sizes)).repeat(sizes), self.settings
        possible = without_overlaps(starts, ends, scores, settings.possible)
        best = possible[scores[possible] > settings.entity]
        # A fitted tagger's doubts are worth learning, so its probabilities are sharpened less than the rule's.
        sharpness = settings.sharpness / (1 + np.array([beliefs.trust for beliefs in self._beliefs]))
        shares = expit(sharpness[numbers[possible]] * (logit(scores[possible]) - logit(settings.entity)))
        annotation = Annotation(Spans(starts[possible], ends[possible], numbers[possible]), shares)
        chosen = np.split(np.bincount(best, minlength=len(scores)) > 0, np.cumsum(sizes)[:-1])
        return Labels(Spans(starts[best], ends[best], numbers[best]), annotation, probabilities, chosen)
