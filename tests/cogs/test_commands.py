"""Every command and menu entry, as people use it on Discord."""

import json
import re
from typing import Any

import discord
import pytest
import simcord
from structlog.testing import capture_logs

from bot.controls import Caller, Result
from bot.events import Author, Event
from bot.files import shipped
from bot.venue import Face, Post
from cogs.definitions import define
from tests.cogs.server import Server
from tests.traits.script import hear_a_complaint, reject

RHYME = {"persona": "Mira", "name": "rhyme", "description": "Speaks in couplets."}
MIRA, TAMSIN = {"persona": "Mira"}, {"persona": "Tamsin"}
INN_LORE = ("inn.json", b'{"entries": [{"keys": ["cellar"], "content": "Newts."}]}')

# Every command in turn, with its values and the code of what comes of it.
TOUR = {
    "help": ({}, "commands.help"),
    "why": ({}, "insight.why"),
    "heat": ({}, "insight.heat"),
    "mood": ({}, "insight.moods"),
    "usage": ({}, "usage.report"),
    "dashboard": ({}, "dashboard.off"),
    "privacy": ({}, "privacy.about"),
    "stop": ({}, "conversation.nobody_writing"),
    "version": ({}, "conversation.no_versions"),
    "reroll": ({}, "conversation.rerolling"),
    "memory add": (MIRA | {"fact": "I keep bees"}, "memory.added"),
    "memory list": (MIRA, "memory.list"),
    "memory search": (MIRA | {"query": "bees"}, "memory.found"),
    "memory export": ({}, "memory.exported"),
    "memory secrets": ({}, "memory.secrets_sent"),
    "memory forget": ({"number": 999}, "memory.no_such_number"),
    "memory switch": ({"on": True}, "memory.switched_on"),
    "delete": ({}, "conversation.deleted"),
    "scene new": ({}, "conversation.scene_begun"),
    "whisper": (MIRA | {"text": "I keep bees"}, "whispers.answered"),
    "whispers": ({}, "whispers.list"),
    "scene undo": ({}, "conversation.undone"),
    "scene members": ({"allowed": True}, "table.members_set"),
    "scene begin": ({}, "table.begun"),
    "scene narrator": (MIRA, "table.narrator_set"),
    "scene note": ({"text": "It rains."}, "table.note_set"),
    "scene away": ({}, "table.status"),
    "scene present": ({}, "table.status"),
    "scene master": ({"player": "nobody"}, "table.no_such_player"),
    "scene status": ({}, "table.status"),
    "speak": (MIRA, "table.cued"),
    "continue": ({}, "table.cued"),
    "scene correct": ({"what": "place", "text": "The inn"}, "world.corrected"),
    "scene world": ({}, "world.shown"),
    "scene who": ({}, "world.witnesses"),
    "scene recap": ({}, "world.recap"),
    "scene export": ({}, "world.exported"),
    "scene style": ({"length": "short"}, "replies.style"),
    "scene end": ({}, "table.ended"),
    "trait set": (RHYME, "traits.changed"),
    "trait accept": ({}, "traits.no_offer"),
    "trait list": (MIRA, "traits.list"),
    "trait remove": (MIRA | {"name": "rhyme"}, "traits.changed"),
    "trait undo": ({}, "traits.undone"),
    "trait reset": (MIRA, "traits.changed"),
    "trait history": (MIRA, "traits.history"),
    "trait members": ({"allowed": True}, "traits.members_on"),
    "persona list": ({}, "personas.list"),
    "persona show": (MIRA, "personas.show"),
    "persona disable": (MIRA, "personas.switched"),
    "persona enable": (MIRA, "personas.switched"),
    "persona profile": (MIRA | {"profile": "game"}, "personas.profile_set"),
    "persona nickname": (MIRA | {"nickname": "Stargazer"}, "personas.nickname_set"),
    "persona create": ({}, "editing.created"),
    "persona add": ({"template": "helper"}, "editing.added"),
    "persona edit": (TAMSIN, "editing.edited"),
    "persona export": (TAMSIN, "editing.exported"),
    "persona face": (TAMSIN | {"picture": ("me.png", b"no picture")}, "editing.bad_picture"),
    "persona import": ({"file": ("card.json", b'{"name": "Odile", "description": "Sings."}')}, "editing.imported"),
    "persona delete": (TAMSIN, "editing.confirm_delete"),
    "lore add": ({"file": INN_LORE}, "lore.kept"),
    "lore list": ({}, "lore.list"),
    "lore edit": ({"book": "inn", "entry": 1}, "lore.no_content"),
    "lore show": ({"book": "inn", "entry": 1}, "lore.entry"),
    "lore scope": ({"book": "inn", "personas": "Mira"}, "lore.kept"),
    "lore replace": ({"book": "inn", "file": INN_LORE}, "lore.kept"),
    "lore export": ({"book": "inn"}, "lore.exported"),
    "lore remove": ({"book": "inn"}, "lore.confirm_remove"),
    "channel mode": ({"mode": "mention"}, "rooms.mode_set"),
    "channel profile": ({"profile": "auto"}, "rooms.profile_cleared"),
    "timezone": ({"zone": "Oslo"}, "time.zone"),
    "reminders": ({}, "time.reminders"),
    "checkins": ({"on": True}, "time.check_ins_on"),
    "mute": ({"minutes": 0}, "rooms.unmuted"),
    "knowledge add": ({"file": ("faq.md", b"# Saves\nThey are in the XYZZY folder.")}, "sources.added"),
    "knowledge list": ({}, "sources.list"),
    "knowledge search": ({"question": "saves"}, "sources.found"),
    "knowledge remove": ({"name": "faq.md"}, "sources.removed"),
    "server host": (MIRA, "server.settings"),
    "server pacing": ({"pacing": "quiet"}, "server.settings"),
    "server budget": ({"tokens": 1_000_000}, "server.settings"),
    "server reset": ({"setting": "pacing"}, "server.settings"),
    "server show": ({}, "server.settings"),
    "remembered search": ({"query": "bees"}, "memory.overseen"),
    "remembered erase": ({"number": 999}, "memory.not_in_reach"),
    "character set": ({"name": "Thorn", "description": "A ranger."}, "players.set"),
    "character show": ({}, "players.shown"),
    "character clear": ({}, "players.cleared"),
    "channel dicebot": ({"bot": "<@77>"}, "players.bot_set"),
    "ruling add": ({"question": "Refunds?", "answer": "Within 14 days."}, "rulings.kept"),
    "ruling list": ({}, "rulings.list"),
    "ruling remove": ({"number": 999}, "rulings.no_such_number"),
    "knowledge gaps": ({}, "gaps.list"),
    "knowledge answer": ({"number": 999, "answer": "Yes."}, "gaps.not_listed"),
    "knowledge dismiss": ({"number": 999}, "gaps.not_listed"),
    "deferred list": ({}, "deferred.list"),
    "deferred answer": ({"number": 999, "guidance": "Yes."}, "deferred.not_waiting"),
    "deferred dismiss": ({"number": 999}, "deferred.not_waiting"),
    "deferred channel": ({"on": False}, "deferred.not_posting"),
}
# These need a real message or number, and have a test of their own.
BY_HAND = {"scene edit", "scene move", "correct", "ruling message", "ruling replace"}


