import re

import pytest

from bot.speech.layout import laid_out
from bot.speech.sentences import finished_sentences, rounded_off

TABLE = "| Star | Mag |\n|---|--:|\n| **Vega** | 0.0 |\n| Deneb | 1.3 |"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (f"Here:\n{TABLE}\nDone.", "Here:\n```\nStar   Mag\n─────  ───\nVega   0.0\nDeneb  1.3\n```\nDone."),
        ("Who | How\n--|--\nbutler | ||lamp||", "- **Who:** butler · **How:** ||lamp||"),
        (f"| A | B |\n|-|-|\n| x | {'y' * 60} |", f"- **A:** x · **B:** {'y' * 60}"),
        (r"$x = \frac{-b \pm \sqrt{b^2-4ac}}{2a}$", "x = (-b ± √(b²-4ac))/(2a)"),
        (r"So \[ E = \frac{1}{2}mv^2 \]", "So E = (1/2)mv²"),
        (r"\(\alpha_1\) and $$e^{i\pi} = \binom{n}{k}$$", r"α₁ and e^(iπ) = \binom{n}{k}"),
    ],
)
def test_tables_and_formulas_are_made_readable(written, shown):
    assert laid_out(written, 500) == [shown]


@pytest.mark.parametrize(
    "text",
    [f"```md\n{TABLE}\n```", "`$x^2$`", "It is $5 or $6.", "$MY_DIR and $PATH", "a | b\nc | d", "$" + "{" * 99 + "^$"],
)
def test_code_prices_and_mere_bars_stay_as_written(text):
    assert laid_out(text, 500) == [text]


@pytest.mark.parametrize("mark", ["||", "*", "**", "_", "~~"])
def test_a_span_is_closed_at_both_sides_of_every_cut(mark):
    parts = laid_out(f"{mark}{'The butler did it. ' * 9}Truly.{mark}", 70)
    assert len(parts) > 2 and all(len(part) <= 70 for part in parts)
    assert all(re.fullmatch(rf"{re.escape(mark)}[\w. ]+{re.escape(mark)}", part) for part in parts)


def test_a_mark_that_is_never_closed_is_not_carried_over():
    assert "".join(laid_out("a || b. " + "More of it. " * 9, 60)).count("||") == 1


@pytest.mark.parametrize(
    ("so_far", "shown"),
    [
        ("Mind. ||He did it. He us", "Mind. ||He did it.||"),
        ("||**He did. And", "||**He did.**||"),
        ("||He did.|| And", "||He did.||"),
        ("||See:\n```\nkey\nmo", "||See:\n```\nkey\n```||"),
        ("Use 2*3, `a || b`, a_b and ^_^ here. An", "Use 2*3, `a || b`, a_b and ^_^ here."),
        ("* one\n* two\n* th", "* one\n* two"),
    ],
)
def test_what_is_open_is_closed_while_a_reply_grows(so_far, shown):
    assert finished_sentences(so_far) == shown


@pytest.mark.parametrize(
    ("cut", "shown"),
    [
        ('It is cold. *She leans in.* "Well of co', "It is cold. *She leans in.*"),
        ("It ends just here.", "It ends just here."),
        ("So. ||it went on and on and on, unt", "So. ||it went on and on and on…||"),
    ],
)
def test_a_reply_that_ran_out_is_rounded_off(cut, shown):
    assert rounded_off(cut) == shown


def test_laying_out_neither_inflates_a_reply_nor_makes_markup():
    table = "| " + "é" * 900 + " | b |\n|-|-|\n" + "|1|2|\n" * 200
    assert len(laid_out(table, 1900)) == 2
    assert not laid_out(r"\(-\!\text{#} Mira changed\)", 1900)[0].startswith("-#")
    assert laid_out(pattern := r"grep '\(foo\|bar\)_x'", 1900) == [pattern]
