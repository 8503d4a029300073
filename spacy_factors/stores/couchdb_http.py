"""One CouchDB database over HTTP. No message from here holds a password."""

import json
import os
import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

import requests
from requests.auth import HTTPBasicAuth

from spacy_factors.errors import StoreError
from spacy_factors.stores.locations import public_location

Document = dict[str, Any]
PAGE_ROWS = 2000
TIMEOUT_SECONDS = (10, 120)
POLL_SECONDS = 0.2


class Database:
    def __init__(self, url: str, session: requests.Session) -> None:
        self.url = public_location(url).rstrip("/")
        self._session = session
        parts = urlsplit(url)
        if password := unquote(parts.password or "") or os.getenv("COUCHDB_PASSWORD"):
            user = unquote(parts.username or "") or os.getenv("COUCHDB_USER", "admin")
            session.auth = HTTPBasicAuth(user.encode(), password.encode())

    def call(self, method: str, path: str = "", body: object = None, *, allowed: Collection[int] = ()) -> Any:
        """The reply's JSON, or None if its status is one of those `allowed`."""
        data = None if body is None else json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace")
        headers = {"Content-Type": "application/json"}
        try:
            reply = self._session.request(method, self.url + path, data=data, headers=headers, timeout=TIMEOUT_SECONDS)
            if reply.status_code in allowed:
                return None
            content = reply.json()
        except requests.RequestException as error:
            raise StoreError(
                f"No CouchDB answers at {self.url} ({type(error).__name__}). Check the address, or start the server, "
                "and run again: finished requests are kept."
            ) from None
        if reply.status_code in (401, 403):
            raise StoreError(
                f"The store {self.url} refused access. Set COUCHDB_USER and COUCHDB_PASSWORD in the environment. "
                "Making a database and purging one need an administrator."
            )
        if not reply.ok:
            raise StoreError(f"The store {self.url} gave status {reply.status_code}: {content}. Mend that, and rerun.")
        return content

    def scan(self, first: str = "", last: str = "\U0010ffff") -> Iterator[Document]:
        """The documents with ids in this range, in order."""
        while True:
            query = {"include_docs": True, "start_key": first, "end_key": last, "limit": PAGE_ROWS + 1}
            rows = self.call("POST", "/_all_docs", query)["rows"]
            yield from (row["doc"] for row in rows[:PAGE_ROWS] if row["doc"] and not row["id"].startswith("_"))
            if len(rows) <= PAGE_ROWS:
                return
            first = rows[-1]["id"]

    def get(self, ids: Sequence[str]) -> dict[str, Document]:
        rows = self.call("POST", "/_all_docs", {"include_docs": True, "keys": ids})["rows"]
        return {row["id"]: row["doc"] for row in rows if row.get("doc")}

    def put(self, documents: Sequence[Document]) -> list[str]:
        """Returns the ids of those that somebody else has changed meanwhile, and that are not written."""
        refused = [row for row in self.call("POST", "/_bulk_docs", {"docs": documents}) if "error" in row]
        for row in refused:
            if row["error"] != "conflict":
                raise StoreError(f"The store {self.url} refused {row['id']}: {row.get('reason')}. Check its rules.")
        return [row["id"] for row in refused]

    def compact(self) -> None:
        """Old revisions stay readable until this has ended. One that was already running may have copied some."""
        self._await_compaction()
        self.call("POST", "/_compact", {})
        self._await_compaction()

    def _await_compaction(self) -> None:
        time.sleep(POLL_SECONDS)
        while self.call("GET")["compact_running"]:
            time.sleep(POLL_SECONDS)
