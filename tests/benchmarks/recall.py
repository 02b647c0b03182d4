"""How well memories are recalled.

    python tests/benchmarks/recall.py FOLDER   the share of LoCoMo's evidence among ten results

FOLDER holds LoCoMo's locomo10.json, or a file a conversation: {"turns": [{"id", "speaker", "date", "text"}],
"questions": [{"question", "evidence": [ids]}]}.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory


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


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    if not (chats := list(conversations(options.folder))):
        parser.error(f"there is no .json file in {options.folder}")
    shares = []
    for chat in chats:
        with TemporaryDirectory() as home:
            shares += (own := recalls(chat, Path(home)))
        yield f"{chat['name']}: {mean(own):.3f} over {len(own)} questions"
    yield f"recall at 10: {mean(shares):.3f} over {len(shares)} questions"


if __name__ == "__main__":
    sys.stdout.writelines(f"{line}\n" for line in main())
