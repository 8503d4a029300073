"""Each label's candidates: the spans that the rule has judged, grouped into phrases."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.special import expit

from spacy_factors.corpus.filters import filters_for, first_reason
from spacy_factors.corpus.matching import Mentions
from spacy_factors.corpus.spaces import unit
from spacy_factors.errors import InputError
from spacy_factors.formats.spelling import fold
from spacy_factors.teacher.answers import Answer
from spacy_factors.teacher.brief import Brief, Known
from spacy_factors.teacher.fitting import fit_tagger
from spacy_factors.teacher.rule.proposals import SpanScores
from spacy_factors.teacher.rule.query import as_written
from spacy_factors.teacher.rule.stages import Workspace, apply_rule
from spacy_factors.teacher.rule.weights import Rule
from spacy_factors.teacher.sample import Sample, mean_by
from spacy_factors.teacher.settings import TeacherSettings

Places = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Candidates:
    """Spans of the sample, in order. They may overlap.

    starts, ends, phrases, log_odds, bounds: (spans,). `bounds` is the probability that the span is one whole name.
    spellings:   (phrases,) each phrase as written. "Go" and "go" are two phrases, and one term.
    occurrences: (phrases,) how often the sample has the phrase, as a candidate or not.
    features:    (phrases, width) unit rows, alike for phrases that one answer should move together.
    reasons:     (phrases,) why a filter drops the phrase, or "".
    fitted:      (spans,) the probability by the tagger that is fitted to labelled texts. It is empty without one.
    """

    starts: np.ndarray
    ends: np.ndarray
    phrases: np.ndarray
    log_odds: np.ndarray
    bounds: np.ndarray
    spellings: np.ndarray
    occurrences: np.ndarray
    features: np.ndarray
    reasons: np.ndarray
    fitted: np.ndarray

    @cached_property
    def keys(self) -> list[str]:
        """(phrases,) each phrase's folded term."""
        return [fold(spelling) for spelling in self.spellings.tolist()]

    @cached_property
    def by_key(self) -> dict[str, list[int]]:
        """Each term's phrases, the most promising first."""
        found: dict[str, list[int]] = {}
        for phrase, key in enumerate(self.keys):
            found.setdefault(key, []).append(phrase)
        return found

    def total(self, values: np.ndarray) -> np.ndarray:
        """From one value a span to each phrase's sum."""
        return np.bincount(self.phrases, values, len(self.spellings))


def save_candidates(path: Path, candidates: Sequence[Candidates]) -> None:
    names = Candidates.__dataclass_fields__
    np.savez(path, **{f"{n}.{name}": getattr(own, name) for n, own in enumerate(candidates) for name in names})


