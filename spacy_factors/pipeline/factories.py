"""The two factories: one component, two default models."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from thinc.api import Model

from spacy_factors.pipeline.recognizer import EntityRecognizer

ENCODERS: dict[str, dict[str, Any]] = {
    "idcnn_ner": {"@architectures": "spacy-factors.DilatedCNN.v1", "dilations": [1, 2], "repeats": 2},
    "factored_ner": {"@architectures": "spacy-factors.BiLSTM.v1", "hidden": 100, "window": 64, "margin": 8},
}


def make_recognizer(
    nlp: Language, name: str, model: Model, overwrite: bool, scorer: Callable | None
) -> EntityRecognizer:
    return EntityRecognizer(nlp.vocab, model, name, overwrite=overwrite, scorer=scorer)


for _factory, _encoder in ENCODERS.items():
    Language.factory(
        _factory,
        func=make_recognizer,
        assigns=["doc.ents", "token.ent_iob", "token.ent_type", "span._.confidence"],
        default_config={
            "model": {
                "@architectures": "spacy-factors.EntityTagger.v1",
                "tok2vec": {"@architectures": "spacy-factors.FactoredEmbed.v1", "width": 96, "factors": None},
                "encoder": _encoder,
                "head": "softmax",
                "pool_width": 64,
            },
            "overwrite": False,
            "scorer": {"@scorers": "spacy.ner_scorer.v1"},
        },
        default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
    )
