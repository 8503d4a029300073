"""The default store: one SQLite file."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from spacy_factors.errors import StoreError
from spacy_factors.stores.base import Origin, Request, Stored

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
REMEDIES = {
    "SQLITE_FULL": "Free some space, and run again.",
    "SQLITE_IOERR": "Check that the disk is there and has space, and run again.",
    "SQLITE_BUSY": "Wait for the other program that is using it.",
    "SQLITE_CANTOPEN": "Check the path.",
    "SQLITE_READONLY": "Check that it is still in its place, and may be written.",
}


class SQLiteStore:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def requests(self) -> set[Request]:
        return set(self._ids())

    def add(self, requests: Collection[Request], texts: Iterable[Stored]) -> None:
        with self._db as db:
            insert = "INSERT INTO requests (source, request) VALUES (?, ?)"
            ids = {request: db.execute(insert, request).lastrowid for request in requests}
            for key, text, origins in texts:
                digest = bytes.fromhex(key)
                db.execute("INSERT OR IGNORE INTO contexts (digest, text) VALUES (?, ?)", (digest, text))
                for request, reference in origins:
                    db.execute(
                        "INSERT OR IGNORE INTO origins SELECT id, ?, ? FROM contexts WHERE digest = ?",
                        (ids[request], reference, digest),
                    )

    def texts(self, requests: Collection[Request]) -> Iterator[Stored]:
        known = self._ids()
        wanted = {known[request]: request for request in requests if request in known}
        # CROSS JOIN keeps this order of the tables, so the rows come from the index and need no sorting.
        rows = self._db.execute(
            "SELECT digest, text, request, reference FROM contexts CROSS JOIN origins ON context = id ORDER BY digest"
        )
        for (digest, text), own in groupby(rows, itemgetter(0, 1)):
            if origins := [Origin(wanted[id], reference) for _, _, id, reference in own if id in wanted]:
                yield Stored(digest.hex(), text, origins)

    def remove(self, *, sources: Collection[str] = (), keys: Collection[str] = ()) -> int:
        with self._db as db:
            db.executemany("DELETE FROM requests WHERE source = ?", [(source,) for source in sources])
            db.executemany(
                "DELETE FROM origins WHERE context IN (SELECT id FROM contexts WHERE digest = ?)",
                [(bytes.fromhex(key),) for key in keys],
            )
            db.execute("DELETE FROM origins WHERE request NOT IN (SELECT id FROM requests)")
            removed = db.execute("DELETE FROM contexts WHERE id NOT IN (SELECT context FROM origins)").rowcount
        # Free pages may still hold the texts from before secure_delete was on.
        self._db.execute("VACUUM")
        return removed

    def purged(self) -> set[str]:
        if not self._db.execute("SELECT 1 FROM sqlite_master WHERE name = 'purged'").fetchone():
            return set()
        return {mark for (mark,) in self._db.execute("SELECT mark FROM purged")}

    def set_purged(self, marks: Collection[str]) -> None:
        with self._db as db:
            db.execute("CREATE TABLE IF NOT EXISTS purged (mark TEXT PRIMARY KEY)")
            db.execute("DELETE FROM purged")
            db.executemany("INSERT INTO purged VALUES (?)", [(mark,) for mark in marks])

    def _ids(self) -> dict[Request, int]:
        rows = self._db.execute("SELECT id, source, request FROM requests")
        return {(source, request): id for id, source, request in rows}


@contextmanager
def open_sqlite(path: Path) -> Iterator[SQLiteStore]:
    try:
        with closing(sqlite3.connect(path)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            if version > FORMAT_VERSION:
                raise StoreError(f"The store {path} has format {version}. Upgrade spacy-factors to open it.")
            if not tables:
                connection.executescript(SCHEMA)
            elif not version or "origins" not in tables:
                raise StoreError(f"{path} is another program's database. Name a new file for the store.")
            connection.execute("PRAGMA secure_delete = ON")
            yield SQLiteStore(connection)
    except sqlite3.Error as error:
        kind = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        remedy = REMEDIES.get(kind, "If it is damaged, move it away, and the texts will be collected again.")
        raise StoreError(f"Cannot use the store {path}: {error}. {remedy}") from error
