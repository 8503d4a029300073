"""A subreddit as a source, through praw: the posts that a search finds, and their comments."""

import configparser
import json
import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

import praw
import prawcore

from spacy_factors import __version__
from spacy_factors.errors import SourceError
from spacy_factors.sources.base import Context
from spacy_factors.sources.markdown import plain_text
from spacy_factors.texts.records import fault_in

logger = logging.getLogger(__name__)
T = TypeVar("T")

RATE_LIMIT_TRIES = 4
LONGEST_WAIT_SECONDS = 600
CREDENTIALS = "Set praw_client_id and praw_client_secret in the environment, or client_id and client_secret in praw.ini"


class RedditSource:
    """One request is one term's search. Credentials are read by praw alone, and only when a request is made."""

    def __init__(self, subreddit: str, *, posts_per_term: int) -> None:
        self.subreddit = subreddit
        self.name = f"reddit:r/{subreddit.lower()}"
        self._posts_per_term = posts_per_term
        self._threads: dict[str, list[Context]] = {}

    def requests(self, terms: Sequence[str]) -> list[str]:
        return [json.dumps([term.casefold(), self._posts_per_term], ensure_ascii=False) for term in terms]

    def fetch(self, request: str) -> Iterator[Context]:
        term, limit = json.loads(request)
        logger.info("Searching r/%s for %s", self.subreddit, term)
        # Inside quotes nothing is an operator, and the search has no escape for a quote or a backslash.
        query = '"' + term.replace('"', " ").replace("\\", " ").strip() + '"'
        for post in self._call(lambda: list(self._client.subreddit(self.subreddit).search(query, limit=limit))):
            if post.id not in self._threads:
                self._threads[post.id] = self._call(partial(_thread, post))
            yield from self._threads[post.id]

    @cached_property
    def _client(self) -> praw.Reddit:
        # praw documents these variables, but reads them from praw.ini only.
        urls: dict[str, Any] = {name: os.getenv(f"praw_{name}") for name in ("oauth_url", "reddit_url", "short_url")}
        client = partial(praw.Reddit, check_for_updates=False, **{name: url for name, url in urls.items() if url})
        try:
            try:
                return client()
            except praw.exceptions.MissingRequiredAttributeException:
                return client(user_agent=f"python:spacy-factors:{__version__}")
        except praw.exceptions.MissingRequiredAttributeException:
            raise SourceError(f"Reddit needs credentials. {CREDENTIALS}.") from None
        except configparser.Error as error:
            # The parser's own message quotes the line, which may hold the secret.
            raise SourceError(f"praw.ini cannot be read ({type(error).__name__}). {CREDENTIALS}.") from None

    def _call(self, action: Callable[[], T]) -> T:
        """Wait out the rate limit, which praw does not retry, and explain the other failures."""
        for attempt in range(1, RATE_LIMIT_TRIES + 1):
            try:
                return action()
            except prawcore.TooManyRequests as error:
                wait = min(float(error.retry_after or 15 * attempt), LONGEST_WAIT_SECONDS)
                if attempt < RATE_LIMIT_TRIES:
                    logger.info("Reddit's rate limit is spent: waiting %.0f s", wait)
                    time.sleep(wait)
            # prawcore lets a KeyError out for a bare 401, and a ValueError for a reply that it cannot parse.
            except (prawcore.PrawcoreException, praw.exceptions.PRAWException, KeyError, ValueError) as error:
                # The cause is dropped because it holds the request, credentials included.
                raise SourceError(self._explain(error)) from None
        raise SourceError("Reddit keeps refusing for its rate limit. Run again later: finished searches are kept.")

    def _explain(self, error: Exception) -> str:
        # praw raises a KeyError of its own while it handles a 400 that has no reason.
        if isinstance(error.__context__, prawcore.BadRequest):
            error = error.__context__
        status = error.response.status_code if isinstance(error, prawcore.ResponseException) else None
        if status == 401 or isinstance(error, prawcore.OAuthException | KeyError):
            return f"Reddit refused the credentials. {CREDENTIALS}."
        if isinstance(error, prawcore.Redirect | prawcore.NotFound):
            return f"r/{self.subreddit} does not exist, or is banned. Mend or remove it in the seeds file."
        if isinstance(error, prawcore.Forbidden):
            return f"r/{self.subreddit} is private or quarantined. Remove it from the seeds file."
        cause = f"status {status}" if status else type(error).__name__
        return f"Reddit gave no usable reply ({cause}). Run again later: finished searches are kept."


def _thread(post: Any) -> list[Context]:
    """A post and the comments that come with it in one request."""
    found = [Context(f"{plain_text(post.title)}\n\n{plain_text(post.selftext)}".strip(), post.fullname)]
    if post.num_comments:
        post.comments.replace_more(limit=0)
        found += [Context(plain_text(comment.body), comment.fullname) for comment in post.comments.list()]
    return [context for context in found if context.text and not fault_in(context.text)]
