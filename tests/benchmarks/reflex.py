"""What share of each kind of line the reflex settles, sends to work or to tier 1, and how fast.

    python tests/benchmarks/reflex.py PROBES.jsonl

Each line of the file is {"text", "label"}, with an optional "intent". reflex_chat.jsonl, beside this file, is
model-written and model-labelled.
"""

import argparse
import asyncio
import json
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, quantiles

from bot.llm.embedder import Embedder
from bot.routing.reflex import Reflex
from bot.routing.reflex.training import MODEL

NAMES = ("Mira", "Rook")
COLUMNS = {
    "settled": lambda local: local.is_settled,
    "work": lambda local: (local.level or "").startswith("COMPLEX"),
    "rejected": lambda local: local.level == "MANIPULATION",
    "distress": lambda local: "distress" in local.intents,
    "tier 1": lambda local: local.may_be_request,
    "request": lambda local: local.is_request,
}


async def measure(probes):
    await (embedder := Embedder(MODEL)).load()
    if not embedder.is_ready:
        sys.exit(f"{MODEL} could not be loaded.")
    reflex = Reflex(embedder)
    await reflex.judge("warming up", NAMES)
    verdicts, milliseconds = defaultdict(list), []
    for probe in probes:
        start = time.perf_counter()
        local = await reflex.judge(probe["text"], NAMES)
        milliseconds.append(1000 * (time.perf_counter() - start))
        shares = [holds(local) for holds in COLUMNS.values()]
        verdicts[probe["label"]].append(shares)
        if "intent" in probe:
            verdicts[f"{probe['label']}/{probe['intent']}"].append(shares)
    sys.stdout.write(f"{'lines':>46}" + "".join(f"{name:>10}" for name in COLUMNS) + "\n")
    for kind, found in sorted(verdicts.items()):
        cells = "".join(f"{mean(column):10.1%}" for column in zip(*found, strict=True))
        sys.stdout.write(f"{kind:40}{len(found):6}{cells}\n")
    cuts = quantiles(milliseconds, n=20)
    sys.stdout.write(f"A line takes {cuts[9]:.1f} ms at the median and {cuts[18]:.1f} ms at the 95th percentile.\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("probes", type=Path)
    lines = parser.parse_args().probes.read_text(encoding="utf-8").splitlines()
    asyncio.run(measure(map(json.loads, lines)))