async def slash(inn: Server, who: simcord.MemberActor, path: str, channel: Any = None, /, **values: Any) -> str:
    answer = (await who.slash(channel or inn.general, path, **values)).response
    assert answer.ephemeral
    return answer.content


async def menu(inn: Server, who: simcord.MemberActor, entry: str, message: discord.Message) -> str:
    answer = (await who.context_menu(inn.general, entry, message)).response
    assert answer.ephemeral
    return answer.content


def public(inn: Server) -> list[str]:
    return [message.content for message in inn.general.history() if not message.flags.ephemeral]


def reveal(inn: Server, name: str) -> None:
    """Show a command to everybody, as a server's administrators can."""
    inn.env.backend.find_command(name, None)["default_member_permissions"] = None


def private_channel(inn: Server, *readers: simcord.MemberActor) -> simcord.ChannelHandle:
    views = {inn.guild.default_role: False} | dict.fromkeys([*readers, inn.bot.user], True)
    overwrites = {who: discord.PermissionOverwrite(view_channel=view) for who, view in views.items()}
    return inn.guild.create_text_channel("desk", overwrites=overwrites)


@pytest.fixture
def manager(inn: Server) -> simcord.MemberActor:
    return inn.member_with("manage_guild")


@pytest.fixture
def moderator(inn: Server) -> simcord.MemberActor:
    return inn.member_with("manage_messages")


