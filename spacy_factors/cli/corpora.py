"""The commands that prepare corpora."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any


def add_commands(commands: Any) -> None:
    parser = commands.add_parser("convert", help="turn a column file or Prodigy-style JSONL into a DocBin")
    parser.add_argument("source", type=Path, metavar="INPUT", help="a column file, or JSONL with text and spans")
    parser.add_argument("output", type=Path, metavar="OUTPUT.spacy")
    add_column_options(parser)
    parser.add_argument("--language", default="en", metavar="CODE", help="whose tokenizer splits JSONL (default: en)")
    parser.set_defaults(run=_convert)


def add_column_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--columns",
        type=lambda names: names.split(","),
        metavar="NAMES",
        help="a column file's columns, such as word,pos,chunk,ner, with _ for one to skip",
    )
    parser.add_argument("--sentences", action="store_true", help="take a column file by sentences, not by documents")


def _convert(options: Namespace) -> None:
    from spacy_factors.workflow.convert import convert

    done = convert(
        options.source, options.output, columns=options.columns, sentences=options.sentences, language=options.language
    )
    for fault in done.faults:
        print(fault, file=sys.stderr)
    if done.columns:
        print(f"Read the columns {', '.join(done.columns)}")
    print(f"Wrote {done.docs:,} Docs with {done.tokens:,} tokens and {done.entities:,} entities to {options.output}")
    if done.faults:
        print(f"{len(done.faults):,} spans have faults, listed above")
