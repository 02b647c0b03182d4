"""Chat logs whose lines also have `reply_to`, the ids of the earlier lines that each one answers."""

import json
import re
import zlib
from datetime import datetime

OPENING = re.compile(r"([^\s:,]+)[:,]?\s+(.+)")


def read(path):
    lines = [json.loads(line) for line in path.read_bytes().splitlines()]
    return [line | {"at": datetime.fromisoformat(line["ts"]).timestamp(), "shown": None} for line in lines]


def nameless(log):
    """As on Discord: a name in front is taken away, and two in three such lines become Replies to that person."""
    latest, lines = {}, []
    for line in log:
        opening = OPENING.match(line["text"])
        if opening and (answered := latest.get(opening[1].casefold())) is not None:
            is_reply = zlib.crc32(line["text"].encode()) % 3 > 0
            line = line | {"text": opening[2], "shown": answered if is_reply else None}
        latest[line["author"].casefold()] = line["id"]
        lines.append(line)
    return lines


def small_rooms(log, rooms=4, slowdown=4):
    """The log's conversations dealt out to several smaller, slower rooms."""
    room_of, dealt = {}, [[] for _ in range(rooms)]
    for line in log:
        parents = line["reply_to"]
        room_of[line["id"]] = room = room_of[parents[0]] if parents else zlib.crc32(line["author"].encode()) % rooms
        dealt[room].append(line | {"at": line["at"] * slowdown})
    return dealt
