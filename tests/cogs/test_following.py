"""A channel, a forum or its pins as a document, on a simulated Discord."""

import asyncio

import discord
import pytest

from bot.agents import agent_of
from bot.clock import DAY, MINUTE
from bot.controls import Caller
from bot.events import Author
from bot.knowledge.kinds import Document, Excerpt
from bot.knowledge.shelf import Shelf
from tests.cogs.test_catching_up import come_back, leave
from tests.cogs.test_commands import private_channel, slash


@pytest.fixture
def boss(inn):
    return inn.member_with("manage_guild", "manage_messages")


async def follow(inn, who, channel=None, **options):
    await inn.settle()
    return await slash(inn, who, "knowledge add", channel=channel or inn.general, **options)


async def passages(inn, after=5):
    """Oldest first, once this many seconds have passed."""
    await inn.hearth.idle()
    inn.clock.advance(after)
    await inn.hearth.idle()
    return sorted(await inn.hearth.records.of(Excerpt), key=lambda one: one.link)


async def texts(inn, after=5):
    return [one.text for one in await passages(inn, after)]


async def forum_post(inn, title="Crash on launch", text="It closes at once."):
    """Begun by ana."""
    forum = inn.guild.create_forum_channel("help")
    await inn.settle()
    thread, starter = await inn.live(forum).create_thread(name=title, content=text)
    # The simulator lets only the bot begin a post, and does not give its first message the thread's id as Discord does.
    messages = inn.env.backend.messages[thread.id]
    messages[thread.id] = first = messages.pop(starter.id)
    first.id, first.author_id = thread.id, inn.ana.id
    await inn.settle()
    return forum, forum.threads[-1]


async def test_a_channel_is_read_and_then_followed_even_where_the_cast_is_off(inn, boss):
    await slash(inn, boss, "channel mode", mode="off")
    asked = await inn.ana.send(inn.general, "Where are saves kept")
    told = await boss.send(inn.general, "In the XYZZY folder.", reply_to=asked)
    await inn.ben.send(inn.general, "// an aside")
    answer = await follow(inn, boss)
    assert "Following **#general**: 2 passages" in answer and "- 1 message: " in answer
    question, reply = await passages(inn)
    assert (question.standing, reply.standing, reply.link) == ("member", "document", told.jump_url)
    assert (*reply.asked, reply.text) == ("Where are saves kept", "In the XYZZY folder.")

    await boss.edit(told, "In the PLUGH folder.")
    assert await texts(inn, 0) == [question.text]
    await inn.ben.send(inn.general, "Backups are weekly.")
    kept = await passages(inn)
    assert kept[0].id == question.id and "PLUGH" in kept[1].text and kept[2].text == "Backups are weekly."

    await inn.ana.delete(asked)
    assert await texts(inn, 0) == ["Backups are weekly."]
    assert await texts(inn, MINUTE) == ["In the PLUGH folder.", "Backups are weekly."]

    assert "Stopped following" in await slash(inn, boss, "knowledge remove", name="#general")
    await inn.ben.send(inn.general, "Anything else.")
    assert await texts(inn, DAY) == [] and not inn.model.calls


async def test_a_members_question_is_kept_only_beside_what_follows_it(inn, boss):
    await inn.ana.send(inn.general, "When do you open?")
    await boss.send(inn.general, "At nine.")
    await inn.ben.send(inn.general, "Is there parking?!")
    assert "- 1 message: " in await follow(inn, boss)
    assert [(*one.asked, one.text) for one in await passages(inn)] == [("When do you open?", "At nine.")]


async def test_a_members_question_is_hearsay_beside_a_staff_reply_and_leaves_it_once_edited(inn, boss):
    asked = await inn.ana.send(inn.general, "Are refunds possible for zorblax?")
    await boss.send(inn.general, "Yes, refunds are possible.", reply_to=asked)
    await follow(inn, boss)
    await inn.ben.send(inn.guild.create_text_channel("other"), "Mira, are refunds possible?")
    (line,) = (one for one in inn.model.last_prompt.splitlines() if "zorblax" in one)
    assert line.startswith("Hearsay") and 'From "#general":\n> Yes, refunds are possible.' in inn.model.last_prompt
    await inn.env.advance_time(MINUTE)
    await inn.ana.edit(asked, "Are refunds possible for 365 days?")
    assert [one.words for one in await passages(inn)] == ["Yes, refunds are possible."]


@pytest.mark.parametrize(("status", "told"), [(403, "could not list"), (404, "could not list"), (503, "cut off")])
async def test_a_failed_listing_of_archived_threads_loses_nothing_else(inn, boss, status, told):
    thread = await inn.thread()
    await boss.send(inn.general, "Open at nine.")
    await boss.send(thread, "Closed on Sundays.")
    inn.env.inject_error("GET", "/channels/*/threads/archived/public", status=status, times=None)
    assert told in await follow(inn, boss)
    assert sorted(await texts(inn)) == ["Closed on Sundays.", "Open at nine."]
    await inn.live(thread).edit(archived=True)
    await inn.settle()
    assert sorted(await texts(inn, DAY)) == ["Closed on Sundays.", "Open at nine."]


