"""A program that holds a token."""

from tests.world import GENERAL, OWNER

ROOM = f"/api/rooms/{GENERAL.id}"
MOVE = {"kind": "chess move", "author": "White", "text": "Queen takes f7. Your move, Mira!"}


async def program(web, scope="events", name="Chess club", by=OWNER):
    made = await (await web.signed_in(by)).post(f"{ROOM}/tokens", json={"name": name, "scope": scope})
    client = await web.stranger()
    client.token = made.raise_for_status().json()["data"]
    client.headers["Authorization"] = f"Bearer {client.token['secret']}"
    return client


def came(response):
    return response.status_code, response.json()["code"]
