"""What any request must pass, whichever route it is for."""

import asyncio
from contextlib import asynccontextmanager, suppress
from itertools import count
from types import SimpleNamespace

import pytest
from structlog.testing import capture_logs

from bot.dashboard import bodies, rates, serving
from bot.dashboard.guards import HEADERS
from tests.world import ANA, BEN, GENERAL

ME, HEAT = f"/rooms/{GENERAL.id}/me", f"/api/rooms/{GENERAL.id}/commands/heat"
JSON = {"Content-Type": "application/json"}


def verdict(response):
    assert {name: response.headers.get(name) for name in HEADERS} == HEADERS
    return response.status_code, response.json()["code"].partition(".")[2]


async def in_chunks(size):
    """With no Content-Length."""
    for _ in range(size // 100_000):
        yield b" " * 100_000
    yield b"{}"


@asynccontextmanager
async def connected(web):
    reader, writer = await asyncio.open_connection("127.0.0.1", web.world.settings.web_port)
    try:
        async with asyncio.timeout(20):
            yield reader, writer
    finally:
        writer.close()


def start_of_a_post(client, length):
    cookie = "; ".join(f"{name}={value}" for name, value in client.cookies.items())
    lines = [f"POST {HEAT} HTTP/1.1", "Host: localhost", f"Cookie: {cookie}", f"Content-Length: {length}"]
    return "\r\n".join([*lines, "Content-Type: application/json", "", ""]).encode()


async def test_only_our_own_host_is_served(web):
    client = await web.signed_in()
    for host in ("other.example", "localhost.other.example", "[", "", "localhost:x", "a@localhost", "localhost/a"):
        assert verdict(await client.get(ME, headers={"Host": host})) == (421, "foreign_host"), host
    for host in ("LOCALHOST:9", "[::1]:9"):
        assert (await client.get(ME, headers={"Host": host})).status_code == 200


async def test_a_change_must_come_from_our_own_pages(web):
    client = await web.signed_in()
    origins = ({"Origin": one} for one in ("http://other.example", "http://127.0.0.1:9", "null"))
    for headers in (*origins, {"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}):
        assert verdict(await client.post(HEAT, json={}, headers=headers)) == (403, "foreign_request"), headers
    ours = {"Origin": web.address, "Sec-Fetch-Site": "same-origin"}
    assert verdict(await client.post(HEAT, json={}, headers=ours)) == (200, "heat")


async def test_a_body_must_be_plain_json(web):
    client = await web.signed_in()
    for headers in ({}, {"Content-Type": "text/plain"}):
        assert verdict(await client.post(HEAT, content=b"{}", headers=headers)) == (415, "not_json")
    for body in (b"{", b'{"a": NaN}', b'{"a": "\\ud800"}', b'{"a": "\xff"}', b"[" * 5000):
        assert verdict(await client.post(HEAT, content=body, headers=JSON)) == (400, "bad_json"), body
    assert verdict(await client.post(HEAT, json=[0] * 200_000)) == (413, "too_many_values")
    assert verdict(await client.post(HEAT, json=[])) == (422, "bad_field")
    assert verdict(await client.get(HEAT)) == (405, "wrong_method")


async def test_size_is_judged_by_what_arrives_and_a_stranger_may_send_little(web, monkeypatch):
    monkeypatch.setattr(bodies, "MAX_MEGABYTES", 2)
    member, stranger = await web.signed_in(), await web.stranger()
    assert verdict(await member.post(HEAT, content=in_chunks(2_100_000), headers=JSON)) == (413, "too_large")
    assert verdict(await member.post(HEAT, content=in_chunks(1_900_000), headers=JSON)) == (200, "heat")
    assert verdict(await stranger.post("/enter", content=in_chunks(100_000), headers=JSON)) == (401, "signed_out")
    async with connected(web) as (reader, writer):
        writer.write(start_of_a_post(member, 3_000_000))
        assert b" 413 " in await reader.readline()


async def test_a_member_uploads_one_large_body_at_a_time_and_holds_up_nobody(web):
    ana, ben = await web.signed_in(ANA), await web.signed_in(BEN)

    async def upload(client):
        return verdict(await client.post(HEAT, content=in_chunks(1_100_000), headers=JSON))

    async with connected(web) as (reader, writer):
        writer.write(start_of_a_post(ana, 8_000_002) + b" " * 8_000_000)
        await writer.drain()
        assert (await upload(ben), await upload(ana)) == ((200, "heat"), (429, "busy_uploading"))
        writer.write(b"{}")
        assert b" 200 " in await reader.readline()
    assert await upload(ana) == (200, "heat")


async def test_a_body_that_never_ends_is_given_up(web, monkeypatch):
    client = await web.signed_in()
    monkeypatch.setattr(bodies, "SMALL_SECONDS", 0.05)
    async with connected(web) as (reader, writer):
        writer.write(start_of_a_post(client, 10) + b"{")
        assert b"dashboard.too_slow" in await reader.read()


@pytest.mark.parametrize("before", [b"", b"GET /enter HTTP/1.1\r\nHost: localhost\r\n\r\n"])
async def test_headers_that_never_end_are_given_up(web, monkeypatch, before):
    monkeypatch.setattr(serving, "IDLE_SECONDS", 0.2)
    async with connected(web) as (reader, writer):
        writer.write(before)
        if before:
            await reader.readuntil(b"</html>")
        writer.write(b"GET / HTTP/1.1\r\nHo")
        assert not (await reader.read()).strip()


async def test_connections_are_bounded(web, monkeypatch):
    monkeypatch.setattr(serving, "MAX_CONNECTIONS", 1)
    monkeypatch.setattr(serving, "IDLE_SECONDS", 600)
    client = await web.signed_in()
    async with connected(web) as (reader, _):
        with suppress(ConnectionResetError):
            assert await reader.read() == b""
    assert (await client.get(ME)).status_code == 200


async def test_each_account_has_its_own_allowance_and_strangers_lock_nobody_out(web, monkeypatch):
    monkeypatch.setattr(rates, "PER_MINUTE", rates.PER_MINUTE | {"looks": 2, "changes": 1, "strangers": 2})
    stranger = await web.stranger()
    assert [(await stranger.get(ME)).status_code for _ in range(3)] == [401, 401, 429]
    assert verdict(await stranger.post("/enter", json={"code": "guess"})) == (429, "too_often")
    ana, again, ben = await web.signed_in(ANA), await web.signed_in(ANA), await web.signed_in(BEN)
    assert [(await one.post(HEAT, json={})).status_code for one in (ana, again, ben)] == [200, 429, 200]
    assert [(await one.get(ME)).status_code for one in (ana, again, ana, ben)] == [200, 200, 429, 200]
    assert (await ana.get(ME)).headers["Retry-After"] == "60"


async def test_one_member_cannot_keep_the_bot_busy_drawing_pages(web, monkeypatch):
    monkeypatch.setattr(rates, "time", SimpleNamespace(thread_time=count(0, 6).__next__))  # each page takes 6 s
    ana, ben = await web.signed_in(ANA), await web.signed_in(BEN)
    assert [(await one.get(ME)).status_code for one in (ana, ana, ana, ben)] == [200, 200, 429, 200]


async def test_a_fault_is_answered_plainly_and_logged_without_peoples_words(web):
    client, words = await web.signed_in(), "I keep bees"

    async def broken(*_, **__):
        raise ValueError(words)

    web.world.venue.member = broken
    with capture_logs() as logs:
        response = await client.get(ME)
    assert verdict(response) == (500, "fault") and words not in response.text
    (log,) = logs
    assert log.pop("text") == words and words not in str(log)  # the logs drop that field
    assert (log["route"], log["error"]) == ("/rooms/{room}/me", "ValueError") and "in broken" in log["trace"]
    assert "<h1>Something went wrong" in (await client.get(ME, headers={"Accept": "text/html"})).text


async def test_behind_https_the_cookie_is_secure_and_the_plain_origin_is_foreign(web):
    client = await web.stranger()
    await web.world.restart(web_url="https://cast.example/hearth")
    client.headers["Host"], entry = "cast.example", {"code": (await web.link()).partition("#")[2]}
    assert (await client.post("/enter", json=entry, headers={"Origin": "http://cast.example"})).status_code == 403
    cookie = (await client.post("/enter", json=entry, headers={"Origin": "https://cast.example"})).headers["Set-Cookie"]
    assert cookie.startswith("__Secure-")
    assert {"Secure", "HttpOnly", "SameSite=lax", "Path=/hearth"} <= set(cookie.split("; "))
