import json
import os
from urllib.request import Request, urlopen

room = os.environ["HEARTHSIDE_ROOM"]
headers = {"Authorization": "Bearer " + os.environ["HEARTHSIDE_TOKEN"], "Content-Type": "application/json"}
options = {"mode": "mention"}

with urlopen(Request(room + "/commands/channel/mode", json.dumps(options).encode(), headers)) as answer:
    print(json.load(answer)["text"])
