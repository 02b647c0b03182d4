"""All that a release offered is still offered."""

import json
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from bot.aliases import MOVED
from tests.release.offers import broken, offer, offers

SNAPSHOTS = sorted((Path(__file__).parent / "snapshots").glob("*.json"))
each_release = pytest.mark.parametrize("snapshot", SNAPSHOTS, ids=lambda path: path.stem)


def offered(snapshot, *kinds):
    everything = json.loads(snapshot.read_text(encoding="utf-8"))
    return {name: arguments for name, arguments in everything.items() if name.split()[0] in kinds}


def test_a_release_is_kept():
    assert SNAPSHOTS


@each_release
async def test_every_name_still_takes_its_arguments(snapshot, world):
    then = offered(snapshot, "python", "shell", "setting", "yaml", "slash", "typed", "log", "metric")
    assert then and list(broken(then, offers(world.hearth))) == []


@each_release
def test_every_module_path_still_leads_to_a_module(snapshot):
    paths = [name.split()[1] for name in offered(snapshot, "module")]
    # Some cannot be imported for a look: __main__ would run, and the migrations need a database.
    assert paths and [path for path in paths if not (import_module(path) if path in MOVED else find_spec(path))] == []


@pytest.mark.parametrize(
    ("now", "complaints"),
    [
        (offer("f", ordered="abx", named="cy", required="a"), []),
        (offer("f", ordered="abc"), []),
        (offer("g", ordered="ab", named="c", required="a"), ["f is gone"]),
        (offer("f", ordered="ba", named="c", required="a"), ["f no longer takes a, b in that order"]),
        (offer("f", ordered="ab", required="a"), ["f no longer takes c"]),
        (offer("f", ordered="ab", named="cx", required="ax"), ["f now needs x"]),
    ],
)
def test_only_what_would_break_a_caller_counts_as_broken(now, complaints):
    assert list(broken(dict([offer("f", ordered="ab", named="c", required="a")]), dict([now]))) == complaints