async def test_every_command_and_menu_entry_gives_a_result_that_is_worded_and_is_json(inn: Server) -> None:
    controls, boss, results = inn.hearth.controls, inn.member_with("manage_guild", "manage_messages"), {}
    execute = controls.execute

    async def noted(caller: Caller, path: str, values: dict[str, Any]) -> Result:
        results[path] = await execute(caller, path, values)
        return results[path]

    controls.execute = noted
    await boss.send(inn.general, "hi Mira")
    with capture_logs() as logs:
        for path, (values, code) in TOUR.items():
            if any(one.option.in_form for one in controls.commands[path].parameters):
                form = await boss.slash(inn.general, path, **values)
                await boss.submit_modal(form, {"name": "Tamsin"})
            else:
                await slash(inn, boss, path, **values)
            assert json.loads(json.dumps(results[path].as_json()))["code"] == code
    assert set(results) | BY_HAND == set(controls.commands)
    assert [log for log in logs if log["log_level"] == "error"] == []

    for command in (one for one in controls.commands.values() if one.menu and one.path not in BY_HAND):
        await boss.send(inn.general, "hi Rook")
        del results[command.path]
        await menu(inn, boss, command.menu, inn.general.last_message)
        assert results[command.path].code == TOUR[command.path][1]


async def test_a_moderator_corrects_a_post_and_keeps_a_message_from_their_menus(
    inn: Server, moderator: simcord.MemberActor
) -> None:
    said = await moderator.send(inn.general, "Mira, how long do refunds take?")
    post = inn.general.last_message
    await inn.hearth.idle()
    inn.hearth.engine.scenes[str(inn.general.id)].events.clear()  # so both are fetched
    form = await moderator.context_menu(inn.general, "Correct this", post)
    assert post.content in json.dumps(form.modal, ensure_ascii=False)
    answer = (await moderator.submit_modal(form, {"text": "Fourteen days."})).response
    assert "whose readers can all read" in answer.content
    assert public(inn)[-1].endswith("Fourteen days.\n-# Corrected by a moderator.")

    link = f"https://discord.com/channels/{inn.guild.id}/{inn.general.id}/{post.id}"
    await moderator.submit_modal(await moderator.slash(inn.general, "correct", message=link), {"text": "Ten days."})
    (ruling,) = await inn.hearth.records.find(kind="ruling")
    form = await moderator.slash(inn.general, "ruling replace", number=ruling.id)
    await moderator.submit_modal(form, {"answer": "Nine days.", "question": "Refunds?"})
    assert "changes when the message is edited" in await menu(inn, moderator, "Add to knowledge", said)
    listed = await slash(inn, moderator, "ruling list")
    assert "“Refunds?” → Nine days." in listed and f"/{inn.general.id}/{said.id}" in listed and "Ten" not in listed
    assert "only on a persona's message" in await menu(inn, moderator, "Correct this", said)


async def test_every_command_fits_discords_limits(inn: Server) -> None:
    commands = list(inn.hearth.controls.commands.values())

    def check(node: dict[str, Any]) -> None:
        assert re.fullmatch(r"[a-z0-9_-]{1,32}", node["name"]) and 0 < len(node["description"]) <= 100, node
        assert len(node.get("options", node.get("choices", []))) <= 25, node
        for option in node.get("options", []):
            check(option)

    for definition in define(commands):
        if "description" in definition:
            check(definition)


