"""How well a persona tells which lines are for it: `python -m tests.benchmarks.attention FOLDER`.

FOLDER holds labelled logs. They are scored as they are, and then without their names.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.labelled_logs import nameless, read


def exported(log):
    """In DiscordChatExporter's form, which can hold a Reply."""
    messages = [
        {"id": line["id"], "timestamp": line["ts"], "content": line["text"], "author": {"id": line["author"]}}
        | {"reference": {"messageId": line["shown"]}}
        for line in log
    ]
    return json.dumps({"guild": {"id": "1"}, "channel": {"id": "2", "name": "general"}, "messages": messages})


def score(logs):
    """Replies are left out, since they say whom they are for."""
    with TemporaryDirectory() as scratch:
        for name, log in logs.items():
            Path(scratch, name).write_text(exported(log))
        paths = [Path(scratch, name) for name in logs]
        output = subprocess.check_output(
            [sys.executable, "-m", "bot", "replay", *paths, "--as-each", "--no-model", "--json"]
        )
    lines = {(name, str(line["id"])): line for name, log in logs.items() for line in log}
    rows = [row for row in map(json.loads, output.splitlines()) if lines[row["log"], row["id"]]["shown"] is None]
    for row in rows:
        answered = lines[row["log"], row["id"]]["reply_to"]
        row["wanted"] = any(lines[row["log"], str(key)]["author"] == row["persona"] for key in answered)

    def count(*fields):
        return sum(all(row[field] for field in fields) for row in rows)

    return {
        "f1": round(2 * count("speak", "wanted") / (count("speak") + count("wanted")), 3),
        "share answered or gated": round(count("candidate") / len(rows), 3),
        "recall among those": round(count("candidate", "wanted") / count("wanted"), 3),
    }


plain = {f"{path.stem}.json": read(path) for path in sorted(Path(sys.argv[1]).glob("*.jsonl"))}
figures = {"plain": score(plain), "nameless": score({name: nameless(log) for name, log in plain.items()})}
print(json.dumps(figures))  # noqa: T201
