import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.speech.cleaning import clean

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=50)

CALL = '{"name": "calculate", "arguments": {"expression": "1+1"}}'


def said(text):
    return clean(text, own_names=["Mira", "Zoë"], others=["ana", "ben", "|_Mikey_|"])


@pytest.mark.parametrize(
    "text",
    [
        "<think>hm</think>Hello.",
        "<Thinking>\nhm\n</THINKING>\n\nHello.",
        "<reasoning>a</reasoning>Hello.<think>b</think>",
        "Hello. <think>and now I",
        "so they greet me\n</think>\nHello.",
        "I could use ``` fences\n</think>Hello.",
        "a draft:\n```py\nx\n```\n</think>Hello.",
        "<think>\n```py\nnever closed</think>Hello.",
        "<think>a<think>b</think>c</think>Hello.",
        "[THINK]hm[/THINK]Hello.",
        "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|>Hello.<|return|>",
    ],
)
def test_reasoning_is_never_shown(text):
    assert said(text) == "Hello."


@pytest.mark.parametrize(
    "label",
    [
        "Mira: ",
        "mira:",
        "Mira：",
        "Mira:\n",
        "**Mira:** ",
        "**Mira**: ",
        "[Mira] ",
        "[Mira]: ",
        "**[Mira]** ",
        "Mira: Mira: ",
        "Mira (replying to ana): ",
        "Zoe: ",
        "-# Mira: ",
        "<think></think> Mira: ",
    ],
)
def test_the_personas_own_label_is_dropped(label):
    assert said(f"{label}Hello.") == "Hello."


def test_its_label_is_dropped_from_later_lines_too():
    assert said("Mira: One.\n\nMira: Two.") == "One.\n\nTwo."


@pytest.mark.parametrize("text", ["*Mira: waves*", "Mira: *waves*", "**Mira:** *waves*", "Mira:*waves*"])
def test_emphasis_outlives_the_label(text):
    assert said(text) == "*waves*"


@pytest.mark.parametrize(
    "line",
    [
        "ana: thanks!",
        "Ana: thanks!\nMira: welcome\nmore",
        "**ben:** thanks",
        "ana (replying to Mira): 5",
        "|_Mikey_|: yo",
        "ana: 5",
        "ana: nice\nben: agreed",
        "ana:\nthanks",
        "ana: look\n```\ncode\n```",
    ],
)
def test_everything_is_cut_from_the_first_line_written_for_somebody_else(line):
    assert said(f"Hello.\n{line}") == "Hello."


def test_a_copied_conversation_is_skipped_up_to_the_personas_own_line():
    assert said("ana: hi Mira\nben: yo\nMira: Hello.\nana: bye") == "Hello."


@pytest.mark.parametrize("text", ["ana: good question.", "**ana:** good question.", "Mira: ana: good question."])
def test_a_lone_opening_label_is_read_as_addressing_that_person(text):
    assert said(text) == "ana, good question."


@pytest.mark.parametrize(
    "text",
    ["", " \n", "<think>hm", "Mira:", "ana:", "ana: hi\nben: hello", "ana (replying to Mira): hi", CALL, "<|im_end|>"],
)
def test_a_reply_with_no_words_of_its_own_is_empty(text):
    assert said(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "Scores so far!\nana: 3\nben: 5 points\nMira: 0\nWell played.",
        "Mira: 4\nana: 3",
        "ana: 3\ncara: 4",
        "Your roll:\nana: 17",
        "**Who brings what:**\n\n**ana:** the tent\n\n**ben:** the stove",
        "The tally:\nana: 3\ncara: 4\nben: absent",
        "Jobs.\n- ana: the tent\n1. ben: the stove",
    ],
)
def test_an_honest_list_by_name_stays(text):
    assert said(text) == text


@pytest.mark.parametrize("line", ["ana: thanks!", "|_Mikey_|: do I get one?"])
def test_a_line_written_for_somebody_is_cut_after_a_list_too(line):
    assert said(f"Mira: Scores:\nana: 3\nben: 5\n{line}") == "Scores:\nana: 3\nben: 5"