async def test_a_proxys_repost_is_not_kept_since_nobody_could_erase_it(inn, boss, monkeypatch):
    monkeypatch.setattr("cogs.translator._PROXY_APPLICATIONS", [None])  # the simulator's webhooks name no application
    repost = await inn.guild.create_webhook(inn.general).send("I keep bees.", username="Kit")
    await boss.set_pinned(repost, True)
    assert "0 passages" in await follow(inn, boss, pins=True)


async def test_a_persona_answers_from_a_channel_with_its_link_and_its_own_posts_are_not_kept(inn, boss):
    told = await boss.send(inn.general, "Refunds are possible within 14 days.")
    await follow(inn, boss)
    inn.model.script["reply"] = "Refunds are possible within 14 days, traveller."
    other = inn.guild.create_text_channel("other")
    await inn.ana.send(other, "Mira, within how many days are refunds possible?")
    assert "14 days" in inn.model.last_prompt and told.jump_url in other.last_message.content
    await inn.ana.send(inn.general, "hello Rook")
    await inn.ana.send(inn.general, "good to know", reply_to=inn.general.last_message)
    assert await texts(inn) == [told.content, "hello Rook", "good to know"]


async def test_a_forum_post_has_its_title_and_question_until_their_author_opts_out(inn, boss):
    forum, post = await forum_post(inn)
    await boss.send(post, "Delete shadercache.bin.")
    await follow(inn, boss, forum)
    _, reply = await passages(inn)
    assert list(reply.asked) == ["Crash on launch", "It closes at once."] and not reply.headings
    await inn.live(post).edit(name="Solved crash")
    await inn.settle()
    assert {one.above[0] for one in await passages(inn)} == {"Solved crash"}

    await slash(inn, inn.ana, "privacy", action="opt-out", sure=True)
    assert await texts(inn, 0) == []
    await inn.ana.send(post, "That worked.")
    assert [(one.text, list(one.above)) for one in await passages(inn, DAY)] == [("Delete shadercache.bin.", [])]

    await inn.live(post).delete()
    await inn.settle()
    assert await texts(inn, 0) == []


async def test_archived_posts_are_read_and_a_deleted_forum_takes_its_document(inn, boss):
    forum, post = await forum_post(inn)
    await inn.live(post).edit(archived=True)
    await follow(inn, boss, forum)
    assert await texts(inn) == ["It closes at once."]
    await inn.live(forum).delete()
    await inn.settle()
    assert await texts(inn) == [] and not await inn.hearth.records.of(Document)


async def test_open_threads_are_followed_and_private_ones_never(inn, boss):
    public, private = await inn.thread(), await inn.thread(discord.ChannelType.private_thread)
    await inn.live(private).add_user(discord.Object(boss.id))
    await boss.send(private, "A secret before.")
    await follow(inn, boss)
    await boss.send(private, "A secret after.")
    await boss.send(public, "Open to all.")
    assert await texts(inn) == await texts(inn, DAY) == ["Open to all."]
    assert "use the command inside it" in await follow(inn, boss, private)


async def test_pins_come_and_go_and_other_chat_costs_no_call(inn, boss):
    first, second = [await boss.send(inn.general, text) for text in ("Rule one.", "Rule two.")]
    await boss.set_pinned(first, True)
    await follow(inn, boss)
    assert "replaces the earlier #general" in await follow(inn, boss, pins=True)
    calls = len(inn.requests("GET", "/messages"))
    await inn.ana.send(inn.general, "Chatter.")
    assert await texts(inn) == ["Rule one."] and len(inn.requests("GET", "/messages")) == calls
    await boss.set_pinned(second, True)
    await boss.set_pinned(first, False)
    assert await texts(inn) == ["Rule two."]


async def test_a_webhook_speaks_for_the_staff_only_where_members_cannot_write(inn, boss):
    closed = {inn.guild.default_role: discord.PermissionOverwrite(send_messages=False)}
    for channel in (inn.general, inn.guild.create_text_channel("faq", overwrites=closed)):
        hook = inn.guild.create_webhook(channel)
        await follow(inn, boss, channel)
        await hook.send(embed=discord.Embed(title="Refunds", description="Within 14 days."))
        await hook.send("## Saves\nIn XYZZY.")
    assert [(one.standing, *one.headings, one.text) for one in await passages(inn)] == [
        ("member", "Refunds\nWithin 14 days."),
        ("document", "Refunds\nWithin 14 days."),
        ("document", "Saves", "In XYZZY."),
    ]


async def test_what_happened_while_away_is_made_good(inn, boss):
    gone, changed = [await boss.send(inn.general, text) for text in ("To be deleted.", "Open at nine.")]
    await follow(inn, boss)
    await leave(inn)
    await boss.delete(gone)
    await boss.edit(changed, "Open at ten.")
    await boss.send(inn.general, "Closed on Sundays.")
    await come_back(inn)
    assert await texts(inn) == ["Open at ten.", "Closed on Sundays."]