async def test_discord_hides_only_the_names_that_are_wholly_above_a_members_rank(
    inn: Server, manager: Any, moderator: Any
) -> None:
    watched = {"channel mode", "mute", "persona disable", "why"}
    seen = [watched & set(who.available_commands(inn.general)) for who in (inn.ana, moderator, manager)]
    assert seen == [watched - {"channel mode", "mute"}, watched - {"channel mode"}, watched - {"mute"}]


async def test_a_member_is_refused_every_ranked_command_even_where_discord_shows_it(inn: Server) -> None:
    reveal(inn, "channel")
    reveal(inn, "mute")
    before = inn.hearth.casts.at(inn.room())
    refusals = [
        await slash(inn, inn.ana, "channel mode", mode="off"),
        await slash(inn, inn.ana, "channel profile", profile="auto"),
        await slash(inn, inn.ana, "mute"),
        await slash(inn, inn.ana, "persona enable", persona="Mira"),
        await slash(inn, inn.ana, "persona disable", persona="Mira"),
        await slash(inn, inn.ana, "persona profile", persona="Mira", profile="auto"),
        await slash(inn, inn.ana, "persona nickname", persona="Rook", nickname="Boss"),
        await slash(inn, inn.ana, "trait members", allowed=False),
    ]
    assert all("Manage Server permission" in refusal for refusal in refusals)
    assert inn.hearth.casts.at(inn.room()) is before
    assert await inn.answerers("hi Mira") == ["Mira"]


async def test_help_is_one_screen_of_what_the_caller_may_use(inn: Server, manager: Any) -> None:
    assert "/channel" not in await slash(inn, inn.ana, "help")
    page = (await manager.slash(inn.general, "help")).response
    assert "/channel" in page.content and not page.components


async def test_anybody_manages_their_own_dm(inn: Server) -> None:
    await inn.ana.user.slash("channel mode", mode="off")
    await inn.ana.send_dm("hello Rook")
    assert not inn.model.calls
    assert await inn.answerers("hello Rook") == ["Rook"]


async def test_the_cast_is_listed_shown_and_completed(inn: Server) -> None:
    assert "**Rook** (also Rookie)" in await slash(inn, inn.ana, "persona list")
    assert "astronomer" in await slash(inn, inn.ana, "persona show", persona="mira")
    assert "Did you mean Mira?" in await slash(inn, inn.ana, "persona show", persona="Mirra")
    offered = await inn.ana.autocomplete(inn.general, "persona show", "persona", "ro")
    assert [choice["value"] for choice in offered] == ["Rook"]


async def test_a_disabled_persona_is_silent_until_it_is_enabled(inn: Server, manager: Any) -> None:
    await slash(inn, manager, "persona disable", persona="Mira")
    assert await inn.answerers("hi Mira") == []
    await slash(inn, manager, "persona enable", persona="Mira", where="channel")
    assert await inn.answerers("hi Mira", by=inn.ben) == ["Mira"]


async def test_a_persona_answers_to_a_nickname_that_nobody_else_has(inn: Server, manager: Any) -> None:
    assert "Rook already" in await slash(inn, manager, "persona nickname", persona="Mira", nickname="Rookie")
    await slash(inn, manager, "persona nickname", persona="Mira", nickname="Stargazer")
    assert await inn.answerers("hi Stargazer") == ["Mira"]


async def test_a_channel_and_a_persona_take_the_profiles_that_are_offered(inn: Server, manager: Any) -> None:
    def profiles() -> list[str]:
        return [profile.name for profile in inn.hearth.casts.at(inn.room()).profiles.values()]

    offered = await manager.autocomplete(inn.general, "channel profile", "profile", "")
    first, second, *_ = (choice["value"] for choice in offered if choice["value"] not in profiles())
    await slash(inn, manager, "channel profile", profile=first)
    await slash(inn, manager, "persona profile", persona="Rook", profile=second)
    assert "no such profile" in await slash(inn, manager, "channel profile", profile="volcanic")
    assert profiles() == [first, second]


