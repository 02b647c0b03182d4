"""How well a persona tells which lines are for it: `python tests/benchmarks/attention.py FOLDER`.

FOLDER holds chat logs whose lines also have `reply_to`, the ids of the earlier lines that each one answers.
"""

import json
import subprocess
import sys
from pathlib import Path

paths = sorted(Path(sys.argv[1]).glob("*.jsonl"))
logs = {path.name: {line["id"]: line for line in map(json.loads, path.read_bytes().splitlines())} for path in paths}
command = [sys.executable, "-m", "bot", "replay", *paths, "--as-each", "--no-model", "--json"]
rows = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
for row in rows:
    log = logs[row["log"]]
    row["wanted"] = any(log[key]["author"] == row["persona"] for key in log[row["id"]]["reply_to"])


def count(*fields):
    return sum(all(row[field] for field in fields) for row in rows)


figures = {
    "f1": 2 * count("speak", "wanted") / (count("speak") + count("wanted")),
    "share answered or gated": count("candidate") / len(rows),
    "recall among those": count("candidate", "wanted") / count("wanted"),
}
print(json.dumps({name: round(value, 3) for name, value in figures.items()}))  # noqa: T201
