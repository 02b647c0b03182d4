"""What age does to a reply: `python -m tests.benchmarks.age LOCOMO`.

One persona has had all the exchanges on one server, which is the worst case. A line is spliced from two of LoCoMo's,
and its vector is the sum of theirs. The oldest few are written below, and are asked for by a word and by meaning alone.
The larger database repeats the smaller one, all but those, since to index it afresh would take many minutes.
The engine, the store and the embedder are real; the venue and the model are fakes, which cost almost nothing.
"""

import argparse
import asyncio
import itertools
import json
import random
import re
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

from bot.clock import DAY
from bot.llm.embedder import Embedder
from bot.memory import Search
from bot.memory.search.meaning import pack
from bot.operations.logs import configure_logs
from bot.settings import Settings
from bot.store import Records, open_database
from tests.benchmarks.recall import conversations
from tests.fakes import NOON
from tests.world import ANA, GENERAL, World

MODEL = Settings.model_fields["embedding_model"].default
EXCHANGES, TIMES, ROOMS, MEMBERS, REPLIES = 20_000, 10, 12, 100, 30
OLD_LINE = re.compile(r"guest\d+: ")  # as a prompt shows one
OLDEST = [  # what was said, a question with one of its words, and a question with none
    ("I keep bees on the roof", "what about the bees?", "who makes honey from a hive?"),
    ("My dentist pulled a molar", "what did the dentist do?", "who had a tooth extracted?"),
    ("The landlord raised our rent", "any news of the landlord?", "who pays more for their apartment lease?"),
    ("I am allergic to penicillin", "anything on penicillin?", "who reacts badly to antibiotics?"),
    ("We sailed a catamaran to Corsica", "how was Corsica?", "who took a boat to a French island?"),
    ("My thesis is on volcanoes", "how is the thesis?", "who researches lava and eruptions?"),
    ("I failed calculus twice", "how did calculus go?", "who flunked a math exam?"),
    ("A burglar stole my laptop", "what did the burglar take?", "whose computer was robbed by a thief?"),
    ("I speak fluent Portuguese", "who knows Portuguese?", "who knows the language of Brazil?"),
    ("Our boiler leaks every January", "how is the boiler?", "whose water heater is dripping?"),
    ("I collect Roman coins", "any coins lately?", "who owns ancient currency?"),
    ("My uncle is an astronaut", "who is the astronaut?", "whose relative flew to space for NASA?"),
    ("I lost my passport in Cairo", "where did the passport go?", "whose travel documents went missing in Egypt?"),
    ("The mortgage was approved", "any word on the mortgage?", "did the bank accept the home loan?"),
    ("I play the bassoon in an orchestra", "how is the bassoon?", "who is a woodwind musician with a symphony?"),
    ("Insomnia keeps me awake", "is the insomnia better?", "who has trouble sleeping?"),
    ("I brew cider in the cellar", "how is the cider?", "who ferments apples into alcohol?"),
    ("A tornado flattened our barn", "what did the tornado do?", "whose farm was destroyed by a storm?"),
    ("My wife is a surgeon", "who is the surgeon?", "whose spouse is a doctor who operates?"),
    ("I mine bitcoin at night", "how is the bitcoin?", "who is into cryptocurrency?"),
]