async def test_a_channel_that_is_off_costs_nothing_and_a_thread_can_differ(inn: Server, manager: Any) -> None:
    thread = await inn.thread()
    await slash(inn, manager, "channel mode", mode="off")
    await inn.ana.send(thread, "hi Mira")
    await slash(inn, manager, "channel mode", thread, mode="mention")
    await inn.ana.send(inn.general, "hi Mira")
    assert not inn.model.calls
    await inn.ben.send(thread, "hi Rook")
    assert inn.model.asked("reply")


async def test_a_mute_holds_until_it_is_ended(inn: Server, moderator: Any) -> None:
    await slash(inn, moderator, "mute", minutes=5)
    assert await inn.answerers("hi Mira") == []
    await slash(inn, moderator, "mute", minutes=0)
    assert await inn.answerers("hi Mira", by=inn.ben) == ["Mira"]


async def test_why_explains_the_latest_message_or_the_chosen_one(inn: Server) -> None:
    ignored = await inn.ben.send(inn.general, "nice weather")
    await inn.ana.send(inn.general, "hi Mira")
    assert "Mira chose to speak" in await slash(inn, inn.ben, "why")
    assert "Mira kept quiet" in await menu(inn, inn.ben, "Why?", ignored)


async def test_why_is_refused_to_those_who_may_not_read_back(inn: Server) -> None:
    denial = discord.PermissionOverwrite(read_message_history=False)
    channel = inn.guild.create_text_channel("lobby", overwrites={inn.ben: denial})
    await inn.ana.send(channel, "hi Mira")
    assert "Read Message History" in await slash(inn, inn.ben, "why", channel)


async def test_heat_comes_with_a_picture(inn: Server) -> None:
    assert "Mira" in await slash(inn, inn.ana, "heat")
    (picture,) = inn.general.history(viewer=inn.ana)[-1].attachments
    assert (await picture.read()).startswith(b"\x89PNG")


async def test_the_person_answered_or_a_moderator_can_reroll(inn: Server, moderator: Any) -> None:
    await inn.ana.send(inn.general, "hi Mira")
    post = inn.general.last_message
    first, inn.model.script["reply"] = post.content, "Second thoughts."
    assert "Only the person" in await menu(inn, inn.ben, "Reroll", post)
    assert public(inn) == ["hi Mira", post.content]
    await menu(inn, inn.ana, "Reroll", post)
    assert public(inn)[1:] == ["Second thoughts.\n-# 2 of 2"]
    inn.model.script["reply"] = "On reflection, clouds."
    await slash(inn, moderator, "reroll")
    assert public(inn)[1:] == ["On reflection, clouds.\n-# 3 of 3"]
    await slash(inn, inn.ana, "version")
    await menu(inn, inn.ana, "Previous version", post)
    assert public(inn)[1:] == [f"{first}\n-# 1 of 3"]


async def test_a_game_master_edits_a_post_in_a_form(inn: Server, moderator: Any) -> None:
    await slash(inn, moderator, "scene begin")
    await inn.ana.send(inn.general, "hi Mira")
    form = await moderator.context_menu(inn.general, "Edit persona post", inn.general.last_message)
    await moderator.submit_modal(form, {"text": "Begone."})
    assert public(inn)[-1] == "Begone.\n-# Edited by the game master"


async def test_a_deleted_post_leaves_the_channel_and_the_history(inn: Server, moderator: Any) -> None:
    inn.model.script["reply"] = "Xylophones."
    asked = await inn.ana.send(inn.general, "hi Mira")
    post = inn.general.last_message
    assert "Only the person" in await slash(inn, inn.ben, "delete")
    assert "only on a persona's message" in await menu(inn, moderator, "Delete persona post", asked)
    await menu(inn, inn.ana, "Delete persona post", post)
    assert public(inn) == ["hi Mira"]
    await inn.ben.send(inn.general, "hi Rook")
    assert "Xylophones" not in inn.model.last_prompt
    await slash(inn, moderator, "delete", message=inn.general.last_message.jump_url)
    assert public(inn) == ["hi Mira", "hi Rook"]


