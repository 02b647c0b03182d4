"""What share of each kind of line the reflex settles, and how fast.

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


async def measure(probes):
    await (embedder := Embedder(MODEL)).load()
    if not embedder.is_ready:
        sys.exit(f"{MODEL} could not be loaded.")
    reflex = Reflex(embedder)
    await reflex.is_small_talk("warming up", NAMES)
    verdicts, milliseconds = defaultdict(list), []
    for probe in probes:
        start = time.perf_counter()
        settled = await reflex.is_small_talk(probe["text"], NAMES)
        milliseconds.append(1000 * (time.perf_counter() - start))
        verdicts[probe["label"]].append(settled)
        if "intent" in probe:
            verdicts[f"{probe['label']}/{probe['intent']}"].append(settled)
    for kind, found in sorted(verdicts.items()):
        sys.stdout.write(f"{kind:40}{sum(found):5} of {len(found):<5}{mean(found):7.1%}\n")
    cuts = quantiles(milliseconds, n=20)
    sys.stdout.write(f"A line takes {cuts[9]:.1f} ms at the median and {cuts[18]:.1f} ms at the 95th percentile.\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("probes", type=Path)
    lines = parser.parse_args().probes.read_text(encoding="utf-8").splitlines()
    asyncio.run(measure(map(json.loads, lines)))
