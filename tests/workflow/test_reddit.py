"""Real praw against the loopback server."""

import traceback

import pytest

from spacy_factors.errors import SourceError
from spacy_factors.sources.markdown import plain_text
from spacy_factors.sources.reddit import RedditSource
from spacy_factors.stores.sqlite import open_store
from tests.workflow.helpers import run_until
from tests.workflow.reddit_server import AUTHOR
from tests.workflow.stories import CITIES, DRUGS, SEEDS, stories


def search(term, subreddit="test", posts=5):
    source = RedditSource(subreddit, posts_per_term=posts)
    return [context for request in source.requests([term]) for context in source.fetch(request)]


def test_gives_posts_and_their_comment_trees(reddit):
    reddit.threads = [("On heroin", "A **body**", ["first", "[deleted]", "thanks /u/helper"]), ("Other", "", ["x"])]
    assert search("heroin") == [("On heroin\n\nA body", "t3_0"), ("first", "t1_0c0"), ("thanks u/user", "t1_0c2")]
    assert reddit.paths == ["/r/test/search/", "/comments/0/"]


def test_pages_up_to_the_limit(reddit):
    reddit.threads = [(f"heroin {number}", "", []) for number in range(250)]
    assert len(search("heroin", posts=130)) == 130


def test_a_term_stays_text_in_the_query(reddit):
    search('12" sub OR author:x\\')
    assert reddit.searches == ['"12  sub or author:x"']


def test_waits_out_the_rate_limit(reddit):
    reddit.threads, reddit.failures = [("heroin", "", ["reply"])], [429, None, 429]
    assert [context.text for context in search("heroin")] == ["heroin", "reply"]
    reddit.failures = [429] * 9
    with pytest.raises(SourceError, match="rate limit"):
        search("heroin")


@pytest.mark.parametrize(("subreddit", "message"), [("missing", "r/missing does not exist"), ("private", "is private")])
def test_a_bad_subreddit_is_named(reddit, subreddit, message):
    with pytest.raises(SourceError, match=message):
        search("heroin", subreddit)


def test_wrong_and_missing_credentials(reddit, monkeypatch):
    monkeypatch.setenv("praw_client_secret", "wrong-secret")
    with pytest.raises(SourceError, match="refused the credentials") as failure:
        search("heroin")
    assert "wrong-secret" not in "".join(traceback.format_exception(failure.value))
    monkeypatch.delenv("praw_client_id")
    with pytest.raises(SourceError, match="needs credentials"):
        search("heroin")


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("&gt; their words\n\nH&amp;M is *fine*", "H&M is fine"),
        ("see [this page](https://example.org/a_(b)) or https://example.org", "see this page or"),
        ("# Title\n2 * 3 * 4 and 5\\-HTP", "Title\n2 * 3 * 4 and 5-HTP"),
        ("[removed]", ""),
    ],
)
def test_markdown_becomes_plain_text(markdown, text):
    assert plain_text(markdown) == text


def test_new_terms_drive_a_second_round_and_a_failed_run_goes_on(reddit, tmp_path, log):
    texts = [row["text"] for row in stories(3000)]
    reddit.threads = [(texts[n], "", texts[n + 1 : n + 10]) for n in range(0, len(texts), 10)]
    (tmp_path / "seeds.yml").write_text(SEEDS + "reddit: {subreddits: [r/test], terms_per_round: 2}")
    reddit.failures = [None] * 30 + [400]
    with pytest.raises(SourceError, match="Run again"):
        run_until("collect", tmp_path)
    run = run_until("collect", tmp_path)

    searched = [query.strip('"') for query in dict.fromkeys(reddit.searches)]
    assert reddit.searches.count('"heroin"') == 1
    assert searched[:6] == ["heroin", "cocaine", "black tar", "oslo", "lisbon", "paris"]
    assert len(searched) == 10
    assert set(searched[6:8]) < set(DRUGS) and {term.title() for term in searched[8:]} < set(CITIES)
    with open_store(run.store) as store:
        stored = list(store.texts([("reddit:r/test", f'["{term}", 25]') for term in searched]))
    assert len(stored) == len(set(stored)) > 500
    written = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()) + log.text.encode()
    assert AUTHOR.encode() not in written and reddit.secret.encode() not in written
