"""The whole network: embedding, encoder and head."""

from itertools import accumulate, pairwise

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from spacy_factors.layers.dense import initialize_sized
from spacy_factors.layers.dropout import Dropout
from spacy_factors.layers.head import Head, grown
from spacy_factors.layers.mention_pool import MentionPool
from spacy_factors.layers.types import Backprop, Floats, Sequences, TagScores
from spacy_factors.tagging.tokens import Tokens


def EntityTagger(
    tok2vec: Model, encoder: Model, head: str = "softmax", pool_width: int | None = None
) -> Model[list[Doc], TagScores]:
    """Score the tags of every token that is not white space, so that extra spaces change nothing.

    tok2vec:    the factored embedding, a listener, or any other layer from Docs to one array each.
    encoder:    from `Sequences` to a list of states, each of which gets a loss.
    head:       "softmax" or "crf".
    pool_width: the width of the layer that pools a word's mentions across its text, or None to do without.
    """
    layers = {"tok2vec": tok2vec, "encoder": encoder, "dropout": Dropout(), "head": Head(kind=head)}
    if pool_width is not None:
        layers["pool"] = MentionPool(width=pool_width)
    return Model(
        "entity_tagger",
        forward,
        init=init,
        layers=list(layers.values()),
        refs={"pool": None, **layers},
        dims={"nO": None},
        attrs={"resize_output": resize_output},
    )


def forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[TagScores, Backprop]:
    xp, pool = model.ops.xp, model.maybe_get_ref("pool")
    tokens = Tokens.read(docs, ["IS_SPACE", "LOWER"])
    words, lengths = tokens.without_spaces()
    rows = xp.asarray(words)
    X, backprop_tok2vec = model.get_ref("tok2vec")(docs, is_train)
    X = xp.concatenate(X)
    if len(words) < len(X):
        X = X[rows]
    width, dtype = X.shape[1], X.dtype

    if len(words):
        states, backprop_encoder = model.get_ref("encoder")(Sequences(X, lengths), is_train)
    else:
        states = [model.ops.alloc2f(0, model.get_ref("encoder").get_dim("nO"))]
    del X
    states, backprop_dropout = _each(model.get_ref("dropout"), states, is_train)
    if pool is not None:
        texts = np.repeat(np.arange(len(docs), dtype=np.uint64), lengths)
        groups = np.unique(tokens["LOWER"][words] * np.uint64(0x9E3779B97F4A7C15) + texts, return_inverse=True)[1]
        states, backprop_pool = _each(pool, [(state, groups) for state in states], is_train)
    scores, backprop_head = model.get_ref("head")(states, is_train)

    def backprop(d_scores: TagScores) -> list[Doc]:
        dX = xp.zeros((tokens.lengths.sum(), width), dtype=dtype)
        if len(words):
            d_states = backprop_head(d_scores)
            dX[rows] = backprop_encoder(backprop_dropout(d_states if pool is None else backprop_pool(d_states)))
        return backprop_tok2vec([dX[first:last] for first, last in pairwise([0, *accumulate(tokens.lengths)])])

    return scores, backprop


def init(model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    width = model.get_ref("tok2vec").initialize(X=X).get_dim("nO")
    for layer in (model.get_ref("encoder"), model.maybe_get_ref("pool")):
        if layer is not None:
            initialize_sized(layer, nI=width)
            width = layer.get_dim("nO")
    initialize_sized(model.get_ref("head"), nI=width, nO=model.get_dim("nO"))


def resize_output(model: Model, tags: int) -> Model:
    head = model.get_ref("head")
    model.replace_node(head, grown(head, tags))
    model.set_dim("nO", tags, force=True)
    return model


def _each(layer: Model, inputs: list, is_train: bool) -> tuple[list[Floats], Backprop]:
    outputs, callbacks = zip(*(layer(item, is_train) for item in inputs), strict=True)
    return list(outputs), lambda d_outputs: [back(d) for back, d in zip(callbacks, d_outputs, strict=True)]
