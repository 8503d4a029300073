"""The component's settings: a bad one is named, and a good one takes effect."""

import numpy as np
import pytest
import spacy

from spacy_factors import errors
from tests.support.runtime import FACTORIES, attribute_factor, entities, examples, factors_of, with_factors


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"head": "hmm"}, "head is 'hmm'"),
        ({"tok2vec": {"width": 0}}, "width is 0"),
        ({"encoder": {"dilations": [1, -2]}}, "dilation is -2"),
        ({"encoder": {"dilations": []}}, "dilations"),
        ({"tok2vec": {"factors": {"word": attribute_factor("COLOUR")}}}, "'COLOUR' is not a token attribute"),
    ],
)
def test_a_bad_setting_is_named(model, message):
    with pytest.raises(errors.ConfigError, match=message):
        spacy.blank("en").add_pipe("idcnn_ner", config={"model": model})


@pytest.mark.parametrize(
    "setting",
    [
        {"temperature": 0},
        {"eagerness": -1},
        {"eagerness": 9},
        {"adversarial": 1.0},
        {"lower_case": 0.6, "upper_case": 0.6},
    ],
)
def test_a_bad_setting_of_the_component_is_named(setting):
    with pytest.raises(errors.ConfigError, match=next(iter(setting))):
        spacy.blank("en").add_pipe("idcnn_ner", config=setting)


@pytest.mark.parametrize("temperature", [1.0, 3.0])
@pytest.mark.parametrize(("eagerness", "found"), [(0.9, []), (1.1, [("heroin", "DRUG")])])
def test_eagerness_takes_an_entity_that_falls_short_by_less(temperature, eagerness, found):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("idcnn_ner", config={"eagerness": eagerness, "temperature": temperature})
    nlp.initialize(lambda: examples(nlp, ["DRUG"]))
    scorer = pipe.model.get_ref("head").layers[0]
    scorer.get_param("W")[:] = 0
    scorer.get_param("b")[:] = [1, -9, -9, -9, 0]
    doc = nlp("heroin")
    assert entities(doc) == found
    assert [e._.confidence for e in doc.ents] == pytest.approx([1 / (1 + np.exp(1 / temperature))] * len(found))


@pytest.mark.parametrize("factory", FACTORIES)
def test_a_configs_factors_replace_the_default_ones(factory):
    pipe = spacy.blank("en").add_pipe(factory, config=with_factors(only=attribute_factor("NORM")))
    assert list(factors_of(pipe)) == ["only"]