@pytest.mark.parametrize(
    "leak",
    [
        CALL,
        f"[{CALL}, {CALL}]",
        '{\n  "type": "function",\n  "name": "roll_dice",\n  "parameters": {"notation": "`d6`"}\n}',
        f'{{"tool_calls": [{{"id": "1", "type": "function", "function": {CALL}}}]}}',
        CALL[:-6],
        f"<tool_call>\n{CALL}\n</tool_call>",
        '<tool_call>{"na',
        "<tool_response>2</tool_response>",
        '<function=calculate>{"expression": "1"}</function>',
        '<function_calls><invoke name="calculate"></invoke></function_calls>',
        f"[TOOL_CALLS][{CALL}]",
        '[TOOL_CALLS]calculate[ARGS]{"expression": "1"}',
        f"<|python_tag|>{CALL}<|eom_id|>",
    ],
)
def test_tool_calls_written_as_text_are_dropped(leak):
    assert said(f"One moment. {leak}") == "One moment."


@pytest.mark.parametrize(
    "text",
    [
        "<|im_start|>assistant\nHello.<|im_end|>",
        "Hello.<|im_end|>\n<|im_start|>user\nand then?",
        "<|start_header_id|>assistant<|end_header_id|>\n\nHello.<|eot_id|>",
        "<start_of_turn>model\nHello.<end_of_turn>",
        "<s> Hello.</s>",
        "Hello. [INST] and then? [/INST]",
        "Hello.<｜end▁of▁sentence｜>",
    ],
)
def test_template_tokens_are_dropped(text):
    assert said(text) == "Hello."


@pytest.mark.parametrize("text", ["@everyone", "hi @here!", "<@&123>", "```\n@everyone\n```", "`<@&1>`"])
def test_a_crowd_ping_is_defused_but_reads_the_same(text):
    assert said(text) == text.replace("@", "@\u200b")


def test_a_ping_cannot_be_put_together_from_pieces():
    assert said("@every<think></think>one") == "@\u200beveryone"


def test_nothing_passes_for_small_print():
    assert said("-# one\n-# -# two\n> -# three") == "one\ntwo\n> three"


@pytest.mark.parametrize(
    "text",
    [
        "Mira is my name: use it.",
        "Miranda: a moon.\nbanana: a fruit.",
        "As I told ana: no.",
        "Mira :)",
        "[Mira](https://example.org) is a star.",
        "> ana: are you there?\nI am.",
        "Hello <@123>, I think 1 < 2 > 0.",
        '{"name": "Ana", "age": 3}',
        '{"name": "add", "description": "Adds.", "parameters": {}}',
        f'{{"example": {CALL}}}',
        '{"broken": tr',
        "Models write `<think>` and `<|im_end|>`.",
        "Strike it with <s>old</s>",
        "    indented\n\n\n\nand spaced  \nout",
        "Look:\n```\nana: cut short, and never closed",
        "a\0b \0" + "0\0",
    ],
)
def test_honest_text_is_untouched(text):
    assert said(text) == text


LEAKS = ["<think>", "</think>", "Mira:", "ana:", "-# ", "<|im_end|>", "<tool_call>", CALL, "\n", "\n", " ", "word"]


def texts(*more):
    return st.lists(st.sampled_from([*LEAKS, *more]), max_size=14).map("".join)


@seeded
@given(texts("`", "\t", "\0", "\r"))
def test_a_code_block_stays_byte_for_byte(code):
    block = f"```text\n{re.sub('`+', '`', code)}\n```"
    assert said(f"<think>hm</think>Mira: Look.\n{block}\nana: thanks") == f"Look.\n{block}"


@seeded
@given(texts("@", "everyone", "<", "&1>", "**"))
def test_no_mixture_of_leaks_gets_through(text):
    assert not re.search(
        r"</?think>|<\|im_end|<tool_call>|\"arguments\"|@everyone|<@&|^(-# |Mira:|ana:)", said(text), re.M
    )


@seeded
@given(texts("```", "`", "@here", "*", ":", "7"))
def test_clean_text_stays_as_it_is(text):
    assert said(said(text)) == said(text)
