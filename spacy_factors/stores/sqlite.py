"""The store of collected contexts: one SQLite file."""

import hashlib
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from spacy_factors.errors import InputError
from spacy_factors.sources.base import Context

FORMAT_VERSION = 1
SCHEMA = f"""
BEGIN;
CREATE TABLE contexts (id INTEGER PRIMARY KEY, digest BLOB UNIQUE NOT NULL, text TEXT NOT NULL);
CREATE TABLE requests (id INTEGER PRIMARY KEY, source TEXT NOT NULL, request TEXT NOT NULL, UNIQUE (source, request));
CREATE TABLE origins (
    context INTEGER NOT NULL REFERENCES contexts,
    request INTEGER NOT NULL REFERENCES requests,
    reference TEXT NOT NULL,
    PRIMARY KEY (context, request)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""

# A source's name and one of its requests.
Request = tuple[str, str]


def text_digest(text: str) -> bytes:
    """Equal for texts that differ only in white space."""
    return hashlib.blake2b(" ".join(text.split()).encode(), digest_size=16).digest()


class SQLiteStore:
    """Holds each text once, with every request that brought it."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def has(self, request: Request) -> bool:
        return bool(self._db.execute("SELECT 1 FROM requests WHERE source = ? AND request = ?", request).fetchone())

    def add(self, request: Request, contexts: Iterable[Context]) -> None:
        """Store all of a request's contexts or, if they fail to arrive, none."""
        with self._db as db:
            request_id = db.execute("INSERT INTO requests (source, request) VALUES (?, ?)", request).lastrowid
            for text, reference in contexts:
                if text.strip():
                    digest = text_digest(text)
                    db.execute("INSERT OR IGNORE INTO contexts (digest, text) VALUES (?, ?)", (digest, text))
                    db.execute(
                        "INSERT OR IGNORE INTO origins SELECT id, ?, ? FROM contexts WHERE digest = ?",
                        (request_id, reference, digest),
                    )

    def texts(self, requests: Collection[Request]) -> Iterator[str]:
        """The requests' distinct texts, in an order that does not depend on when they came."""
        query = f"""SELECT text FROM contexts WHERE EXISTS
            (SELECT 1 FROM origins WHERE context = contexts.id AND request IN ({self._ids(requests)}))
            ORDER BY digest"""
        return (text for (text,) in self._db.execute(query))

    def counts(self, requests: Collection[Request]) -> dict[str, int]:
        """The number of distinct texts from each source."""
        query = f"""SELECT source, COUNT(DISTINCT context) FROM origins JOIN requests ON requests.id = origins.request
            WHERE requests.id IN ({self._ids(requests)}) GROUP BY source"""
        return dict(self._db.execute(query))

    def _ids(self, requests: Collection[Request]) -> str:
        wanted = set(requests)
        rows = self._db.execute("SELECT id, source, request FROM requests")
        return ",".join(str(number) for number, source, request in rows if (source, request) in wanted)


@contextmanager
def open_store(path: Path) -> Iterator[SQLiteStore]:
    try:
        with closing(sqlite3.connect(path)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version == 0:
                connection.executescript(SCHEMA)
            elif version > FORMAT_VERSION:
                raise InputError(f"The store {path} has format {version}. Upgrade spacy-factors to open it.")
            yield SQLiteStore(connection)
    except sqlite3.Error as error:
        raise InputError(
            f"Cannot use the store {path}: {error}. Free some space, or move a damaged file away."
        ) from error
