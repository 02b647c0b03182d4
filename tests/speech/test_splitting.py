import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.speech.splitting import split

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=50)


def test_a_text_that_fits_is_one_part():
    assert split("One.\n\nTwo.", 10) == ["One.\n\nTwo."]


@pytest.mark.parametrize("text", ["", " \n\t\n"])
def test_a_blank_text_has_no_parts(text):
    assert split(text, 2) == []


def test_a_limit_that_holds_nothing_is_refused():
    with pytest.raises(ValueError, match="0 characters"):
        split("text", 0)


@pytest.mark.parametrize(
    "parts",
    [
        ("A paragraph.", "\n\n", "A line.\nAnother line."),
        ("A whole line", "\n", "One. Two. Three. Four."),
        ('"A sentence!"', " ", "And more words than fit"),
        ("It is time.", " ", "Ask Dr. Odo about it now"),
        ("It is time.", " ", "Pack e.g. some warm socks"),
        ("「今日はとても良い天気ですね。」", "", "明日も晴れると良いと私は思っています。"),
        ("just words and more words", " ", "following on"),
        ("x" * 28, "", "xxx"),
    ],
)
def test_the_cut_falls_at_the_strongest_break_in_reach(parts):
    first, between, second = parts
    assert split(first + between + second, 28) == [first, second]


def test_a_few_opening_words_are_not_posted_alone():
    assert split("Hi!\n\nThis is one sentence. This is another.", 30) == [
        "Hi!\n\nThis is one sentence.",
        "This is another.",
    ]


def test_a_link_that_fits_in_a_part_is_not_cut():
    assert split("See https://example.org/a/page", 28) == ["See", "https://example.org/a/page"]


@pytest.mark.parametrize("grapheme", ["👩‍👩‍👧", "🇳🇴", "e\u0301"])
def test_a_hard_cut_spares_graphemes(grapheme):
    assert split(grapheme * 3, 2 * len(grapheme) + 1) == [grapheme * 2, grapheme]


def test_a_cut_makes_no_small_print():
    assert split("one two three -# four", 14) == ["one two", "three -# four"]


def test_indentation_is_kept():
    assert split("- a first item\n  - a nested item", 20) == ["- a first item", "  - a nested item"]


def test_a_long_code_block_is_closed_and_reopened_with_its_language():
    assert split("```py\nif ready:\n    start()\n    finish()\n```\nDone.", 32) == [
        "```py\nif ready:\n    start()\n```",
        "```py\n    finish()\n```\nDone.",
    ]


def test_a_code_block_that_fits_in_a_part_is_kept_whole():
    block = "```py\na = 1\n\nb = 2\nc = 3\n```"
    assert split(f"Here is the code:\n{block}", 36) == ["Here is the code:", block]


def test_a_longer_fence_is_reopened_as_it_was():
    assert split("````md\n```\nan inner block\n```\nand some more\n````", 36)[1] == "````md\nand some more\n````"


@pytest.mark.parametrize("ending", ["", "\n", "\n``"])
def test_a_block_left_open_is_closed(ending):
    assert split(f"```py\nx = 1{ending}", 50) == ["```py\nx = 1\n```"]


def test_backticks_in_a_sentence_open_no_block():
    assert split("Type ``` to begin. Then write the code.", 24) == ["Type ``` to begin.", "Then write the code."]


def joined(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=25).map("".join)


WORDS = ("word", "Word", " ", " ", ". ", "。", "\n", "\n\n", "\n    ", "x" * 30, "e\u0301")
blocks = joined(*WORDS).map(lambda code: f"\n```py\nfirst{code}\n```\n")
documents = st.lists(joined(*WORDS) | blocks, max_size=4).map("".join)
limits = st.integers(24, 80)


def substance(text):
    return re.sub(r"```(py)?|\s", "", text)


@seeded
@given(joined(*WORDS, "```", "```py\n", "`", "````", " " * 40, "\u0301" * 20, "\r\n"), st.integers(1, 50))
def test_any_text_gives_parts_that_fit_and_are_not_blank(text, limit):
    parts = split(text, limit)
    assert all(part.strip() and len(part) <= limit for part in parts)
    assert sum(part.count("x") for part in parts) == text.count("x")


@seeded
@given(documents, limits)
def test_nothing_is_lost_and_code_stays_code(text, limit):
    parts = split(text, limit)
    assert all(part.count("```py\n") * 2 == part.count("```") for part in parts)
    assert substance("".join(parts)) == substance(text)

    def code(text):
        return substance("".join(re.findall(r"```py\n.*?```", text, re.DOTALL)))

    assert "".join(map(code, parts)) == code(text)


@seeded
@given(documents, limits, st.floats(0, 1))
def test_earlier_parts_stay_as_they_are_while_the_text_grows(text, limit, share):
    settled = split(text[: int(len(text) * share)], limit)[:-1]
    assert split(text, limit)[: len(settled)] == settled
