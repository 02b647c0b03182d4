import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.attention import Heat, feel
from bot.personas import Profile

CHAT = Profile("chat", 0.15, 0.001, 0.03, 0.4, 0.6)
GAME = Profile("game", 0.25, 0.0005, 0.05, 0.6, 0.5)


def heat_of(**profiles):
    heat = Heat()
    heat.tune(profiles, 0)
    return heat


def test_a_mention_and_a_reply_stay_under_the_threshold():
    heat = heat_of(mira=CHAT)
    heat.absorb(["mira"], 0)
    heat.exert("mira", 0)
    assert heat.read(0) == {"mira": pytest.approx(0.55)}
    assert heat.read(100) == {"mira": pytest.approx(0.45)}


def test_a_cold_cast_reads_warmer_without_getting_warmer():
    heat = heat_of(mira=CHAT, rook=CHAT)
    heat.absorb(["mira"], 0)
    assert heat.read(0) == heat.read(0) == {"mira": pytest.approx(0.5), "rook": pytest.approx(0.13)}
    heat.absorb(["rook"], 0)
    assert heat.read(0) == {"mira": pytest.approx(0.43), "rook": pytest.approx(0.43)}


def test_a_hot_cast_reads_cooler():
    heat = heat_of(mira=CHAT)
    for _ in range(5):
        heat.absorb(["mira"], 0)
    assert heat.read(0) == {"mira": pytest.approx(0.9)}


def test_a_change_of_profile_keeps_the_temperature():
    heat = heat_of(mira=GAME)
    heat.absorb(["mira"], 0)
    heat.tune({"mira": CHAT}, 100)
    assert heat.read(200) == {"mira": pytest.approx(0.6 - 0.05 - 0.1)}


def test_temperatures_have_names():
    assert [feel(value) for value in (0.19, 0.2, 0.5, 0.8)] == ["cold", "warming", "hot", "chaotic"]


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.tuples(st.sampled_from(["line", "mention", "post"]), st.floats(-5, 500)), max_size=40))
def test_heat_stays_in_bounds_ignores_being_read_and_cools_to_nothing(steps):
    watched, unwatched, now = heat_of(mira=CHAT, rook=GAME), heat_of(mira=CHAT, rook=GAME), 0
    for what, pause in steps:
        assert all(0 <= value <= 1 for value in watched.read(now + pause / 2).values())
        now += pause
        for heat in (watched, unwatched):
            heat.exert("mira", now) if what == "post" else heat.absorb(["rook"] * (what == "mention"), now)
    assert watched.read(now) == unwatched.read(now)
    assert watched.read(now + 2001) == {"mira": 0.1, "rook": 0.1}
