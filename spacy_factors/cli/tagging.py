"""The command that runs a pipeline."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from spacy_factors.cli import corpora, scoring


def add_commands(commands: Any) -> None:
    corpora.add_commands(commands)
    scoring.add_commands(commands)
    parser = commands.add_parser("tag", help="find entities in files")
    parser.add_argument("model", help="a pipeline's folder or package name")
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="text or JSONL files, or folders")
    parser.add_argument("--output", type=Path, required=True, metavar="FILE", help="the JSONL file to write")
    parser.set_defaults(run=_tag)


def _tag(options: Namespace) -> None:
    from spacy_factors.workflow.tag import tag

    print(f"Wrote {tag(options.model, options.paths, options.output):,} texts to {options.output}")