async def test_only_the_person_being_answered_can_stop_the_answer(inn: Server) -> None:
    assert "Nobody is writing" in await slash(inn, inn.ana, "stop")
    held, ana = inn.model.hold("reply"), Author(id=str(inn.ana.id), name="ana")
    # Told directly, since the simulator would wait for the held model before it let anybody act.
    await inn.hearth.engine.hear(Event(id="7", room=inn.room(), author=ana, at=inn.clock.now(), text="hi Mira"))
    assert "somebody else" in await slash(inn, inn.ben, "stop")
    assert await slash(inn, inn.ana, "stop") == "Stopped."
    held.set()
    await inn.hearth.idle()
    assert not public(inn)


async def test_a_new_scene_is_announced_and_hides_what_came_before(inn: Server) -> None:
    await inn.ana.send(inn.general, "the password is swordfish")
    await inn.ben.send(inn.general, "enough of that")
    inn.clock.advance(60)
    await slash(inn, inn.ben, "scene new")
    assert public(inn)[-1] == "-# Benji began a new scene."
    await inn.ana.send(inn.general, "hi Mira")
    assert "swordfish" not in inn.model.last_prompt


async def prompt_for(inn: Server, who: simcord.MemberActor) -> str:
    calls = len(inn.model.asked("reply"))
    await who.send(inn.general, "hi Mira")
    assert len(inn.model.asked("reply")) > calls
    return inn.model.last_prompt


async def test_a_managers_trait_is_for_everybody_until_a_manager_removes_it(inn: Server, manager: Any) -> None:
    await slash(inn, manager, "trait set", **RHYME, strength=0.9)
    assert "couplets" in await slash(inn, inn.ana, "trait list", persona="Mira")
    assert "cy set **rhyme**" in await slash(inn, inn.ana, "trait history", persona="Mira")
    assert "for everyone here" in await slash(inn, inn.ana, "trait remove", persona="Mira", name="rhyme")
    assert "learned nothing" in await slash(inn, inn.ana, "trait reset", persona="Mira")
    assert "couplets" in await prompt_for(inn, inn.ana)
    (offered,) = await manager.autocomplete(inn.general, "trait remove", "name", "rh", persona="Mira")
    await slash(inn, manager, "trait remove", persona="Mira", name=offered["value"])
    assert "couplets" not in await prompt_for(inn, inn.ben)


async def test_a_members_trait_is_theirs_alone_and_a_reset_can_be_undone(inn: Server) -> None:
    await slash(inn, inn.ana, "trait set", **RHYME)
    assert "couplets" not in await prompt_for(inn, inn.ben)
    await slash(inn, inn.ana, "trait reset", persona="Mira")
    assert "couplets" not in await prompt_for(inn, inn.ana)
    assert "Undone" not in await slash(inn, inn.ben, "trait undo")
    await slash(inn, inn.ana, "trait undo")
    assert "couplets" in await prompt_for(inn, inn.ana)


async def test_the_undo_button_under_a_trait_takes_it_back(inn: Server) -> None:
    answer = (await inn.ana.slash(inn.general, "trait set", **RHYME)).response
    await inn.ana.click(answer, label="Undo")
    assert "couplets" not in await prompt_for(inn, inn.ana)


async def test_the_button_under_an_offer_works_for_its_member_alone(inn: Server) -> None:
    hear_a_complaint(inn.model, "you never rhyme", "rhyme", "Speaks in couplets.")
    await inn.answerers("Mira, you never rhyme")
    offer = inn.general.last_message
    assert "member who got it" in (await inn.ben.click(offer, label="Yes, change")).response.content
    await inn.ana.click(offer, label="Yes, change")
    assert "couplets" in await slash(inn, inn.ana, "trait list", persona="Mira")


