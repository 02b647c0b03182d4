"""How any command in the table reaches Discord, shown with commands made for the purpose."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import discord
import pytest
from simcord.backend.serializers import guild_create_payload
from structlog.testing import capture_logs

from bot.controls.commands import Answer, Caller, Option, command, commands_of
from bot.venue import Button, Post
from bot.wording import say
from cogs.definitions import define
from tests.cogs.server import Server

LEDGER = [f"line {number} " + "." * 90 for number in range(50)]


class Bar:
    def __init__(self) -> None:
        self.orders: list[tuple[Any, ...]] = []

    @command("bar order drink")
    async def order(
        self,
        caller: Caller,
        size: Annotated[Literal["half", "pint"], Option("How large")] = "pint",
        *,
        table: Annotated[int, Option("Which table", least=0, most=9)],
        wish: Annotated[str, Option("What to bring", most=200)],
        tip: Annotated[float, Option("How much", least=0.5)] = 0.5,
        iced: Annotated[bool, Option("With ice")] = True,
    ) -> Answer:
        """Order a drink."""
        self.orders.append((caller.author.name, size, table, wish, tip, iced))
        return Answer(f"@everyone {wish}")

    @command("bar ledger")
    async def ledger(self, caller: Caller, tab: Annotated[int, Option("Whose", suggest="tabs")] = 0) -> Answer:
        """Read the ledger."""
        self.orders.append((tab,))
        return Answer("\n".join(LEDGER), buttons=(Button("Hush", "mute 5"),))

    async def tabs(self, caller: Caller, values: Mapping[str, Any]) -> list[str]:
        if values["tab"] == "broken":
            raise RuntimeError
        return [str(number) * 60 for number in range(10, 50)]


@pytest.fixture
async def bar(inn: Server) -> Bar:
    bar = Bar()
    inn.hearth.controls.add(bar)
    await inn.connect()
    return bar


def enabled(message: Any) -> list[str]:
    return [button["label"] for row in message.components for button in row["components"] if not button["disabled"]]


async def test_a_new_command_gets_its_group_and_its_typed_options(inn: Server, bar: Bar) -> None:
    await inn.ben.slash(inn.general, "bar order drink", size="half", table=0, wish="ale", tip=1.5, iced=False)
    assert bar.orders == [("Benji", "half", 0, "ale", 1.5, False)]
    options = inn.env.backend.find_command("bar", None)["options"][0]["options"][0]["options"]
    assert [(one["name"], one["type"], one["required"]) for one in options] == [
        ("table", 4, True),
        ("wish", 3, True),
        ("size", 3, False),
        ("tip", 10, False),
        ("iced", 5, False),
    ]
    table, wish, size, tip, _ = options
    assert (table["min_value"], table["max_value"], wish["max_length"], tip["min_value"]) == (0, 9, 200, 0.5)
    assert ([choice["value"] for choice in size["choices"]], size["description"]) == (["half", "pint"], "How large")


async def test_an_answer_is_deferred_private_and_pings_nobody(inn: Server, bar: Bar) -> None:
    result = await inn.ana.slash(inn.general, "bar order drink", table=1, wish="ale")
    assert (
        inn.requests("POST", "/callback")[0].json["type"]
        == discord.InteractionResponseType.deferred_channel_message.value
    )
    assert result.response.content == "@everyone ale"
    assert inn.requests("PATCH", "@original")[-1].json["allowed_mentions"] == {"parse": []}
    assert not inn.general.history(viewer=inn.ben)


def test_a_name_cannot_be_both_a_command_and_a_group() -> None:
    class Clash:
        @command("bar")
        async def bar(self, caller: Caller) -> Answer: ...

    with pytest.raises(ValueError, match="/bar be both"):
        define([*commands_of(Bar()), *commands_of(Clash())])


async def test_suggestions_fit_discords_limits_and_a_failure_offers_none(inn: Server, bar: Bar) -> None:
    offered = await inn.ana.autocomplete(inn.general, "bar ledger", "tab", "")
    assert [choice["value"] for choice in offered] == [str(number) * 50 for number in range(10, 35)]
    assert await inn.ana.autocomplete(inn.general, "bar ledger", "tab", "broken") == []
    assert inn.requests("POST", "/callback")[-1].json == {"type": 8, "data": {"choices": []}}


async def test_a_long_answer_is_paged_without_running_again_until_a_restart(inn: Server, bar: Bar) -> None:
    page = (await inn.ana.slash(inn.general, "bar ledger", tab="7")).response
    seen = [(page.content, enabled(page))]
    for label in ("Next", "Next", "Previous"):
        page = (await inn.ana.click(page, label=label)).response
        seen.append((page.content, enabled(page)))
    assert "\n".join(text for text, _ in seen[:3]).splitlines() == LEDGER and seen[3] == seen[1]
    assert [labels for _, labels in seen[:3]] == [["Hush", "Next"], ["Hush", "Previous", "Next"], ["Hush", "Previous"]]
    assert bar.orders == [(7,)]
    await inn.restart()
    page = (await inn.ana.click(page, label="Next")).response
    assert (page.content, page.components) == ("These pages have expired. Run the command again.", [])


async def test_a_button_runs_with_the_rights_of_whoever_presses_it_even_after_a_restart(inn: Server) -> None:
    moderator = inn.member_with("manage_messages")
    await inn.venue.post(inn.room(), Post(text="Too loud?", buttons=(Button("Hush", "mute minutes=5"),)))
    notice = inn.general.last_message
    assert not inn.bot.persistent_views
    await inn.restart()
    refusal = (await inn.ana.click(notice, label="Hush")).response
    assert refusal.ephemeral and "Manage Messages" in refusal.content
    assert await inn.answerers("hi Mira") == ["Mira"]
    await moderator.click(notice, label="Hush")
    assert await inn.answerers("hi Rook") == []
    assert inn.general.history()[0].content == "Too loud?"


async def test_a_button_asks_for_the_text_that_its_line_lacks(inn: Server, bar: Bar) -> None:
    await inn.venue.post(inn.room(), Post(text="Thirsty?", buttons=(Button("Order", "bar order drink table=4"),)))
    asked = await inn.ana.click(inn.general.last_message, label="Order")
    assert asked.modal and not bar.orders
    result = await inn.ana.submit_modal(asked, {"wish": 'a "dark" ale\ntable=5'})
    assert result.response.ephemeral and bar.orders == [("ana", "pint", 4, 'a "dark" ale\ntable=5', 0.5, True)]


async def test_what_an_older_release_left_behind_is_refused_in_private(inn: Server, bar: Bar) -> None:
    await inn.venue.post(inn.room(), Post(text="Old news.", buttons=(Button("Dance", "dance"),)))
    pressed = (await inn.ana.click(inn.general.last_message, label="Dance")).response
    assert pressed.ephemeral and "no such command" in pressed.content
    del inn.hearth.controls.commands["bar ledger"]
    typed = (await inn.ana.slash(inn.general, "bar ledger")).response
    assert (typed.content, typed.ephemeral) == (say("commands.gone"), True)


async def test_an_answer_that_discord_refuses_becomes_one_plain_sentence(inn: Server) -> None:
    inn.env.inject_error("PATCH", "/webhooks/*", status=400, code=50035)
    result = await inn.ana.slash(inn.general, "help")
    assert (result.response.content, result.response.ephemeral, result.followups) == (
        say("common.interaction_failed"),
        True,
        [],
    )


async def test_commands_sync_only_when_they_have_changed(inn: Server, bar: Bar) -> None:
    def as_discord_stores(node: dict[str, Any]) -> None:
        for option in node.get("options", []):
            as_discord_stores(option)
        for key in ("required", "options"):
            if not node.get(key, True):
                del node[key]
        node |= {"name_localizations": None, "nsfw": False, "version": "7"}

    held = inn.env.backend.commands
    held[None] = dict(reversed(held[None].items()))
    for definition in held[None].values():
        as_discord_stores(definition)
    before = len(inn.requests("PUT", "/commands"))
    await inn.connect()
    assert len(inn.requests("PUT", "/commands")) == before

    del inn.env.backend.find_command("mute", None)["options"][0]["min_value"]
    await inn.connect()
    assert inn.env.backend.find_command("mute", None)["options"][0]["min_value"] == 0

    await inn.restart()
    assert "bar ledger" not in inn.ana.available_commands(inn.general)


async def test_only_the_first_shard_syncs_and_a_failure_is_just_logged(inn: Server) -> None:
    inn.env.backend.commands.clear()
    await inn.connect(shard=1)
    inn.env.inject_error("PUT", "/applications/*", status=403)
    with capture_logs() as logs:
        await inn.connect()
    assert [line["event"] for line in logs] == ["commands.sync_failed"]
    assert not inn.ana.available_commands(inn.general)
    assert await inn.answerers("hi Mira") == ["Mira"]


@pytest.mark.parametrize(("allowed", "posts"), [((), [0, 1, 0]), (("1",), [0, 0, 0])])
async def test_a_new_server_is_welcomed_once_if_it_is_allowed_where_the_bot_may_write(inn, allowed, posts):
    inn.settings = inn.settings.model_copy(update={"allowed_servers": allowed})
    await inn.restart()
    guild = inn.env.create_guild("Harbour")
    silenced = {inn.bot.user: discord.PermissionOverwrite(send_messages=False)}
    channels = [guild.create_text_channel("rules", overwrites=silenced), *map(guild.create_text_channel, "ab")]
    for joined in (guild, inn.env.create_guild("Nowhere to write")):
        arrival = guild_create_payload(inn.env.backend, inn.env.backend.get_guild(joined.id))
        del arrival["unavailable"]  # which is how Discord tells a join from the end of an outage
        inn.env.backend.emit("GUILD_CREATE", arrival)
    await inn.settle()
    await inn.restart()
    assert [len(channel.history()) for channel in channels] == posts
    assert all("Mira, Rook" in message.content for message in channels[1].history())
