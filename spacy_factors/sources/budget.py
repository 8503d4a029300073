"""One allowance of requests, shared by all the threads that use a server."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from threading import Condition

from spacy_factors.errors import SourceError

logger = logging.getLogger(__name__)


class Budget:
    """Follows what the server announces. While that is unknown, one request goes alone and finds out."""

    def __init__(self, server: str) -> None:
        self._server = server
        self._changed = Condition()
        self._left: float | None = None
        self._under_way = 0
        self._renewed_at = self._paused_until = 0.0
        self._closed = False

    @contextmanager
    def spending(self) -> Iterator[None]:
        """Wait until one more request is allowed, and count it."""
        with self._changed:
            while wait := self._wait():
                self._changed.wait(None if wait == inf else wait)
            self._under_way += 1
            if self._left is not None:
                self._left -= 1
        try:
            yield
        finally:
            with self._changed:
                self._under_way -= 1
                self._changed.notify_all()

    def announce(self, left: float, seconds: float) -> None:
        """The server's word: `left` requests in the next `seconds`. A higher figure than ours lags behind it."""
        with self._changed:
            if self._left is None or left < self._left:
                self._left, self._renewed_at = left, time.monotonic() + seconds

    def pause(self, seconds: float, reason: str) -> None:
        """Hold back every thread."""
        with self._changed:
            now = time.monotonic()
            if now + seconds > self._paused_until + 1 or now >= self._paused_until:
                logger.info("%s %s: waiting %.0f s", self._server, reason, seconds)
            self._paused_until = max(self._paused_until, now + seconds)

    def close(self) -> None:
        """End every wait, so that a run that stops does not sit them out."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _wait(self) -> float:
        """The seconds until a request may start: infinite if that depends on one that is under way."""
        if self._closed:
            raise SourceError(f"Collection from {self._server} has stopped.")
        if self._left is not None and self._left < 1:
            if self._under_way:
                return inf
            if (rest := self._renewed_at - time.monotonic()) > 0:
                self.pause(rest, "allows no more requests for now (rate limit)")
            self._left = None
        if (rest := self._paused_until - time.monotonic()) > 0:
            return rest
        return inf if self._left is None and self._under_way else 0
