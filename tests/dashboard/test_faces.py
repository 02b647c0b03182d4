import base64
import io
import os
import re

import pytest
from PIL import Image

from tests.dashboard.programs import ROOM, came, program
from tests.world import ANA, GENERAL


@pytest.fixture
async def file(web, world):
    """Mira's picture."""
    Image.new("RGB", (600, 900), "teal").save(file := world.settings.personas_dir / "mira.png")
    await world.extend("mira", "avatar: mira.png")
    return file


async def size_at(client, address):
    answer = (await client.get(address)).raise_for_status()
    assert answer.headers["content-type"] == "image/png"
    return Image.open(io.BytesIO(answer.content)).size


async def test_a_page_and_a_program_get_a_small_picture(web, file):
    member = await web.signed_in(ANA)
    (address,) = re.findall(
        r'<img class="face[^>]* src="([^"]+)"', (await member.get(f"/rooms/{GENERAL.id}/cast")).text
    )
    assert await size_at(member, address) == (128, 128)
    assert await size_at(await program(web, "everything"), f"{ROOM}/faces/mira") == (128, 128)


async def test_a_picture_is_made_small_only_once(web, file):
    member, saved = await web.signed_in(ANA), file.stat()
    await size_at(member, f"{ROOM}/faces/mira")
    file.write_text("no picture")
    os.utime(file, ns=(saved.st_atime_ns, saved.st_mtime_ns))
    assert await size_at(member, f"{ROOM}/faces/mira") == (128, 128)


async def test_a_picture_that_is_replaced_on_disk_is_served_anew(web, file):
    member = await web.signed_in(ANA)
    before = (await member.get(f"{ROOM}/faces/mira")).content
    Image.new("RGB", (600, 900), "red").save(file)
    os.utime(file, (1, 1))
    assert (await member.get(f"{ROOM}/faces/mira")).raise_for_status().content != before


async def test_a_new_upload_is_served_at_once(web, world):
    owner = await web.signed_in()
    key = (await owner.post(f"{ROOM}/commands/persona/create", json={"name": "Tamsin"})).json()["data"]["id"]
    for colour in ((255, 0, 0), (0, 0, 255)):
        Image.new("RGB", (600, 900), colour).save(picture := io.BytesIO(), "PNG")
        upload = {"name": "a.png", "data": base64.b64encode(picture.getvalue()).decode()}
        await owner.post(f"{ROOM}/commands/persona/face", json={"persona": key, "picture": upload})
        served = Image.open(io.BytesIO((await owner.get(f"{ROOM}/faces/{key}")).content))
        assert (served.size, served.convert("RGB").getpixel((0, 0))) == ((128, 128), colour)


async def test_what_has_no_picture_or_a_broken_one_is_not_found(web, file):
    file.write_text("no picture")
    member = await web.signed_in(ANA)
    assert [(await member.get(f"{ROOM}/faces/{key}")).status_code for key in ("mira", "rook", "nobody")] == [404] * 3


async def test_whom_the_operator_does_not_serve_gets_no_picture(web, world, file):
    await world.restart(blocked_members=(ANA.id,))
    assert came(await (await web.signed_in(ANA)).get(f"{ROOM}/faces/mira")) == (403, "commands.not_served")