def _lines(count, texts, vectors):
    """Rows of `records`, each with its vector."""
    chance = random.Random(1)
    for n in range(count):
        one, other = (n, n) if n < len(OLDEST) else (chance.randrange(len(OLDEST), len(texts)) for _ in "12")
        first, second = texts[one].split(), texts[other].split()
        text = " ".join(first[: len(first) // 2] + second[len(second) // 2 :])
        member, room, at = n // 2 % MEMBERS, n // 40 % ROOMS, NOON - 365 * DAY * (1 - n / count)
        details = {"speaker": "Mira", "to": f"guest{member}"} if n % 2 else {"speaker": f"guest{member}"}
        where = GENERAL.server, f"room{room}", "mira", f"guest{member}"
        yield (n + 1, "line", *where, at, text, json.dumps(details | {"event": f"e{n}"})), vectors[one] + vectors[other]


async def _fill(home, exchanges, texts, vectors, embedder):
    """As an earlier release would have left it, and then indexed in larger batches than a running bot's."""
    async with open_database(None, home):
        pass
    with closing(sqlite3.connect(home / "hearthside.db")) as raw, raw:
        for row, vector in _lines(2 * exchanges, texts, vectors):
            raw.execute("INSERT INTO records VALUES (?,?,?,?,?,?,?,?,?)", row)
            raw.execute("INSERT INTO vectors VALUES (?,?,?,0)", (row[0], MODEL, pack(vector)))
        raw.execute("INSERT INTO backlog VALUES (?)", [2 * exchanges])
        rooms = [(f"room{n}", GENERAL.server, GENERAL.id, GENERAL.id) for n in range(ROOMS)]
        raw.executemany("INSERT INTO places VALUES (?,?,?,?)", rooms)
    with patch("bot.memory.search.search.BACKLOG_BATCH", 20_000), patch("bot.memory.search.vectors.BATCH", 20_000):
        async with open_database(None, home) as database:
            await Search(Records(database), embedder).catch_up()


def _repeat(small, large):
    shutil.copytree(small, large)
    with closing(sqlite3.connect(large / "hearthside.db")) as raw, raw:
        raw.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-400000")
        raw.execute("ATTACH ? AS small", [str(small / "hearthside.db")])
        raw.create_function("signed", 2, lambda record, signs: record.to_bytes(8, "little") + signs[8:])
        shifts = json.dumps([2 * EXCHANGES * n for n in range(1, TIMES)])
        for table, key, columns in (
            ("records", "id", "own.id + value, kind, server, room, persona, account, at, text, details"),
            ("vectors", "record", "record + value, model, vector, is_placed"),
            ("postings", "record", "token, record + value, room, weight"),
            ("cells", "record", "token, record + value, room, signed(record + value, signs)"),
        ):
            source = f"small.{table} AS own CROSS JOIN json_each(?) WHERE own.{key} BETWEEN ? AND ?"
            raw.execute(f"INSERT INTO {table} SELECT {columns} FROM {source}", [shifts, len(OLDEST) + 1, 2 * EXCHANGES])


def world_in(home, embedding_model="none"):
    (home / "mira.yaml").write_text("name: Mira\ndescription: An astronomer.\n")
    models = {"chat_model": "openai:chat", "utility_model": "openai:utility", "embedding_model": embedding_model}
    unreachable = {"openai_api_key": "unused", "openai_base_url": "http://127.0.0.1:9/v1"}  # the model is a fake
    world = World(Settings(personas_dir=home, data_dir=home, database_url=None, **models, **unreachable))
    world.venue.new_id = map(str, itertools.count(time.time_ns())).__next__  # a database may be used again
    return world


async def reply_ms(world, line):
    """The process's CPU time, with after-work."""
    await world.wait(60)
    began = time.process_time()
    assert await world.say(f"Mira, {line}")
    return 1000 * (time.process_time() - began)


async def _first_reply(world):
    """Straight after a start, while the embedder is still loading. So this is the wait, and not the CPU time."""
    (said, asked, _), began = OLDEST[0], time.perf_counter()
    assert await world.say(f"Mira, {asked}")
    recalled = "recalls" if said in world.model.last_prompt else "MISSES"
    return f"the first reply takes {1000 * (time.perf_counter() - began):.0f} ms and {recalled} the oldest line"


async def _oldest_found(world):
    found, memory = [0, 0], world.hearth.memory
    while not memory.search.embedder.is_ready or await memory.search.vectors.count_missing():
        await asyncio.sleep(1)
        await memory.search.vectors.write()  # the first reply's would wait for others
    for said, *asked in OLDEST:
        for way, query in enumerate(asked):
            found[way] += said in [one.text for one in await memory.recall(query, ANA, GENERAL, "mira", NOON, 5)]
    return f"of the oldest {len(OLDEST)} lines, {found[0]} found by a word and {found[1]} by meaning"


async def main(locomo, folder):
    chats, (small, large) = list(conversations(locomo)), (folder / str(EXCHANGES * n) for n in (1, TIMES))
    texts = [said for said, *_ in OLDEST] + [turn["text"] for chat in chats for turn in chat["turns"]]
    await (embedder := Embedder(MODEL)).load()
    await _fill(small, EXCHANGES, texts, await embedder.embed(texts), embedder)
    _repeat(small, large)
    worlds, found, spent = [world_in(small, MODEL), world_in(large, MODEL)], [], ([], [])
    recalling = [0, 0]
    for world in worlds:
        await world.restart()
        found.append(f"{await _first_reply(world)}; {await _oldest_found(world)}")
    for one in chats[0]["questions"][:REPLIES]:
        for n, world in enumerate(worlds):  # they take turns, so that noise falls on both
            spent[n].append(await reply_ms(world, one["question"]))
            recalling[n] += bool(OLD_LINE.search(world.model.last_prompt))
    for world in worlds:
        await world.stop()
    return "\n".join(
        f"{home.name} exchanges, {(home / 'hearthside.db').stat().st_size / 1e6:.0f} MB: "
        f"a reply takes {median(own):.0f} ms of CPU ({median(own) / median(spent[0]):.2f} times); "
        f"{count} of {len(own)} recall an old line; {oldest}"
        for home, own, count, oldest in zip((small, large), spent, recalling, found, strict=True)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("locomo", type=Path, help="a folder, as for recall.py")
    options = parser.parse_args()
    configure_logs("warning")
    with TemporaryDirectory() as scratch:
        print(asyncio.run(main(options.locomo, Path(scratch))))  # noqa: T201
