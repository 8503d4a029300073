"""The commands that write small tables of vectors for training on labelled data."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any


def add_commands(commands: Any) -> None:
    parser = commands.add_parser("pieces", help="write an encoder's word-piece vectors, for --paths.pieces")
    parser.add_argument("output", type=Path, metavar="OUTPUT.npz")
    parser.add_argument("--language", default="en", metavar="CODE", help="which chooses the encoder (default: en)")
    parser.add_argument("--encoder", default="auto", metavar="NAME", help="a folder, or a Hugging Face model")
    parser.add_argument("--width", type=int, default=192, metavar="N", help="default: 192")
    parser.set_defaults(run=_pieces)

    parser = commands.add_parser(
        "shrink", help="write the commonest words' vectors, for --paths.small_vectors", add_arguments=_shrink_arguments
    )
    parser.set_defaults(run=_shrink)


def _shrink_arguments(parser: ArgumentParser) -> None:
    from spacy_factors.training.small_tables import WIDTH, WORDS

    parser.add_argument("source", metavar="VECTORS", help="a spaCy pipeline, or a word2vec, GloVe or fastText file")
    parser.add_argument("output", type=Path, metavar="OUTPUT.npz")
    parser.add_argument("--words", type=int, default=WORDS, metavar="N", help=f"default: {WORDS}")
    parser.add_argument("--width", type=int, default=WIDTH, metavar="N", help=f"default: {WIDTH}")


def _pieces(options: Namespace) -> None:
    from spacy_factors.training.small_tables import save_pieces

    rows, width = save_pieces(options.output, encoder=options.encoder, language=options.language, width=options.width)
    print(f"Wrote {rows:,} word pieces of width {width} to {options.output}")


def _shrink(options: Namespace) -> None:
    from spacy_factors.training.small_tables import save_vectors

    rows, width = save_vectors(options.output, source=options.source, words=options.words, width=options.width)
    print(f"Wrote {rows:,} words of width {width} to {options.output}")
