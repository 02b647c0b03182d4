"""How well and how fast memories are recalled.

    python tests/benchmarks/recall.py FOLDER   the share of LoCoMo's evidence among ten results
    python tests/benchmarks/recall.py FOLDER --time 10000 100000

FOLDER holds LoCoMo's locomo10.json, or a file a conversation: {"turns": [{"id", "speaker", "date", "text"}],
"questions": [{"question", "evidence": [ids]}]}.
"""

import argparse
import asyncio
import json
import os
import re
import resource
import subprocess
import sys
import time
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, quantiles
from tempfile import TemporaryDirectory

from sqlalchemy import text

from bot.llm.embedder import Embedder
from bot.memory import Reach, Search
from bot.settings import Settings
from bot.store import Record, Records, open_database


def conversations(folder):
    for path in sorted(folder.glob("*.json")):
        data = json.loads(path.read_bytes())
        yield from map(from_published, data) if isinstance(data, list) else [data | {"name": path.stem}]


def from_published(sample):
    chat = sample["conversation"]
    turns = [
        {
            "id": turn["dia_id"],
            "speaker": turn["speaker"],
            "date": datetime.strptime(chat[f"{key}_date_time"], "%I:%M %p on %d %B, %Y")
            .replace(tzinfo=UTC)
            .isoformat(),
            "text": turn["text"] + (f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""),
        }
        for key in chat
        if re.fullmatch(r"session_\d+", key)
        for turn in chat[key]
    ]
    ids = {turn["id"] for turn in turns}
    questions = [
        {"question": one["question"], "evidence": evidence}
        for one in sample["qa"]
        if one["category"] <= 4 and (evidence := ids & set(re.findall(r"D\d+:\d+", " ".join(one["evidence"]))))
    ]
    return {"name": sample["sample_id"], "turns": turns, "questions": questions}


def recalls(conversation, home):
    """For each question, through the real commands."""

    def memory(*arguments, stdin=""):
        command = [Path(sys.executable).with_name("hearthside"), "memory", *arguments, "--persona", "Probe"]
        env = os.environ | {"PERSONAS_DIR": str(home), "DATA_DIR": str(home / "data"), "DATABASE_URL": ""}
        return subprocess.check_output(command, cwd=home, env=env, input=stdin, text=True)

    (home / "probe.yaml").write_text("name: Probe\ndescription: A helpful regular.\n")
    lines = (
        {"id": one["id"], "ts": one["date"], "author": one["speaker"], "text": one["text"]}
        for one in conversation["turns"]
    )
    (home / "log.jsonl").write_text("\n".join(map(json.dumps, lines)))
    memory("import", "log.jsonl")
    asked = "".join(" ".join(one["question"].split()) + "\n" for one in conversation["questions"])
    found = memory("search", "--limit", "10", "--json", stdin=asked).splitlines()
    evidence = [set(one["evidence"]) for one in conversation["questions"]]
    return [len(wanted & set(json.loads(ids))) / len(wanted) for wanted, ids in zip(evidence, found, strict=True)]


async def timings(chats, size, home):
    """Real lines, repeated up to `size`, in twenty rooms. Their vectors are random, which costs the same to search."""
    turns = islice(cycle(turn for chat in chats for turn in chat["turns"]), size)
    queries = [one["question"] for chat in chats for one in chat["questions"]][:200]
    embedder = Embedder(Settings.model_fields["embedding_model"].default)
    await embedder.load()
    async with open_database(None, home) as database:
        records = Records(database)

        def line(n, turn):
            where = {"server": "s", "room": str(n // 50 % 20), "persona": "p", "account": turn["speaker"]}
            details = {"event": str(n), "speaker": turn["speaker"]}
            return Record(kind="line", at=n, text=turn["text"], details=details, **where)

        lines = (line(n, turn) for n, turn in enumerate(turns))
        while batch := list(islice(lines, 1000)):
            await records.keep(*batch)
        fill = text("INSERT INTO vectors SELECT id, :model, randomblob(384) FROM records")
        await database.write(fill.bindparams(model=embedder.model))
        search, reach = Search(records, embedder), Reach(server="s", persona="p", rooms=frozenset(map(str, range(20))))
        times = []
        for query in queries:
            began = time.perf_counter()
            await search.find(query, reach, limit=5, now=time.time())
            times.append(1000 * (time.perf_counter() - began))
            if size:  # as in a conversation, every recall has something new to take in
                await records.keep(line(size + len(times), {"speaker": "ana", "text": f"So, {query}"}))
                await search.catch_up()
    cuts, peak = quantiles(times[1:], n=20), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return f"{size} memories: median {cuts[9]:.1f} ms, p95 {cuts[18]:.1f} ms, first {times[0]:.0f} ms, peak {peak} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--time", type=int, nargs="+", metavar="MEMORIES")
    options = parser.parse_args()
    if not (chats := list(conversations(options.folder))):
        parser.error(f"there is no .json file in {options.folder}")
    for size in options.time or ():
        with TemporaryDirectory() as home:
            yield asyncio.run(timings(chats, size, Path(home)))
    if not options.time:
        shares = []
        for chat in chats:
            with TemporaryDirectory() as home:
                shares += (own := recalls(chat, Path(home)))
            yield f"{chat['name']}: {mean(own):.3f} over {len(own)} questions"
        yield f"recall at 10: {mean(shares):.3f} over {len(shares)} questions"


if __name__ == "__main__":
    sys.stdout.writelines(f"{line}\n" for line in main())
