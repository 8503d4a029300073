"""The commands that learn from seeds."""

import runpy
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from spacy_factors.cli.corpora import add_text_column

STEP_NAMES = ["collect", "vectors", "read", "expand", "annotate", "train", "evaluate", "package", "summary"]
SETTINGS = ["texts", "gold", "labelled", "vectors", "encoder", "tagger", "random_seed"]
SETTINGS += ["text_column", "store", "reuse", "workers", "processes", "scheduler"]


def add_commands(commands: Any) -> None:
    parser = commands.add_parser("learn", help="turn a seeds file and texts into a pipeline")
    _add_run_arguments(parser)
    parser.set_defaults(run=_learn)

    parser = commands.add_parser("step", help="run one step of learn")
    parser.add_argument("step", choices=STEP_NAMES)
    _add_run_arguments(parser)
    parser.set_defaults(run=_step)

    parser = commands.add_parser("example-texts", help="write the Wikipedia and news text of the first run")
    parser.add_argument("output", type=Path, help="the JSONL file to write, unless it exists")
    parser.set_defaults(run=_example_texts)


def _add_run_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("seeds", type=Path, help="the seeds file")
    parser.add_argument("--output", type=Path, default=Path("output"), metavar="DIR", help="default: output")
    parser.add_argument("--packages", type=Path, metavar="DIR", help="where the wheel goes (default: in the output)")
    parser.add_argument("--code", type=Path, metavar="FILE", help="a Python file that registers your own sources")
    keys = parser.add_argument_group("options that replace the seeds file's keys")
    keys.add_argument(
        "--texts", action="extend", nargs="+", default=[], metavar="PATH", help="files of texts, or folders"
    )
    add_text_column(keys)
    keys.add_argument("--gold", metavar="FILE", help="labelled texts to score on, kept out of training")
    keys.add_argument("--labelled", metavar="FILE", help="labelled texts to learn from")
    keys.add_argument(
        "--vectors",
        action="append",
        default=[],
        metavar="NAME",
        help="a vectors file, a spaCy pipeline, fasttext or wordnet",
    )
    keys.add_argument("--encoder", metavar="NAME", help="auto, none, a model on the Hugging Face hub, or a folder")
    keys.add_argument("--tagger", metavar="NAME", help="a spaCy pipeline whose parts of speech filter the terms")
    keys.add_argument("--random-seed", type=int, metavar="N")
    keys.add_argument("--store", metavar="PLACE", help="a SQLite file or a CouchDB URL (default: a file in the output)")
    keys.add_argument(
        "--reuse", action="append", default=[], metavar="SOURCE", help="also learn from a stored source, or from all"
    )
    keys.add_argument("--workers", type=int, metavar="N", help="requests to make at once (default: 8)")
    keys.add_argument("--processes", type=int, metavar="N", help="processes that scan dumps (default: 1)")
    keys.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler whose workers scan dumps")


def _settings(options: Namespace) -> dict[str, Any]:
    if options.code:
        runpy.run_path(str(options.code))
    return {name: getattr(options, name) for name in SETTINGS}


def _learn(options: Namespace) -> None:
    from spacy_factors.cli.summary import print_summary
    from spacy_factors.workflow.learn import learn

    print_summary(learn(options.seeds, output=options.output, packages=options.packages, **_settings(options)))


def _step(options: Namespace) -> None:
    from spacy_factors.workflow.run import open_run
    from spacy_factors.workflow.settings.options import load_settings
    from spacy_factors.workflow.single_step import run_step

    with open_run(load_settings(options.seeds, **_settings(options)), options.output, options.packages) as run:
        if options.step == "summary":
            from spacy_factors.cli.summary import print_summary
            from spacy_factors.workflow.learn import outcome

            print_summary(outcome(run))
        else:
            run_step(run, options.step, earlier=STEP_NAMES[: STEP_NAMES.index(options.step)])


def _example_texts(options: Namespace) -> None:
    if options.output.exists():
        print(f"Skipping: {options.output} exists")
        return
    from spacy_factors.workflow.example_texts import write_example_texts

    write_example_texts(options.output)
    print(f"Wrote {options.output}")
