"""What Discord shows besides plain text, on the way in and on the way out."""

import discord
import pytest

from bot.events import Shown
from bot.venue import Face, Post
from tests.cogs.server import Server

ALERT = {"type": "rich", "title": "Deploy failed", "fields": [{"name": "Host", "value": "heron", "inline": False}]}
BUTTON = {"type": 2, "style": 1, "label": "Retry", "custom_id": "x"}
PANEL = {"type": 17, "components": [{"type": 9, "components": [{"type": 10, "content": "Down"}], "accessory": BUTTON}]}
ANSWERS = [{"answer_id": 1, "poll_media": {"text": "Quarry"}}]
POLL = {"question": {"text": "Where?"}, "answers": ANSWERS, "expiry": "2026-02-01T00:00:00+00:00"}


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ({"embeds": [ALERT]}, [Shown("embed", "Deploy failed\nHost: heron")]),
        ({"components": [PANEL]}, [Shown("panel", "Down\nbutton: Retry")]),
        ({"poll": POLL}, [Shown("poll", "Where?\n- Quarry")]),
        ({"embeds": [{"type": "rich", "author": {"name": "ben\u2004\u21a9\ufe0f"}, "description": "his words"}]}, []),
    ],
)
async def test_what_a_message_shows_is_kept_apart_from_its_words(inn: Server, fields, shown) -> None:
    await inn.replay("MESSAGE_CREATE", await inn.ana.send(inn.general, "look"), id="7", **fields)
    assert (inn.heard[-1].text, list(inn.heard[-1].shown)) == ("look", shown)


async def test_a_reply_shows_another_bots_message_but_not_our_notice(inn: Server) -> None:
    alert = await inn.guild.create_webhook(inn.general).send("disk full on heron", username="CI")
    await inn.venue.post(inn.room(), Post(text="Reminder: egret"))
    # The alert first: the simulator makes its webhook ours, and the first answer would adopt it.
    for quoted, word, is_seen in ((alert, "heron", True), (inn.general.last_message, "egret", False)):
        await inn.ana.send(inn.general, "Mira, what is this?", reply_to=quoted)
        assert (word in inn.model.last_prompt) is is_seen


async def test_a_timestamp_reads_as_a_date(inn: Server) -> None:
    await inn.ana.send(inn.general, "at <t:1780315200:R>, not <t:-99999999999> or <t:99999999999>")
    assert inn.heard[0].text.startswith("at Monday 01 June 2026, 12:00 UTC, not Monday")


async def test_a_voice_message_says_how_long_it_is(inn: Server) -> None:
    file = {"id": "1", "filename": "v.ogg", "size": 9, "url": "u", "proxy_url": "u", "duration_secs": 2.5}
    message = await inn.ana.send(inn.general, "hm")
    await inn.replay("MESSAGE_CREATE", message, id="7", attachments=[file | {"waveform": "AA=="}, file])
    assert [one.spoken_seconds for one in inn.heard[-1].attachments] == [2.5, None]


async def test_a_link_preview_reaches_the_next_prompt(inn: Server) -> None:
    message = await inn.ben.send(inn.general, "see example.org")
    await inn.replay("MESSAGE_UPDATE", message, embeds=[{"type": "link", "title": "Herons of Kent"}])
    await inn.answerers("Mira, any good?")
    assert "[link preview]\n  > Herons of Kent" in inn.model.last_prompt


async def test_a_thread_follows_the_message_that_it_grew_from(inn: Server) -> None:
    first = await inn.ben.send(inn.general, "my eyepiece fogs up")
    await inn.live(inn.general).get_partial_message(first.id).create_thread(name="dew trouble")
    await inn.settle()
    thread = inn.general.threads[-1]

    async def prompt() -> str:
        asked = len(inn.model.asked("reply"))
        await inn.ana.send(thread, "Mira, any idea?")
        return inn.model.asked("reply")[asked].prompt

    assert "(began this thread): my eyepiece fogs up\n  [thread title]\n  > dew trouble" in await prompt()
    await inn.ben.edit(first, "my mirror ices over")
    assert "ices over" in (edited := await prompt()) and "fogs" not in edited
    await inn.ben.delete(first)
    assert "ices over" not in await prompt()


async def test_a_forum_post_keeps_its_first_message_however_long_it_grows(inn: Server) -> None:
    forum = inn.guild.create_forum_channel("help")
    await inn.settle()
    post = (await inn.live(forum).create_thread(name="dew trouble", content="x")).thread
    # In the simulator only the bot can make a post, and its first message lacks the thread's id.
    messages = inn.env.backend.messages[post.id]
    _, first = messages.popitem()
    first.id, first.author_id, first.content = post.id, inn.ben.id, "my eyepiece fogs up"
    messages[post.id] = first
    await inn.settle()
    for number in range(52):
        await inn.ben.send(forum.threads[-1], f"line {number}")
    await inn.ana.send(forum.threads[-1], "Mira, any idea?")
    assert "fogs up" in inn.model.last_prompt and "line 0" not in inn.model.last_prompt


async def test_emoji_and_channels_that_readers_can_see_become_links(server: Server) -> None:
    hidden = {server.guild.default_role: discord.PermissionOverwrite(view_channel=False)}
    server.guild.create_text_channel("staff", overwrites=hidden)
    rules, wave = server.guild.create_text_channel("rules"), server.guild.create_emoji("wave")
    await server.settle()
    untouched = "#staff :nope: `:wave: #rules` https://example.org/#rules"
    await server.venue.post(server.room(), Post(text=f":wave: See #rules. {untouched}", face=Face("Mira")))
    assert server.general.last_message.content == f"<:wave:{wave.id}> See <#{rules.id}>. {untouched}"
    await server.venue.post(server.room(), Post(text=":wave:" * 200, face=Face("Mira")))
    assert len(server.general.last_message.content) <= server.venue.max_length
