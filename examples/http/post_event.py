import json
import os
from urllib.request import Request, urlopen

room = os.environ["HEARTHSIDE_ROOM"]
headers = {"Authorization": "Bearer " + os.environ["HEARTHSIDE_TOKEN"], "Content-Type": "application/json"}
event = {"kind": "chess move", "author": "White", "text": "Queen takes f7. Your move, Mira!", "wait": True}

with urlopen(Request(room + "/events", json.dumps(event).encode(), headers)) as answer:
    print(json.load(answer)["text"])