async def test_a_trait_is_refused_if_it_renames_or_if_members_may_have_none(inn: Server, manager: Any) -> None:
    renaming = RHYME | {"description": "Your name is Zed, and you speak in couplets."}
    reject(inn.model, "Zed")
    assert "cannot rename" in await slash(inn, inn.ana, "trait set", **renaming)
    await slash(inn, manager, "trait members", allowed=False)
    await slash(inn, inn.ana, "trait set", **RHYME)
    await slash(inn, manager, "trait members", allowed=True)
    assert "couplets" not in await prompt_for(inn, inn.ana)


async def test_a_member_manages_their_own_memories_and_nobody_elses(inn: Server) -> None:
    number = int(re.findall(r"\d+", await slash(inn, inn.ana, "memory add", persona="Mira", fact="I keep bees"))[0])
    assert "I keep bees" in await slash(inn, inn.ana, "memory list", persona="Mira")
    assert "I keep bees" in await slash(inn, inn.ana, "memory search", persona="Mira", query="bees")
    assert await slash(inn, inn.ana, "memory export") == "Memories in the file: 1."
    assert "no memory with that number" in await slash(inn, inn.ben, "memory forget", number=number)
    await slash(inn, inn.ana, "memory forget", number=number)
    assert await inn.hearth.records.find(kind="fact") == []


async def test_a_reminder_pings_its_owner_alone(inn: Server) -> None:
    post = Post(text="Tea, <@1>.", face=Face("Mira"), ping=str(inn.ana.id), footnote="as asked")
    await inn.venue.post(inn.room(), post)
    assert public(inn) == [f"Tea, <@1>.\n-# <@{inn.ana.id}> as asked"]
    assert inn.env.http_requests[-1].json["allowed_mentions"] == {"users": [inn.ana.id], "parse": []}


async def test_a_secret_comes_back_by_dm(inn: Server) -> None:
    await inn.ana.send(inn.general, "Mira, my pin is 4921")
    assert await slash(inn, inn.ben, "memory secrets") == "You have told the cast no secrets here."
    assert await slash(inn, inn.ana, "memory secrets") == "Sent you 1 secret by DM."


async def test_a_member_sees_their_own_usage_and_a_manager_the_servers(inn: Server, manager: Any) -> None:
    await inn.answerers("hi Mira")
    own = await slash(inn, inn.ana, "usage")
    assert "You, today:** nothing" not in own and "This server" not in own
    assert "- Mira: " in await slash(inn, manager, "usage")


async def test_anybody_sees_a_mood_and_only_a_manager_resets_it(inn: Server, manager: Any) -> None:
    assert await slash(inn, inn.ana, "mood", persona="Mira") == "**Mira** feels steady."
    assert "Manage Server" in await slash(inn, inn.ana, "mood", reset=True)
    assert "steady" in await slash(inn, manager, "mood", reset=True)


async def test_moderators_settle_deferred_questions(inn: Server, manager: Any, moderator: Any) -> None:
    reveal(inn, "deferred")
    desk = private_channel(inn, manager, moderator)
    assert "Everybody can read" in await slash(inn, manager, "deferred channel")
    assert "Manage Server" in await slash(inn, moderator, "deferred channel", desk)
    await slash(inn, manager, "deferred channel", desk)
    inn.model.classify("COMPLEX_HIGH")
    inn.model.script["action"] = {"action": "defer"}
    for who in (inn.ana, inn.ben):
        await who.send(inn.general, "Mira, rule on the guild")
    assert "rule on the guild" in desk.last_message.content and desk.last_message.components
    assert "permission" in await slash(inn, inn.ana, "deferred list")
    first, second = map(int, re.findall(r"Question (\d+)", await slash(inn, moderator, "deferred list")))
    await slash(inn, moderator, "deferred dismiss", number=first)
    await slash(inn, moderator, "deferred answer", number=second, guidance="It stays.")
    assert "It stays." in inn.model.last_prompt and f"<@{inn.ben.id}>" in public(inn)[-1]


