"""Adding, listing, searching and removing documents, as a manager does."""

from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import pytest

from bot.audience import PRIVATE, Audience, Grant
from bot.controls import Caller
from bot.events import Attachment, Author, Room
from bot.knowledge.reading.limits import MAX_BYTES
from bot.tools import ToolError, fetching
from tests.world import ANA, ASIDE, ELSEWHERE, GENERAL, OWNER

STAFF = Room(id="12", server="tavern", name="staff", audience=Audience((Grant(True, frozenset({OWNER.id})),)))
DEPUTY = Author(id="8", name="deputy", is_manager=True)
FAQ = "# Refunds\nYou can have a refund within {} days of buying the game."


@pytest.fixture(autouse=True)
def staff_room(world):
    world.venue.rooms[STAFF.id] = STAFF


async def add(world, days=14, *, where=GENERAL, by=OWNER, progress=bool, **values):
    world.venue.files["faq"] = data = FAQ.format(days).encode()
    file = Attachment(name="faq.md", media_type="", size=len(data), url="faq")
    caller = Caller(author=by, room=where, progress=progress)
    return await world.hearth.controls.execute(caller, "knowledge add", {"file": file} | values)


async def found(world, **how):
    return await world.command('/knowledge search "refund within how many days"', **how)


async def test_a_file_is_added_with_progress_found_under_its_heading_and_removed(world):
    added = await add(world, progress=(told := []).append)
    assert added.text == "Added **faq.md**: 1 passage.\nWho gets answers from it: everybody on this server."
    assert told[0] == "Reading…" and told[-1] == "Learning… 1 passage so far."
    assert "**faq.md › Refunds** (0." in await found(world)
    assert "no documents" in await found(world, where=ELSEWHERE)
    (label,) = await world.hearth.controls.suggest(Caller(author=OWNER, room=ASIDE), "knowledge remove", "name", {})
    assert await world.command(f'/knowledge remove "{label}"') == "Removed **faq.md**."
    assert "no documents" in await world.command("/knowledge list")


@pytest.mark.parametrize("how", [{}, {"where": ASIDE}, {"where": STAFF, "everyone": True}])
async def test_a_file_replaces_its_namesake_with_the_same_audience(world, how):
    await add(world)
    assert "replaces the earlier faq.md" in (await add(world, 30, **how)).text
    assert "30 days" in (answer := await found(world)) and "14 days" not in answer


async def test_a_namesake_with_another_audience_stays_and_is_removed_by_number(world):
    await add(world)
    added = await add(world, 30, where=STAFF)
    assert "only people who can read #staff" in added.text and added.namesakes == ("faq.md",) and not added.replaced
    assert "Give its number" in await world.command("/knowledge remove faq.md")
    staffs, _ = (
        await world.hearth.controls.execute(Caller(author=OWNER, room=GENERAL), "knowledge list", {})
    ).documents
    await world.command(f"/knowledge remove {staffs.number}")
    assert "14 days" in (answer := await found(world)) and "30 days" not in answer


async def test_a_manager_learns_nothing_of_what_they_cannot_read(world):
    await add(world, where=STAFF)
    assert "faq" not in await found(world, by=DEPUTY) + await world.command("/knowledge list", by=DEPUTY)
    assert not await world.hearth.controls.suggest(Caller(author=DEPUTY, room=GENERAL), "knowledge remove", "name", {})
    assert "No document" in await world.command("/knowledge remove faq.md", by=DEPUTY)
    assert "14 days" in await found(world, by=DEPUTY, reads_everything=True)
    assert not (await add(world, by=DEPUTY)).namesakes


async def test_a_document_of_an_archived_thread_has_its_channels_readers(world):
    await add(world, where=replace(STAFF, id="13", parent=STAFF.id))
    assert "14 days" in await found(world) and "14 days" not in await found(world, by=DEPUTY)


async def test_personas_are_named_checked_and_completed(world):
    assert "through Mira, Rook alone" in (await add(world, personas="rook, Mira")).text
    assert (await add(world, personas="Mira, Nobody")).code == "commands.unknown_persona"
    caller, typed = Caller(author=OWNER, room=GENERAL), {"personas": "Mira, Ro"}
    assert await world.hearth.controls.suggest(caller, "knowledge add", "personas", typed) == ["Mira, Rook"]


@pytest.mark.parametrize(
    ("how", "code"),
    [
        ({"by": ANA}, "commands.needs_manager"),
        ({"where": Room(id="31", server="dm:9", audience=PRIVATE, is_dm=True)}, "sources.not_in_dms"),
        ({"file": None}, "sources.one_source"),
        ({"page": "example.org"}, "sources.one_source"),
        ({"file": None, "page": "example.org"}, "sources.no_web"),
        # The venue has no such file, so a download would fail.
        ({"file": Attachment(name="big.pdf", media_type="", size=MAX_BYTES + 1, url="big")}, "reading.too_large"),
    ],
)
async def test_what_cannot_be_added_is_refused_with_its_cause(world, how, code):
    assert (await add(world, **how)).code == code
    assert "no documents" in await world.command("/knowledge list")


async def test_a_page_is_fetched_by_the_guarded_fetcher_and_keeps_its_link(world, monkeypatch):
    pages = {"https://example.org/faq": b"<h1>Refunds</h1><p>You can have a refund within 14 days.</p>"}
    pages["https://example.org/long"] = b"a" * fetching.MAX_BYTES

    async def fetch(_self, address):
        if address not in pages:
            raise ToolError("The site answered HTTP 404.")
        return fetching.Page(address, "text/html", None, pages[address])

    monkeypatch.setattr(fetching.Fetcher, "fetch", fetch)
    await world.restart(web_search="ddgs")
    assert "Added **example.org/faq**" in await world.command("/knowledge add page=example.org/faq")
    assert "replaces" in await world.command("/knowledge add page=https://example.org/faq#refunds")
    assert "<https://example.org/faq>" in await found(world)
    assert await world.command("/knowledge add page=example.org/gone") == "The site answered HTTP 404."
    assert "limit of 2 MB" in await world.command("/knowledge add page=example.org/long")


async def test_a_files_name_and_text_are_not_taken_for_markdown(world):
    world.venue.files["init"] = data = b"A refund within [14 days](https://example.com), see save_dir."
    added = await add(world, file=Attachment(name="__init__.md", media_type="", size=len(data), url="init"))
    for text in (added.text, await world.command("knowledge list"), hits := await found(world)):
        assert r"**\_\_init\_\_.md" in text
    assert r"\[14 days]" in hits and "save_dir" in hits


async def test_a_file_that_is_named_like_the_rulings_leaves_them_be(world):
    await world.command('ruling add "Refund within how many days?" "Thirty."')
    await add(world)
    await add(world, file=Attachment(name="Moderators' answers", media_type="", size=1, url="faq"))
    assert "Thirty." in await found(world)


async def test_a_zip_that_fits_only_in_part_says_what_was_added_and_what_was_not(world, monkeypatch):
    monkeypatch.setattr("bot.knowledge.shelf.MOST_PASSAGES", 1)
    with ZipFile(packed := BytesIO(), "w") as archive:
        for name in "abc":
            archive.writestr(f"{name}.md", "Open at nine.")
    world.venue.files["zip"] = packed.getvalue()
    text = (await add(world, file=Attachment(name="all.zip", media_type="", size=1, url="zip"))).text
    assert "Added **a.md**: 1 passage." in text and "b.md does not fit" in text and "The 1 file after it." in text