def load_candidates(path: Path) -> list[Candidates]:
    names = Candidates.__dataclass_fields__
    with np.load(path) as arrays:
        return [Candidates(*(arrays[f"{n}.{name}"] for name in names)) for n in range(len(arrays) // len(names))]


def find_all_candidates(
    workspace: Workspace,
    rule: Rule,
    briefs: Sequence[Brief],
    known: Known,
    answers: Mapping[str, Answer],
    settings: TeacherSettings,
    *,
    tags: Mapping[str, str],
) -> list[Candidates]:
    """Apply the rule to each label. tags: each folded word's commonest part of speech, or nothing."""
    found, others = [], [seed for brief in briefs for seed in brief.seeds]
    fitted = fit_tagger(workspace.sample, workspace.looks, known, len(briefs), settings.fitting)
    for number, brief in enumerate(briefs):
        own = known.spans.labels == number
        entities = known.spans.starts[own], known.spans.ends[own]
        accepted = [answer.term for answer in answers.values() if answer.label == brief.label]
        asked = [*others, *(answer.term for answer in answers.values())]
        found.append(
            _find(
                workspace,
                rule,
                brief,
                settings,
                entities=entities,
                fitted=fitted[number],
                accepted=accepted,
                asked=asked,
                tags=tags,
            )
        )
    return found


def _find(
    workspace: Workspace,
    rule: Rule,
    brief: Brief,
    settings: TeacherSettings,
    *,
    entities: Places,
    fitted: SpanScores | None,
    accepted: Sequence[str],
    asked: Sequence[str],
    tags: Mapping[str, str],
) -> Candidates:
    """entities: the spans that are known to have the label. fitted: the scores of the fitted tagger.
    accepted: the terms that answers give it. asked: other terms whose mentions must be candidates.
    """
    sample, name = workspace.sample, brief.description or brief.label
    listed = _mentions(sample, brief.terms)
    mentioned = _mentions(sample, [*brief.counter_examples, *asked])
    places = [mentioned[:2], listed[:2], entities, *([fitted.above(settings.possible)] if fitted else [])]
    given = np.hstack([starts for starts, _ in places]), np.hstack([ends for _, ends in places])

    def apply(seeds: Sequence[str]) -> Candidates:
        proposals, log_odds, features = apply_rule(workspace, rule, seeds, name, given, settings.evidence)
        examples = np.unique(proposals.phrases, return_index=True)[1]
        starts, ends = proposals.starts[examples], proposals.ends[examples]
        spellings = np.array(list(map(sample.corpus.text, starts.tolist(), ends.tolist(), strict=True)))
        occurrences = workspace.runs.count(starts, ends)
        filters = filters_for([*seeds, *brief.terms], tags)
        reasons = np.array([first_reason(spelling, filters) or "" for spelling in spellings.tolist()])
        scores = np.multiply(*fitted.of(proposals.starts, proposals.ends)) if fitted else np.zeros(0)
        return Candidates(*proposals[:3], log_odds, proposals.bounds, spellings, occurrences, features, reasons, scores)

    names = Counter(map(sample.corpus.text, *entities, strict=True))
    further = [*accepted, *(text for text, _ in names.most_common(10 * settings.further_seeds))]
    seeds = _occurring(sample, brief.seeds) + _commonest(sample, further, settings.further_seeds)
    seeds = seeds or _most_central(sample, listed, settings.further_seeds // 2)
    if not seeds:
        raise InputError(f"Nothing that is given for {brief.label} occurs in the texts. Add seeds or texts.")
    candidates = apply(_distinct(seeds))
    if len(listed.starts):
        surest = _surest(candidates, set(map(fold, brief.terms)), settings.further_seeds)
        candidates = apply(_distinct([*seeds, *surest]))
    return candidates


def _distinct(terms: Sequence[str]) -> list[str]:
    first: dict[str, str] = {}
    for term in terms:
        first.setdefault(fold(term), term)
    return list(first.values())


def _mentions(sample: Sample, terms: Sequence[str]) -> Mentions:
    return sample.finder.find(_distinct(terms))


def _occurring(sample: Sample, terms: Sequence[str]) -> list[str]:
    terms = _distinct(terms)
    return [terms[number] for number in np.unique(sample.finder.find(terms).terms)]


def _commonest(sample: Sample, terms: Sequence[str], count: int) -> list[str]:
    terms = _distinct(terms)
    found = sample.finder.find(terms)
    counts = Counter(found.terms[as_written(sample, found, terms)].tolist())
    return [terms[number] for number, _ in counts.most_common(count)]


def _most_central(sample: Sample, listed: Mentions, count: int) -> list[str]:
    """The listed terms that can best stand in for seeds: those that the encoder reads as most like the others."""
    _, examples, numbers, counts = np.unique(listed.terms, return_index=True, return_inverse=True, return_counts=True)
    states = unit(mean_by(numbers, len(counts)) @ (sample.states[listed.starts] + sample.states[listed.ends - 1]))
    merit = states @ states.sum(axis=0) * counts / (counts + 1)
    return [sample.corpus.text(listed.starts[i], listed.ends[i]) for i in examples[np.argsort(-merit)[:count]]]


def _surest(candidates: Candidates, keys: Collection[str], count: int) -> list[str]:
    """Of these folded terms, those that the rule finds most often and believes in."""
    found = candidates.total(expit(candidates.log_odds))
    merit = found**2 / candidates.occurrences**1.5 * (found > 0.3 * candidates.occurrences)
    order = [phrase for phrase in np.argsort(-merit).tolist() if merit[phrase] and candidates.keys[phrase] in keys]
    return candidates.spellings[order[:count]].tolist()
