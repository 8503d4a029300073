"""The whole network: embedding, encoder, pooling and head."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate, pairwise

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from spacy_factors.decoding.arrays import Floats2d, Ints1d
from spacy_factors.decoding.ragged import batches, cut_windows, starts_of
from spacy_factors.decoding.tokens import BREAKS_BEFORE, Tokens
from spacy_factors.layers.dense import initialize_sized, weights
from spacy_factors.layers.dropout import Dropout
from spacy_factors.layers.head import Head, grown
from spacy_factors.layers.mention_pool import MentionPool
from spacy_factors.layers.row_cache import keys_of
from spacy_factors.layers.types import Backprop, Factor, Screening, Sequences, SharedRows, TagScores, no_backprop

COLUMNS = ["ORTH", "LOWER", "IS_SPACE", "ENT_IOB", BREAKS_BEFORE]
# Prediction cuts a longer text than this into pieces, each with a margin of context.
PIECE, MARGIN = 2048, 32
# It takes about this many tokens at a time, among which many are equal. A wide encoder takes fewer, to save memory.
GROUP, WIDE_GROUP, WIDE = 32_768, 3072, 128

# From this many tokens on, it pays to find the equal ones, for which the encoder's first product is the same.
MANY = 100

# From indices into the batch's tokens, and the lengths of their sequences, to their embeddings.
Embed = Callable[[Ints1d, Ints1d], tuple[Sequences | SharedRows, Backprop]]


def EntityTagger(
    tok2vec: Model, encoder: Model, head: str = "softmax", pool_width: int | None = None
) -> Model[list[Doc], TagScores]:
    """Score the tags of the tokens that are not white space, so that extra spaces change nothing.

    tok2vec:    the factored embedding, a listener, or any other layer from Docs to one array each.
    encoder:    a `Screened` layer.
    head:       "softmax" or "crf".
    pool_width: the width of the layer that pools a word's mentions across its text, or None to do without.
    """
    layers = {"tok2vec": tok2vec, "encoder": encoder, "dropout": Dropout(), "head": Head(kind=head)}
    if pool_width is not None:
        layers["pool"] = MentionPool(width=pool_width)
    factor = tok2vec.get_ref("factor") if tok2vec.name == "factored_embed" else None
    columns = tuple(dict.fromkeys(COLUMNS + (factor.attrs["columns"] if factor else [])))
    return Model(
        "entity_tagger",
        forward,
        init=init,
        layers=list(layers.values()),
        refs={"pool": None, **layers},
        dims={"nO": None},
        attrs={"resize_output": resize_output, "columns": columns, "clean_text": False, "split_passages": False},
    )


def forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[TagScores, Backprop]:
    xp = model.ops.xp
    tokens = Tokens.read(docs, model.attrs["columns"], clean_text=model.attrs["clean_text"])
    words, lengths = tokens.passages() if model.attrs["split_passages"] else tokens.without_spaces()
    if not len(words):
        # A listener must get its gradient all the same.
        arrays, backprop = model.get_ref("tok2vec")(docs, is_train)
        emissions = [xp.zeros((0, model.get_dim("nO")), dtype="float32")]
        scores = TagScores(emissions, None, Screening(words, None), tokens, words, lengths)
        return scores, lambda d_scores: backprop([xp.zeros_like(array) for array in arrays])
    embed = _embedder(model, docs, tokens, is_train)
    if is_train or len(words) <= PIECE:
        return _score(model, embed, tokens, words, lengths, is_train)

    pieces = cut_windows(lengths, size=PIECE, margin=MARGIN)
    emissions, kept, starts = [], [], starts_of(pieces.lengths)
    for part in batches(pieces.lengths, WIDE_GROUP if model.get_ref("encoder").get_dim("nO") > WIDE else GROUP):
        start, sizes = starts[part.start], pieces.lengths[part]
        scores = _score(model, embed, tokens, words[pieces.rows[start : start + sizes.sum()]], sizes, is_train)[0]
        places = start + scores.screening.kept
        centres = pieces.is_centre[places]
        emissions.append(scores.emissions[0][xp.asarray(centres)])
        kept.append(pieces.rows[places[centres]])
    screening = Screening(np.concatenate(kept), None)
    scores = TagScores([xp.concatenate(emissions)], scores.transitions, screening, tokens, words, lengths)
    return scores, lambda d_scores: []


def init(model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    width = model.get_ref("tok2vec").initialize(X=X).get_dim("nO")
    for layer in (model.get_ref("encoder"), model.maybe_get_ref("pool")):
        if layer is not None:
            initialize_sized(layer, nI=width)
            width = layer.get_dim("nO")
    initialize_sized(model.get_ref("head"), nI=width, nO=model.get_dim("nO"))


def resize_output(model: Model, tags: int) -> Model:
    head = model.get_ref("head")
    # thinc's `replace_node` fails on a model with a reference that is None.
    model.layers[model.layers.index(head)] = larger = grown(head, tags)
    model.set_ref("head", larger)
    model.set_dim("nO", tags, force=True)
    return model


def _embedder(model: Model, docs: list[Doc], tokens: Tokens, is_train: bool) -> Embed:
    """The factored embedding can embed any tokens when they are needed. Another layer has to embed all at once."""
    xp, tok2vec = model.ops.xp, model.get_ref("tok2vec")
    if tok2vec.name == "factored_embed":
        if not is_train and len(tokens.table) >= MANY and model.get_ref("encoder").attrs.get("takes_shared_rows"):
            return partial(_embed_distinct, tok2vec.get_ref("factor"), tokens)
        return partial(_embed_each, tok2vec.get_ref("factor"), tokens, is_train)
    arrays, backprop_tok2vec = tok2vec(docs, is_train)
    X = xp.concatenate(arrays)

    def embed(rows: Ints1d, lengths: Ints1d) -> tuple[Sequences, Backprop]:
        def backprop(dY: Floats2d) -> None:
            dX = xp.zeros_like(X)
            dX[xp.asarray(rows)] = dY
            backprop_tok2vec([dX[first:last] for first, last in pairwise([0, *accumulate(tokens.lengths)])])

        return Sequences(X.take(xp.asarray(rows), axis=0), lengths), backprop

    return embed


def _embed_each(
    factor: Factor, tokens: Tokens, is_train: bool, rows: Ints1d, lengths: Ints1d
) -> tuple[Sequences, Backprop]:
    is_all = len(rows) == len(tokens.table) <= PIECE
    X, backprop = factor(tokens if is_all else tokens.select(rows), is_train)
    return Sequences(X, lengths), backprop


def _embed_distinct(factor: Factor, tokens: Tokens, rows: Ints1d, lengths: Ints1d) -> tuple[SharedRows, Backprop]:
    keys, row_of = np.unique(keys_of(factor, tokens.select(rows)), return_inverse=True)
    examples = np.empty(len(keys), dtype=np.int64)
    examples[row_of] = rows
    return SharedRows(factor.predict(tokens.select(examples)), lengths, row_of), no_backprop


def _score(
    model: Model, embed: Embed, tokens: Tokens, rows: Ints1d, lengths: Ints1d, is_train: bool
) -> tuple[TagScores, Backprop]:
    head, pool = model.get_ref("head"), model.maybe_get_ref("pool")
    sequences, backprop_embed = embed(rows, lengths)
    (states, screening), backprop_encoder = model.get_ref("encoder")(sequences, is_train)
    if not is_train and not len(screening.kept):
        # No token passed the screen.
        emissions = [model.ops.xp.empty((0, model.get_dim("nO")), dtype=sequences.rows.dtype)]
        transitions = weights(head, "transitions") if head.name == "crf" else None
        return TagScores(emissions, transitions, screening, tokens, rows, lengths), no_backprop
    if is_train:
        states, backprop_dropout = _each(model.get_ref("dropout"), states, is_train)
    if pool is not None:
        groups = tokens["LOWER"][rows[screening.kept]]
        if len(lengths) > 1:
            texts = lengths.cumsum().searchsorted(screening.kept, side="right").astype(np.uint64)
            groups = groups * np.uint64(0x9E3779B97F4A7C15) + texts
        states, backprop_pool = _each(pool, [(state, groups) for state in states], is_train)
    (emissions, transitions), backprop_head = head(states, is_train)

    def backprop(d_scores: TagScores) -> list[Doc]:
        d_states = backprop_head((d_scores.emissions, d_scores.transitions))
        d_states = backprop_dropout(d_states if pool is None else backprop_pool(d_states))
        backprop_embed(backprop_encoder((d_states, d_scores.screening)))
        return []

    return TagScores(emissions, transitions, screening, tokens, rows, lengths), backprop


def _each(layer: Model, inputs: list, is_train: bool) -> tuple[list[Floats2d], Backprop]:
    if not is_train:
        return [layer.predict(item) for item in inputs], no_backprop
    outputs, callbacks = zip(*[layer(item, is_train) for item in inputs], strict=True)
    return list(outputs), lambda d_outputs: [back(d) for back, d in zip(callbacks, d_outputs, strict=True)]
