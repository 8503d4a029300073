"""The two factories (one component with two default models), and the callback that their configs train with."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

from spacy_factors.pipeline.calibrating import make_calibrate
from spacy_factors.pipeline.recognizer import FactoredRecognizer

MODELS: dict[str, dict[str, Any]] = {
    "idcnn_ner": {
        "encoder": {
            "@architectures": "spacy-factors.DilatedCNN.v1",
            "dilations": [1, 2],
            "repeats": 2,
            "screen_alone": 0.2,
        },
        "head": "softmax",
        "pool_width": 64,
        "tok2vec": {"@architectures": "spacy-factors.FactoredEmbed.v1", "width": 96, "factors": None},
    },
    "factored_ner": {
        "encoder": {
            "@architectures": "spacy-factors.BiLSTM.v1",
            "hidden": 100,
            "window": 64,
            "margin": 8,
            "screen_alone": 0.1,
        },
        "head": "crf",
        "pool_width": 128,
        "tok2vec": {"@architectures": "spacy-factors.FactoredEmbed.v1", "width": 128, "factors": None},
    },
}


def make_recognizer(
    nlp: Language,
    name: str,
    model: Model,
    overwrite: bool,
    spans_key: str | None,
    temperature: float,
    eagerness: float,
    adversarial: float,
    lower_case: float,
    upper_case: float,
    single_lines: float,
    corpus_tokens: float,
    clean_text: bool,
    split_passages: bool,
    scorer: Callable | None,
) -> FactoredRecognizer:
    return FactoredRecognizer(
        nlp.vocab,
        model,
        name,
        overwrite=overwrite,
        spans_key=spans_key,
        temperature=temperature,
        eagerness=eagerness,
        adversarial=adversarial,
        lower_case=lower_case,
        upper_case=upper_case,
        single_lines=single_lines,
        corpus_tokens=corpus_tokens,
        clean_text=clean_text,
        split_passages=split_passages,
        scorer=scorer,
    )


# spaCy imports this module whenever it makes a pipeline, which is before training looks this name up.
registry.callbacks.register("spacy-factors.Calibrate.v1", func=make_calibrate)

for _factory, _model in MODELS.items():
    Language.factory(
        _factory,
        func=make_recognizer,
        assigns=["doc.ents", "token.ent_iob", "token.ent_type", "span._.confidence"],
        default_config={
            "model": {
                "@architectures": "spacy-factors.EntityTagger.v1",
                **_model,
            },
            "overwrite": False,
            "spans_key": None,
            "temperature": 1.0,
            "eagerness": 0.0,
            "adversarial": 0.1,
            "lower_case": 0.15,
            "upper_case": 0.05,
            "single_lines": 0.1,
            "corpus_tokens": 0.2,
            "clean_text": True,
            "split_passages": False,
            "scorer": {"@scorers": "spacy.ner_scorer.v1"},
        },
        default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
    )