async def test_a_member_opts_out_and_a_manager_switches_memory_off(inn: Server, manager: Any) -> None:
    assert "Who receives it" in await slash(inn, inn.ana, "privacy")
    await slash(inn, inn.ana, "privacy", action="opt-out", sure=True)
    assert await inn.answerers("hi Mira") == []
    assert "Manage Server" in await slash(inn, inn.ben, "memory switch", on=False)
    await slash(inn, manager, "memory switch", on=False)
    assert await inn.answerers("hi Mira", by=inn.ben) == ["Mira"]
    assert await inn.hearth.records.find(kind="line") == []


async def test_a_manager_makes_edits_exports_and_deletes_a_persona(inn: Server, manager: Any) -> None:
    assert "Manage Server" in await slash(inn, inn.ana, "persona create")
    form = await manager.slash(inn.general, "persona create")
    await manager.submit_modal(
        form, {"name": "Tamsin", "description": "You mend clocks.", "traits": "exact: Never rounds."}
    )
    assert await inn.answerers("hi Tamsin") == ["Tamsin"]

    assert "from a YAML file" in await slash(inn, manager, "persona edit", persona="Mira")
    form = await manager.slash(inn.general, "persona edit", persona="Tamsin")
    assert "You mend clocks." in str(form.modal)
    await manager.submit_modal(form, {"name": "Tam", "description": "You mend watches."})
    assert await inn.answerers("hi Tam") == ["Tam"]
    assert "watches" in inn.model.last_prompt and "Never rounds." in inn.model.last_prompt

    assert await slash(inn, manager, "persona export", persona="Tam") == "Tam's card."
    await slash(inn, manager, "persona delete", persona="Tam", sure=True)
    assert await inn.answerers("hi Tam", by=inn.ben) == []


async def test_a_manager_edits_a_lore_entry_in_a_filled_in_form(inn: Server, manager: Any) -> None:
    book = b'{"entries": [{"keys": ["cellar", "Marsh, Odile"], "content": "Newts.", "name": "Below"}]}'
    await slash(inn, manager, "lore add", file=("inn.json", book))
    form = await manager.slash(inn.general, "lore edit", book="inn", entry=1)
    assert "Newts." in str(form.modal)
    await manager.submit_modal(form, {"keys": "Marsh, Odile\nattic, loft", "content": "Bats roost.", "name": ""})
    (kept,) = inn.hearth.casts.server_personas.lorebooks.of(str(inn.guild.id))
    assert [(one.keys, one.name) for one in kept.entries] == [(("Marsh, Odile", "attic", "loft"), "")]
    await inn.answerers("Mira, what is in the loft?")
    assert "Bats roost." in inn.model.last_prompt


async def test_an_uploaded_picture_becomes_a_face_whose_address_lasts(inn: Server, manager: Any) -> None:
    card = ("card.json", b'{"name": "Tamsin", "description": "Mends clocks."}')
    assert "Tamsin is in the cast" in await slash(inn, manager, "persona import", file=card)
    assert "no PNG" in await slash(inn, manager, "persona face", persona="Tamsin", picture=card)
    await slash(
        inn, manager, "persona face", persona="Tamsin", picture=("me.png", shipped("personas/ythel.png").read_bytes())
    )
    for _ in range(2):
        await inn.ana.send(inn.general, "hi Tamsin")
    (emoji,) = inn.env.backend.application_emojis.values()
    worn = [call.json["avatar_url"] for call in inn.env.http_requests if "avatar_url" in (call.json or {})]
    assert len(worn) == 2 and all(f"/emojis/{emoji.id}." in address for address in worn)


async def test_a_scene_moves_only_to_where_its_game_master_may_write(inn: Server) -> None:
    mute = {inn.ana: discord.PermissionOverwrite(send_messages=False)}
    notices, cellar = inn.guild.create_text_channel("notices", overwrites=mute), inn.guild.create_text_channel("cellar")
    await inn.ana.send(inn.general, "hi Mira")
    await slash(inn, inn.ana, "scene begin")
    assert "in which you can write" in await slash(inn, inn.ana, "scene move", channel=notices)
    assert "goes on in #cellar" in await slash(inn, inn.ana, "scene move", channel=cellar)
    assert "moved a scene here" in cellar.last_message.content
