"""The sources that a run's settings name."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict
from functools import cache
from threading import Lock
from typing import Any

from spacy_factors.sources.base import Source
from spacy_factors.sources.dumps import DumpSource
from spacy_factors.sources.feeds import FeedSource
from spacy_factors.sources.files import FileSource
from spacy_factors.sources.reddit import RedditSource
from spacy_factors.sources.registry import make_source
from spacy_factors.texts.records import text_files
from spacy_factors.workflow.seeds_file import Settings
from spacy_factors.workflow.workers import executor, ordered_map


@contextmanager
def open_sources(settings: Settings) -> Iterator[list[Source]]:
    column = settings.text_column
    sources: list[Source] = [FileSource(path, column) for path in text_files(settings.texts, column)]
    sources += [FeedSource(url) for url in settings.feeds]
    sources += [make_source(name, options) for name, options in settings.sources.items()]
    with ExitStack() as stack:
        if settings.reddit:
            from spacy_factors.sources.reddit_api import RedditAPI

            api, options = stack.enter_context(closing(RedditAPI(settings.workers))), asdict(settings.reddit)
            sources += [RedditSource(api, subreddit, **options) for subreddit in options.pop("subreddits")]
        if dumps := settings.dumps:
            spread = _map_on_workers(settings, stack)
            sources += [
                DumpSource(path, dumps.subreddits, dumps.by_term, dumps.contexts_per_term, spread)
                for path in dumps.files
            ]
        yield sources


def _map_on_workers(settings: Settings, stack: ExitStack) -> Callable[[Any, Any], Iterable]:
    """The workers start with the first scan, so a run that finds its dumps in the store needs no cluster."""
    lock, start = Lock(), cache(lambda: stack.enter_context(executor(settings.processes, settings.scheduler)))

    def spread(function: Callable, items: Iterable) -> Iterable:
        with lock:
            return ordered_map(start(), function, items)

    return spread
