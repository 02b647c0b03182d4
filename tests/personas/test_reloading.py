import asyncio
import shutil

import pytest
from structlog.testing import capture_logs

from bot.personas import Casts, load_library
from bot.personas.reloading import Reloader, reloading
from bot.personas.server_personas import ServerPersonas


@pytest.fixture
def casts(settings):
    return Casts(load_library(settings), choices=None, server_personas=ServerPersonas(records=None))


@pytest.fixture
def save(settings, casts):
    """Write files (None removes one), let the reloader look, and return the problems that it logs."""
    reloader = Reloader(settings, casts)

    async def save(folder=settings.personas_dir, **files):
        folder.mkdir(exist_ok=True)
        for stem, text in files.items():
            path = folder / f"{stem}.yaml"
            path.unlink() if text is None else path.write_text(text)
        with capture_logs() as logs:
            await reloader.look()
        return [entry["problem"] for entry in logs if "problem" in entry]

    return save


def names(casts):
    return [persona.name for persona in casts.library.personas]


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


async def test_new_changed_and_removed_files_take_effect(save, casts):
    assert not await save(ada="name: Ada", mira="name: Myra", rook=None)
    assert names(casts) == ["Ada", "Myra"]


@pytest.mark.parametrize("broken", ["name: [unclosed", "", "name: Rookie"])
async def test_a_broken_file_keeps_its_last_good_version_while_others_reload(save, casts, broken):
    await save(mira="name: Myra")
    (problem,) = await save(mira=broken, zed="name: Zed")
    assert "mira.yaml" in problem and names(casts) == ["Myra", "Rook", "Zed"]


async def test_a_problem_is_logged_once_for_each_save_of_its_own_file(save):
    assert await save(mira="nmae: Mira")
    assert not await save() and not await save(rook="name: Rook")
    assert await save(mira="nmae: Mira\n")


async def test_a_copied_file_does_not_displace_its_original(save, casts):
    (problem,) = await save(copy="name: Mira")
    assert "copy.yaml" in problem and "mira.yaml" in problem
    assert [persona.id for persona in casts.library.personas] == ["mira", "rook"]


async def test_two_personas_can_swap_names(save, casts):
    await save(mira="name: Rook")
    assert not await save(rook="name: Mira")
    assert names(casts) == ["Rook", "Mira"]


async def test_an_emptied_folder_keeps_the_cast(save, casts):
    assert await save(mira=None, rook=None)
    assert names(casts) == ["Mira", "Rook"]


async def test_half_saved_data_files_keep_their_last_good_versions(save, casts, settings):
    await save(settings.data_dir, thermal="chat: {heat_rate: 0.9}", principles="principles: Be brief.")
    assert len(await save(settings.data_dir, thermal="", principles="")) == 2
    assert (casts.library.profiles["chat"].heat_rate, casts.library.principles) == (0.9, ("Be brief.",))


async def test_a_save_by_rename_is_noticed(settings, casts, monkeypatch):
    monkeypatch.setattr("bot.personas.reloading.LOOK_SECONDS", 0.01)
    async with reloading(settings, casts):
        await asyncio.sleep(0)
        (draft := settings.personas_dir / "mira.tmp").write_text("name: Myra")
        draft.replace(settings.personas_dir / "mira.yaml")
        await until(lambda: "Myra" in names(casts))


@pytest.mark.parametrize("has_folder", [True, False])
async def test_a_data_folder_that_appears_later_is_noticed(settings, casts, monkeypatch, has_folder):
    monkeypatch.setattr("bot.personas.reloading.LOOK_SECONDS", 0.01)
    if not has_folder:
        shutil.rmtree(settings.personas_dir)
    async with reloading(settings, casts):
        settings.data_dir.mkdir()
        (settings.data_dir / "thermal.yml").write_text("quiet:")
        await until(lambda: "quiet" in casts.library.profiles)
        (settings.data_dir / "principles.yaml").write_text("principles: []")
        await until(lambda: not casts.library.principles)


async def test_an_unforeseen_error_does_not_end_the_watch(settings, casts, monkeypatch):
    monkeypatch.setattr("bot.personas.reloading.LOOK_SECONDS", 0.01)
    looks = []
    monkeypatch.setattr(Reloader, "look", lambda _: looks.append(None) or 1 / 0)
    with capture_logs():
        async with reloading(settings, casts):
            await until(lambda: len(looks) > 1)
