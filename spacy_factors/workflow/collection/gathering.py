"""From the sources into the store, several requests at a time."""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from queue import Queue

from spacy_factors.errors import UnavailableError
from spacy_factors.sources.base import Source
from spacy_factors.sources.dumps import DumpSource
from spacy_factors.sources.files import FileSource
from spacy_factors.stores.base import Origin, Request, Store, Stored, text_key
from spacy_factors.stores.purged import Purged

logger = logging.getLogger(__name__)
BATCH_TEXTS, BATCHES_AHEAD = 200, 50
# These wait for no server. Threads would gain them nothing, and each open dump takes up to 2 GB.
LOCAL = (FileSource, DumpSource)


class Gatherer:
    """Texts are stored in the order of their requests, so the result does not depend on timing.

    done:        the requests that were asked for and are in the store, from this run or an earlier one.
    unavailable: the reason for each source that gave nothing.
    prepare:     called before anything is fetched, to find a user's mistake before hours of work and not after.
    """

    def __init__(
        self, store: Store, sources: Sequence[Source], *, workers: int, prepare: Callable[[], object] = lambda: None
    ) -> None:
        self.done: set[Request] = set()
        self.unavailable: dict[str, str] = {}
        self._store, self._sources, self._workers, self._prepare = store, sources, workers, prepare
        self._purged = Purged.from_marks(store.purged())
        for source in sources:
            if source.name in self._purged.sources:
                self._give_up(source, f"{source.name} was purged. To collect it again, run purge with --undo.")

    def gather(self, terms: Sequence[str]) -> None:
        pool = ThreadPoolExecutor(self._workers, thread_name_prefix="source")
        streams: deque[_Stream] = deque()
        try:
            offered = pool.map(lambda source: self._requests(source, terms), self._sources)
            asked = {(s.name, request): s for s, own in zip(self._sources, offered, strict=True) for request in own}
            stored = self._store.requests()
            self.done |= stored & set(asked)
            for request, source in asked.items():
                if request not in stored and source.name not in self.unavailable:
                    self._prepare()
                    streams.append(_Stream(source, request))
                    if not isinstance(source, LOCAL):
                        streams[-1].fetch_ahead(pool)
                if len(streams) > self._workers:
                    self._store_first(streams)
            while streams:
                self._store_first(streams)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for stream in streams:
                stream.abandon()

    def searching(self, terms: Sequence[str]) -> set[str]:
        """The sources whose requests depend on the terms."""
        return {source.name for source in self._sources if self._requests(source, terms) != self._requests(source, [])}

    def _requests(self, source: Source, terms: Sequence[str]) -> list[str]:
        try:
            return [] if source.name in self.unavailable else list(source.requests(terms))
        except UnavailableError as error:
            self._give_up(source, str(error))
            return []

    def _store_first(self, streams: deque["_Stream"]) -> None:
        stream = streams[0]
        try:
            self._store.add([stream.request], (stored for stored in stream if not self._purged.covers(stored)))
            self.done.add(stream.request)
        except UnavailableError as error:
            self._give_up(stream.source, str(error))
        streams.popleft()

    def _give_up(self, source: Source, reason: str) -> None:
        if source.name not in self.unavailable:
            self.unavailable[source.name] = reason
            logger.warning("%s Going on without it.", reason)


class _Stream:
    """One request's texts. If a thread fetches them ahead, only so many wait, however many there are."""

    def __init__(self, source: Source, request: Request) -> None:
        self.source, self.request = source, request
        self._queue: Queue[list[Stored] | BaseException] = Queue(BATCHES_AHEAD)
        self._ahead = self._abandoned = False

    def fetch_ahead(self, pool: ThreadPoolExecutor) -> None:
        self._ahead = True
        pool.submit(self._fill)

    def __iter__(self) -> Iterator[Stored]:
        return self._drain() if self._ahead else self._fetch()

    def abandon(self) -> None:
        """Free a thread that waits for room in the queue."""
        self._abandoned = True
        while not self._queue.empty():
            self._queue.get()

    def _fetch(self) -> Iterator[Stored]:
        for text, reference in self.source.fetch(self.request[1]):
            if text.strip():
                yield Stored(text_key(text), text, [Origin(self.request, reference)])

    def _fill(self) -> None:
        try:
            texts = self._fetch()
            while not self._abandoned and (batch := list(islice(texts, BATCH_TEXTS))):
                self._queue.put(batch)
            self._queue.put([])
        except BaseException as error:
            self._queue.put(error)

    def _drain(self) -> Iterator[Stored]:
        while batch := self._queue.get():
            if isinstance(batch, BaseException):
                raise batch
            yield from batch
