"""The parts of Reddit's API that collection uses, on loopback, in the shapes of its real replies."""

import base64
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

AUTHOR = "a_reddit_author"


class Server(ThreadingHTTPServer):
    """threads: (title, body, comments) each. failures: statuses to give to the next API requests, None for none."""

    client_id, secret = "test-client", "s3cret-value"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.threads, self.failures, self.searches, self.paths = [], [], [], []


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        expected = base64.b64encode(f"{self.server.client_id}:{self.server.secret}".encode()).decode()
        if self.headers["Authorization"] != f"Basic {expected}":
            return self.reply(401, {"message": "Unauthorized", "error": 401})
        return self.reply(200, {"access_token": "token", "token_type": "bearer", "expires_in": 3600, "scope": "*"})

    def do_GET(self):
        url = urlsplit(self.path)
        kind, name = url.path.split("/")[1:3]
        query, server = dict(parse_qsl(url.query)), self.server
        server.paths.append(url.path)
        if server.failures and (status := server.failures.pop(0)):
            return self.reply(status, {}, {"Retry-After": "0"})
        if kind == "comments":
            return self.reply(200, [listing([self.post(int(name))]), listing(self.comments(int(name)))])
        if name == "missing":
            return self.reply(302, {}, {"Location": f"{server.url}/subreddits/search.json?q=missing"})
        if name == "private":
            return self.reply(403, {"reason": "private", "message": "Forbidden", "error": 403})
        server.searches.append(query["q"])
        term = query["q"].strip('"')
        found = [n for n, (title, body, _) in enumerate(server.threads) if term in f"{title} {body}".lower()]
        found = [number for number in found if number > int(query.get("after", "t3_-1")[3:])]
        page = found[: min(100, int(query["limit"]))]
        return self.reply(200, listing(map(self.post, page), f"t3_{page[-1]}" if page != found else None))

    def post(self, number):
        title, body, comments = self.server.threads[number]
        data = {"title": title, "selftext": body, "num_comments": len(comments), "subreddit": "test"}
        return {"kind": "t3", "data": {"id": str(number), "name": f"t3_{number}", "author": AUTHOR, **data}}

    def comments(self, number):
        """Each comment replies to the one before."""
        replies = []
        for depth, body in reversed(list(enumerate(self.server.threads[number][2]))):
            ids = {"id": f"{number}c{depth}", "name": f"t1_{number}c{depth}", "link_id": f"t3_{number}"}
            parent = f"t1_{number}c{depth - 1}" if depth else f"t3_{number}"
            data = {"body": body, "author": AUTHOR, "parent_id": parent, "replies": listing(replies) if replies else ""}
            replies = [{"kind": "t1", "data": {**ids, **data}}]
        more = {"count": 3, "id": "more", "name": "t1_more", "parent_id": f"t3_{number}", "children": ["more"]}
        return [*replies, {"kind": "more", "data": more}]

    def reply(self, status, body, headers=None):
        content = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


def listing(children, after=None):
    return {"kind": "Listing", "data": {"children": list(children), "after": after, "before": None}}


@contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
