"""The `spacy-factors` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import argparse
import io
import logging
import sys
from collections.abc import Callable, Sequence
from typing import Any

from spacy_factors import __version__
from spacy_factors.cli import corpora, learning, reviewing, scoring, shipping, storing, tables, tagging
from spacy_factors.errors import SpacyFactorsError
from spacy_factors.progress import LogHandler


class _CommandParser(argparse.ArgumentParser):
    """Calls `add_arguments` only if its command is chosen, so that no other command waits for what that imports."""

    def __init__(self, *, add_arguments: Callable[[argparse.ArgumentParser], None] | None = None, **details: Any):
        super().__init__(**details)
        self._add_arguments = add_arguments

    def parse_known_args(self, *arguments: Any, **details: Any) -> Any:
        if self._add_arguments:
            self._add_arguments(self)
            self._add_arguments = None
        return super().parse_known_args(*arguments, **details)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="spacy-factors", description="Entity recognisers for spaCy, from seed words.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND", parser_class=_CommandParser)
    for group in (learning, reviewing, tagging, shipping, corpora, tables, scoring, storing):
        group.add_commands(commands)
    options = parser.parse_args(arguments)

    if isinstance(sys.stdout, io.TextIOWrapper):
        # Terms can hold any character, whatever the terminal's encoding.
        sys.stdout.reconfigure(errors="replace")
    logger, handler = logging.getLogger("spacy_factors"), LogHandler()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        options.run(options)
    except (SpacyFactorsError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(
            f"Error: {error}. Install the workflow's libraries: in the checkout, run python install_gensim.py, and "
            "then pip install '.[workflow]'",
            file=sys.stderr,
        )
        return 1
    except KeyboardInterrupt:
        print("Interrupted. Run the same command to go on.", file=sys.stderr)
        return 130
    finally:
        logger.removeHandler(handler)
    return 0
