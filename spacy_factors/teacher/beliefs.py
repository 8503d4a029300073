"""One label's probability for each candidate span: the rule's, corrected by all that the user has said."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit, logit

from spacy_factors.decoding.scheme import Spans
from spacy_factors.formats.spelling import fold
from spacy_factors.teacher.adaptation import Observations, shifts
from spacy_factors.teacher.answers import Answer
from spacy_factors.teacher.brief import Brief
from spacy_factors.teacher.candidates import Candidates
from spacy_factors.teacher.list_evidence import list_evidence
from spacy_factors.teacher.rule.query import has_capitals
from spacy_factors.teacher.settings import TeacherSettings

NEVER = -20.0
# When the rule and the fitted tagger are weighed, neither counts as surer than these log odds.
SUREST = 7.0


class Beliefs:
    """entities: the known spans of this label. labelled: (tokens,) the tokens whose labels are known.

    trust: what the fitted tagger's log odds count, from 0 to 1. The rule's count the rest.
    """

    def __init__(
        self, candidates: Candidates, brief: Brief, entities: Spans, labelled: np.ndarray, settings: TeacherSettings
    ) -> None:
        self.candidates, self._brief, self._settings = candidates, brief, settings
        self._features = candidates.features.astype(np.float32)
        self._spans = candidates.total(np.ones(len(candidates.starts)))
        self._listed = self._phrases_of(brief.terms)
        self._log_odds = candidates.log_odds + self._listing_evidence()[candidates.phrases]
        size = len(labelled) + 1
        self._is_entity = np.isin(candidates.starts * size + candidates.ends, entities.starts * size + entities.ends)
        self._is_known = self._is_entity | (labelled[candidates.starts] & labelled[candidates.ends - 1])
        examples = labelled[entities.starts].sum()
        self._fitted = _fitted_log_odds(candidates, labelled) if len(candidates.fitted) else None
        share = examples / (examples + settings.fitting.half_trust)
        self.trust = 0.0 if self._fitted is None else settings.fitting.trust * share

    def probabilities(self, decided: Mapping[str, Answer]) -> np.ndarray:
        """(spans,) given the seeds, counter-examples and answers, by folded term."""
        candidates, settings, size = self.candidates, self._settings, len(self._spans)
        accepted, other_case, refused, by_model = np.zeros((4, size), dtype=bool)
        for key, answer in decided.items():
            if phrases := candidates.by_key.get(key):
                by_model[phrases] = answer.by_model
                if answer.label != self._brief.label:
                    refused[phrases] = True
                else:
                    written = [p for p in phrases if has_capitals(candidates.spellings[p], answer.term)] or phrases
                    other_case[phrases], accepted[written] = True, True
        log_odds = self._log_odds + self._shifts(decided, accepted, refused, by_model)[candidates.phrases]
        if self._fitted is not None:
            log_odds = (1 - self.trust) * log_odds.clip(-SUREST, SUREST) + self.trust * self._fitted

        own = settings.adaptation.own * (accepted + other_case * ~accepted / 3)
        log_odds += own[candidates.phrases]
        # Only a mention that is part of a longer name escapes a yes.
        is_sure = accepted[candidates.phrases] & (candidates.bounds > settings.whole_name)
        log_odds[is_sure] = log_odds[is_sure].clip(logit(settings.entity) + 0.2)
        barred = refused | ((candidates.reasons != "") | (not self._brief.grow)) & ~(other_case | self._listed)
        log_odds[barred[candidates.phrases]] = NEVER
        return np.where(self._is_known, self._is_entity, expit(log_odds))

    def _shifts(
        self, decided: Mapping[str, Answer], accepted: np.ndarray, refused: np.ndarray, by_model: np.ndarray
    ) -> np.ndarray:
        candidates, settings = self.candidates, self._settings.adaptation
        # Of a term's spellings, only the main one is judged.
        answered, is_seed = np.zeros((2, len(accepted)), dtype=bool)
        seeds = set(map(fold, self._brief.seeds))
        for key in decided:
            if phrases := candidates.by_key.get(key):
                main = next((phrase for phrase in phrases if accepted[phrase]), phrases[0])
                answered[main], is_seed[main] = True, key in seeds and accepted[main]
        seen = candidates.total(self._is_known)
        targets = np.where(answered, accepted, candidates.total(self._is_entity) / seen.clip(1))
        trust = np.where(by_model, settings.model_weight, 1) * np.where(accepted & ~is_seed, settings.yes_weight, 1)
        weights = np.where(answered, trust, np.minimum(np.sqrt(seen), 2))
        # The rule has used the seeds, so alone they move nothing. Beside other evidence they count as answers that
        # were in doubt, or a few counter-examples would pull the whole class down.
        (rows,) = (weights * weights[~is_seed].any()).nonzero()
        prior = np.where(is_seed, 0, self._by_phrase(self._log_odds))
        moved = shifts(self._features, prior, Observations(rows, targets[rows], weights[rows]), settings)
        # A phrase's labelled mentions outvote the rule, which counts as one more mention.
        voted = (seen * targets + expit(prior + moved).clip(1e-3, 1 - 1e-3)) / (seen + 1)
        return np.where((seen > 0) & ~answered, logit(voted) - prior, moved)

    def _phrases_of(self, terms: list[str]) -> np.ndarray:
        """(phrases,) whether the phrase is one of the terms, with its capitals."""
        candidates, found = self.candidates, np.zeros(len(self._spans), dtype=bool)
        for term in terms:
            for phrase in candidates.by_key.get(fold(term), []):
                found[phrase] |= has_capitals(candidates.spellings[phrase], term)
        return found

    def _listing_evidence(self) -> np.ndarray:
        """(phrases,) what the label's `terms` add to the log odds."""
        if not self._listed.any():
            return np.zeros(len(self._spans))
        settings = self._settings.listing
        own, moved = list_evidence(
            self._features,
            self._by_phrase(self.candidates.log_odds),
            self._spans,
            self._listed,
            settings=settings,
            adaptation=self._settings.adaptation,
        )
        # Without growth the list is the class, so a listed phrase gains the most and is not pulled down.
        if not self._brief.grow:
            return settings.most_gained * self._listed
        return moved + np.where(self._listed, own.clip(settings.most_gained / 2, settings.most_gained), own)

    def _by_phrase(self, log_odds: np.ndarray) -> np.ndarray:
        """From the spans' log odds to those of each phrase's mean probability."""
        return logit((self.candidates.total(expit(log_odds)) / self._spans).clip(1e-3, 1 - 1e-3))


def _fitted_log_odds(candidates: Candidates, labelled: np.ndarray) -> np.ndarray:
    """(spans,) the fitted tagger's, lowered as far as the rule finds the label denser in the labelled tokens.

    People often label texts that hold the label, and the tagger then expects it as often in all the others.
    """
    others, own = np.bincount(labelled[candidates.starts], expit(candidates.log_odds), 2)
    enrichment = own / (labelled.sum() + 1) / ((others + 1) / ((~labelled).sum() + 1))
    return logit(candidates.fitted.clip(expit(-SUREST), expit(SUREST))) - np.log(max(1.0, enrichment))
