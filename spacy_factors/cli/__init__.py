"""The `spacy-factors` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import argparse
import io
import logging
import sys
from collections.abc import Sequence

from spacy_factors import __version__
from spacy_factors.cli import corpora, learning, reviewing, scoring, shipping, storing, tagging
from spacy_factors.errors import SpacyFactorsError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="spacy-factors", description="Entity recognisers for spaCy, from seed words.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for group in (learning, reviewing, tagging, shipping, corpora, scoring, storing):
        group.add_commands(commands)
    options = parser.parse_args(arguments)

    if isinstance(sys.stdout, io.TextIOWrapper):
        # Terms can hold any character, whatever the terminal's encoding.
        sys.stdout.reconfigure(errors="replace")
    logger, handler = logging.getLogger("spacy_factors"), logging.StreamHandler()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        options.run(options)
    except (SpacyFactorsError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(
            f"Error: {error}. Install the workflow's libraries: in the checkout, pip install '.[workflow]'",
            file=sys.stderr,
        )
        return 1
    except KeyboardInterrupt:
        print("Interrupted. Run the same command to go on.", file=sys.stderr)
        return 130
    finally:
        logger.removeHandler(handler)
    return 0
