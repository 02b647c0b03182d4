"""No test here opens a socket or looks up a name: the resolver and the transport are both fakes."""

import gzip
import tracemalloc

import httpx2
import pytest

from bot.tools.fetching import MAX_BYTES, MAX_REDIRECTS, Fetcher
from bot.tools.searching import Hit, Searxng, search_ddgs
from bot.tools.toolbox import MAX_RESULT_LENGTH, ToolError
from bot.tools.web import web_tools

PUBLIC, PUBLIC_V6 = "93.184.216.34", "2606:2800:220:1::1"
PROSE = "The Perseids peak in August, when the Earth crosses the dust of a comet. " * 6


class Internet:
    def __init__(self):
        self.names = {"sky.test": [PUBLIC], "inside.test": ["10.0.0.5"]}
        self.pages, self.requests, self.hits = {}, [], []
        self.fetcher = Fetcher(self._resolve, httpx2.MockTransport(self._answer))
        self.search_web, self.read_page = web_tools(self._search, self.fetcher)

    def serve(self, path, body=b"", status=200, kind="text/plain", **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self.pages[path] = status, {"content-type": kind, **headers}, body

    async def _search(self, query):
        return self.hits

    async def _resolve(self, host):
        if host not in self.names:
            raise OSError("no such name")
        return self.names[host]

    def _answer(self, request):
        self.requests.append(request)
        if request.url.host == PUBLIC_V6:
            raise httpx2.ConnectError("no route")
        status, headers, body = self.pages[request.url.path]
        return httpx2.Response(status, headers=headers, stream=httpx2.ByteStream(body))


@pytest.fixture
def net():
    return Internet()


async def test_a_page_becomes_its_readable_text_and_is_cited_where_it_ended_up(net, run, use):
    html = f"<html><script>track()</script><nav>Log in</nav><article><p>{PROSE}Café.</p></article></html>"
    net.serve("/old", status=301, location="/new")
    net.serve("/new", html.encode("latin-1"), kind="text/html; charset=latin-1")
    text = await run(net.read_page, url="https://sky.test/old")
    assert "Perseids peak" in text and "Café." in text
    assert "track()" not in text and "Log in" not in text
    assert use.turn.footnotes == ["<https://sky.test/new>"]


@pytest.mark.parametrize(("encoding", "said"), [("cp1250", ""), ("iso-8859-2", "iso-8859-2"), ("utf-8", "utf8mb4")])
async def test_a_page_is_read_whatever_its_server_says_of_the_charset(net, run, encoding, said):
    polish = "Stara karczmarka zna każdą plotkę w mieście."
    net.serve("/", polish.encode(encoding), kind=f"text/plain; charset={said}" if said else "text/plain")
    assert polish in await run(net.read_page, url="https://sky.test/")


async def test_a_long_page_comes_in_parts_that_keep_their_frame(net, run):
    net.serve("/", f"{PROSE * 15}The last word.".encode())
    first, second = [await run(net.read_page, url="http://sky.test/", part=part) for part in (1, 2)]
    assert "part 1 of 2" in first and len(first) < MAX_RESULT_LENGTH and "The last word." in second
    with pytest.raises(ToolError, match="ends with part 2"):
        await run(net.read_page, url="http://sky.test/", part=3)


async def test_the_connection_goes_to_a_checked_address_under_the_sites_name(net):
    net.names["sky.test"] = [PUBLIC_V6, PUBLIC]
    net.serve("/", b"hello")
    assert (await net.fetcher.fetch("https://sky.test:8443/")).body == b"hello"
    assert [request.url.host for request in net.requests] == [PUBLIC_V6, PUBLIC]
    assert net.requests[-1].headers["host"] == "sky.test:8443"
    assert net.requests[-1].extensions["sni_hostname"] == "sky.test"


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1", "192.0.0.100"),
        *("::1", "fe80::1", "fd00::1", "fec0::1", "ff0e::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
async def test_a_name_with_any_address_that_is_not_public_is_refused(net, address):
    net.names["sky.test"] = [PUBLIC, address]
    with pytest.raises(ToolError, match="not on the public internet"):
        await net.fetcher.fetch("http://sky.test/")
    assert not net.requests


async def test_a_redirect_into_a_private_network_is_not_followed(net):
    net.serve("/", status=302, location="http://inside.test/")
    with pytest.raises(ToolError, match="not on the public internet"):
        await net.fetcher.fetch("http://sky.test/")
    assert len(net.requests) == 1


async def test_redirects_come_to_an_end(net):
    net.serve("/", status=302, location="/")
    with pytest.raises(ToolError, match="too many times"):
        await net.fetcher.fetch("http://sky.test/")
    assert len(net.requests) == MAX_REDIRECTS + 1


@pytest.mark.parametrize(
    "url",
    ["ftp://sky.test/", "http://me:pw@sky.test/", "http://sky.test:x/", "http://sky.test:99999/", "", "http://no.test"],
)
async def test_an_unusable_address_is_explained_and_never_requested(net, url):
    with pytest.raises(ToolError):
        await net.fetcher.fetch(url)
    assert not net.requests


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        ({"status": 404}, "HTTP 404"),
        ({"kind": "application/pdf"}, "not a web page"),
        ({"content_encoding": "gzip, gzip"}, "compressed"),
        ({"content_encoding": "gzip", "body": b"not gzip at all"}, "broken"),
        ({"kind": "text/html"}, "no text"),
    ],
)
async def test_a_page_that_cannot_be_read_is_explained_and_not_cited(net, run, use, page, complaint):
    net.serve("/", **page)
    with pytest.raises(ToolError, match=complaint):
        await run(net.read_page, url="http://sky.test/")
    assert not use.turn.footnotes


