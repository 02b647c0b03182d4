"""What a long, ordinary conversation costs: `python -m tests.benchmarks.conversation FILE`.

FILE is a conversation of LoCoMo: as its authors publish them (the first is used), or as `{"turns": [...]}`, where each
turn has a `speaker` and a `text`. One speaker's lines are said to a persona, and the stand-in model answers with the
other's. A token is four characters. Fresh tokens are those that a server with a prefix cache must read anew: hosted
models bill them in full and the rest at about a tenth, and on a local model they are the wait.
"""

import asyncio
import json
import re
import sys
from collections import defaultdict
from itertools import chain, pairwise
from os.path import commonprefix
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tests.e2e.stage import Stage

WARM_UP, TURNS = 40, 80  # the first fill the window, and are not counted
CACHED_CALLS = 40
BACKSTORY = "She has kept the hilltop observatory for thirty years, and has an opinion on every comet. " * 12


class Read(NamedTuple):
    tokens: float
    fresh: float


def exchanges(path):
    found = json.loads(path.read_bytes())
    if isinstance(found, list):
        sessions = found[0]["conversation"]
        turns = [turn for name, session in sessions.items() if re.fullmatch(r"session_\d+", name) for turn in session]
    else:
        turns = found["turns"]
    return [(a["text"], b["text"]) for a, b in pairwise(turns) if turns[0]["speaker"] == a["speaker"] != b["speaker"]]


async def converse(pairs):
    """All the model calls, and the number of the first that counts."""
    with TemporaryDirectory() as home:
        async with Stage(Path(home)) as stage:
            stage.personas["mira"] = f"name: Mira\ndescription: {BACKSTORY}\n"
            stage.env["DAILY_TOKENS_PER_MEMBER"] = "100000000"
            await stage.start()
            await stage.ask("hello Mira")
            stage.quiet_s, first = 0.25, 0
            for number, (line, reply) in enumerate(pairs):
                if number == WARM_UP:
                    first = len(stage.model.calls)
                stage.model.reply = lambda call, reply=reply: reply
                await stage.ask(f"Mira, {line}")
            await stage.settle(2)
            return stage.model.calls, first


def reads_by_kind(calls, first):
    in_order = ([call.body["model"], call.body.get("tools"), call.body["messages"]] for call in calls)
    texts, reads = [json.dumps(parts, ensure_ascii=False) for parts in in_order], defaultdict(list)
    for number, text in list(enumerate(texts))[first:]:
        recent = texts[max(number - CACHED_CALLS, 0) : number]
        cached = max(len(commonprefix([text, old])) for old in recent)  # noqa: RUF071 (these are no paths)
        kind = calls[number].kind or next(iter(calls[number].fields), "reply")
        reads[kind].append(Read(len(text) / 4, (len(text) - cached) / 4))
    return reads


def report(reads):
    yield f"{'For one reply':14}{'calls':>8}{'tokens':>8}{'fresh':>8}{'cached':>8}{'billed':>8}"
    for kind, some in (reads | {"all": list(chain(*reads.values()))}).items():
        tokens, fresh = (sum(column) / TURNS for column in zip(*some, strict=True))
        billed = fresh + (tokens - fresh) / 10
        yield f"{kind:14}{len(some) / TURNS:8.2f}{tokens:8.0f}{fresh:8.0f}{1 - fresh / tokens:8.0%}{billed:8.0f}"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if len(pairs := exchanges(Path(sys.argv[1]))[: WARM_UP + TURNS]) < WARM_UP + TURNS:
        sys.exit(f"{sys.argv[1]} has {len(pairs)} exchanges, and {WARM_UP + TURNS} are needed.")
    print(*report(reads_by_kind(*asyncio.run(converse(pairs)))), sep="\n")  # noqa: T201