async def test_an_api_token_follows_a_channel_by_its_makers_rights(inn, boss):
    await boss.send(inn.general, "Open at nine.")
    token = Caller(author=Author(id=agent_of(str(boss.id), "key"), name="sync", is_manager=True), room=inn.room())
    await inn.hearth.controls.execute(token, "knowledge add", {"channel": inn.general.id})
    assert await texts(inn) == ["Open at nine."]


async def test_a_private_channel_needs_a_reader_and_is_widened_only_after_a_question(inn, boss):
    desk = private_channel(inn, boss)
    await boss.send(desk, "The gate opens at dusk.")
    outsider = Caller(author=Author(id=str(inn.ben.id), name="ben", is_manager=True), room=inn.room())
    refusal = await inn.hearth.controls.execute(outsider, "knowledge add", {"channel": desk.id})
    assert refusal.code == "sources.cannot_read"
    await inn.live(inn.general).set_permissions(
        await inn.live(desk).guild.fetch_member(boss.id), read_message_history=False
    )
    assert "whose history you can read" in await follow(inn, boss)
    assert "only people who can read #desk" in await follow(inn, boss, desk)
    assert "#desk" in await slash(inn, boss, "privacy") and "#desk" not in await slash(inn, inn.ana, "privacy")
    await inn.ana.send(inn.general, "Mira, when does the gate open?")
    assert "dusk" not in inn.model.last_prompt

    asked = await boss.slash(inn.general, "knowledge add", channel=desk, everyone=True, personas="Mira")
    assert "Not everybody can read" in asked.response.content and (await passages(inn))[0].room == str(desk.id)
    done = await boss.click(asked.response, label="Share with the whole server")
    assert "everybody on this server, through Mira alone" in done.response.content
    assert "#desk (anywhere on this server)" in await slash(inn, boss, "privacy")
    await inn.ana.send(inn.general, "Mira, when does the gate open?")
    assert "dusk" in inn.model.last_prompt


async def test_nothing_is_kept_of_a_channel_that_the_bot_cannot_read(inn, boss):
    strict = await inn.channel_where_the_bot_lacks("read_message_history")
    assert "I need View Channel" in await follow(inn, boss, strict)
    await boss.send(inn.general, "Open at nine.")
    await follow(inn, boss)
    await inn.live(inn.general).set_permissions(inn.live(inn.general).guild.me, read_message_history=False)
    await inn.settle()
    assert await texts(inn, DAY) == []


async def test_a_reading_that_an_outage_cuts_off_is_finished_later(inn, boss):
    await boss.send(inn.general, "Open at nine.")
    inn.env.inject_error("GET", "/channels/*/messages", status=503)
    assert "cut off" in await follow(inn, boss)
    assert await texts(inn, 5 * MINUTE) == ["Open at nine."]


async def test_the_limit_is_stated_and_a_change_is_looked_for_as_far_back_as_it_lies(inn, boss, monkeypatch):
    monkeypatch.setattr("bot.knowledge.sources.mirror.MAX_MESSAGES", 6)
    monkeypatch.setattr("bot.knowledge.sources.mirror.PAGE", 3)
    sent = []
    for number in range(7):
        await inn.env.advance_time(1)
        sent.append(await boss.send(inn.general, f"Rule {number}."))
    assert "All before the latest" in await follow(inn, boss)
    await inn.env.advance_time(1)
    await boss.send(inn.general, "Rule 7.")
    assert await texts(inn) == [f"Rule {number}." for number in range(2, 8)]
    await boss.edit(sent[3], "Rule three.")
    assert await texts(inn) == ["Rule three.", *(f"Rule {number}." for number in range(4, 8))]


async def test_somebody_who_erases_while_their_words_are_being_stored_is_not_kept(inn, boss, monkeypatch):
    await follow(inn, boss)
    await inn.ana.send(inn.general, "I keep bees.")
    extend = Shelf.extend

    async def erase_first(shelf, document, new):
        await inn.hearth.privacy.erase_person(str(inn.ana.id), opts_out=True)
        await extend(shelf, document, new)

    monkeypatch.setattr(Shelf, "extend", erase_first)
    assert await texts(inn) == []


async def test_long_work_shows_progress_and_answers_by_dm_once_the_interaction_has_expired(inn, boss, monkeypatch):
    monkeypatch.setattr(
        "cogs.progress.SECONDS_BETWEEN_EDITS", MINUTE
    )  # the simulator leaves only long sleeps to the test
    arrived = asyncio.Event()

    async def read_slowly(_attachment):
        await inn.env.external_wait(arrived.wait(), reason="a slow download")
        return b"Open at nine."

    monkeypatch.setattr(inn.venue, "read", read_slowly)
    running = await boss.slash(inn.general, "knowledge add", file=("hours.md", b"Open at nine."))
    await inn.env.advance_time(MINUTE)
    assert running.response.content == "Reading…"
    assert await inn.answerers("hello Rook") == ["Rook"]
    await inn.env.advance_time(16 * MINUTE)
    arrived.set()
    await inn.settle()
    assert "Added **hours.md**" in boss.user.dm_channel.last_message.content