async def test_a_compression_bomb_is_not_unpacked_past_the_size_limit(net):
    net.serve("/", gzip.compress(b"a" * 40_000_000, 1), content_encoding="gzip")
    tracemalloc.start()
    try:
        page = await net.fetcher.fetch("http://sky.test/")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(page.body) == MAX_BYTES and peak < 20_000_000


async def test_footnotes_stay_short_and_put_a_page_that_was_read_first(net, run, use):
    net.hits = [Hit("Meteors", f"https://sky.test/{letter * 110}", "In August.") for letter in "abcde"]
    net.serve("/read-in-full", b"hello")
    assert "In August." in await run(net.search_web, query="perseids")
    assert len(use.turn.footnotes) == 3
    await run(net.read_page, url="https://sky.test/read-in-full")
    assert use.turn.footnotes[0] == "<https://sky.test/read-in-full>"
    assert len(" · ".join(use.turn.footnotes)) < 400


async def test_a_result_cannot_write_its_own_footnote(net, run, use):
    net.hits = [
        Hit("", "https://sky.test/>\nhi", ""),
        Hit("", "javascript:x", ""),
        Hit("", f"http://a.test/{'x' * 500}", ""),
    ]
    await run(net.search_web, query="x")
    assert use.turn.footnotes == ["<https://sky.test/%3E%0Ahi>", "<http://a.test>"]


async def test_searxng_is_asked_for_json():
    def answer(request):
        assert request.url.path == "/search" and request.url.params["format"] == "json"
        return httpx2.Response(200, json={"results": [{"title": request.url.params["q"], "url": "https://sky.test"}]})

    search = Searxng("http://searx.test/", httpx2.MockTransport(answer))
    assert await search("comets") == [Hit("comets", "https://sky.test", "")]


@pytest.mark.parametrize("status", [200, 403])
async def test_a_searxng_that_gives_no_json_is_a_failed_search(status):
    with pytest.raises(ToolError, match="failed"):
        await Searxng("http://searx.test", httpx2.MockTransport(lambda _: httpx2.Response(status, text="<html>")))("x")


async def test_ddgs_gives_hits_or_says_that_it_has_none(monkeypatch):
    from ddgs.results import TextResult

    class Engine:
        name = provider = "fake"

        def search(self, query, **options):
            return [TextResult(title="Comets", href="https://sky.test", body="Icy.")] if query == "comets" else []

    monkeypatch.setattr("ddgs.ddgs.DDGS._get_engines", lambda *_: [Engine()])
    assert await search_ddgs("comets") == [Hit("Comets", "https://sky.test", "Icy.")]
    with pytest.raises(ToolError, match="found nothing"):
        await search_ddgs("nothing")
