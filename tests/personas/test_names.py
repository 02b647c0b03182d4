import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.personas.names import Names, fold

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=50)

CAST = Names({"mira": ["Mira"], "rook": ["Rook", "Innkeeper"]})


def calls(name, text, **options):
    return Names({"it": [name]}).find(text, **options) == ("it",)


@pytest.mark.parametrize(
    "text",
    [
        "mira",
        "MIRA?? are you there",
        "is that Mira's, or Mira’s?",
        "**Mira**",
        "_Mira_",
        "__Mira__",
        "||Mira||",
        "@Mira",
        "# Mira",
        "Mira: hello",
        "Mira-chan",
        "hi.Mira",
        "thanks Mira🙂",
        "Mira™",
        "Ｍｉｒａ",
        "𝐌𝐢𝐫𝐚",
        "Mi\u200bra",
        "ねえMiraさん",
        "Mira야 안녕",
        "`code` Mira `code`",
        "a stray ` and Mira",
        "<https://example.org>Mira",
        "[Mira](https://example.org)",
        ":wave:Mira",
    ],
)
def test_a_name_is_found_however_it_is_dressed(text):
    assert CAST.find(text) == ("mira",)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "the admiral crossed the brook",
        "Miranda",
        "Almira",
        "mira2",
        "mira_bot",
        "not_mira",
        "mirað",
        "https://example.org/mira/rook",
        "[a page](https://example.org/?q=mira)",
        "www.mira.fr",
        "example.de/mira",
        "mira.com",
        "mira@example.org",
        "ana@mira.fr",
        ":mira:",
        "<:mira:123456789012345678> nice",
        "<a:mira:123>",
        "`mira`",
        "``a ` mira``",
        "```py\n`\nmira = 1\n```",
        "#mira",
        "see #ask-mira",
    ],
)
def test_a_name_inside_something_else_calls_nobody(text):
    assert CAST.find(text) == ()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Zoë", "ZOË!"),
        ("Zoë", "Zoe\u0308?"),
        ("Zoë", "hi zoe"),
        ("Strauß", "STRAUSS"),
        ("Işık", "IŞIK"),
        ("Łucja", "lucja"),
        ("Νίκος", "ΝΙΚΟΣ"),
        ("Алёна", "привет, алена"),
        ("مريم", "يا مَرْيَم"),
        ("मीरा", "नमस्ते मीरा जी"),
        ("美咲", "ねえ美咲さん、元気？"),
        ("小明", "你好小明你在吗"),
        ("光", "光さん"),
        ("ミラ", "ねえﾐﾗちゃん"),
        ("リンダ", "リンダさん"),
        ("미라", "미라야 안녕"),
        ("미라", "미라님한테는"),
        ("มะลิ", "สวัสดีมะลิครับ"),
        ("Dr. Odo", "ask dr.  odo."),
        ("Dr. Odo", "Dr Odo?"),
        ("Dr. Odo", "Dr.Odo"),
        ("O'Hara", "O’Hara"),
        ("|_Mikey_|", "hi |_mikey_|!"),
        ("C++", "I like C++."),
        ("#1 Fan", "hello #1 fan"),
        ("Pip.io", "hello pip.io"),
        ("🦊", "hey🦊"),
    ],
)
def test_names_match_in_any_script_and_spelling(name, text):
    assert calls(name, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Zoë", "Zoëlla"),
        ("Мира", "адмирал"),
        ("राम", "रामायण"),
        ("光", "観光"),
        ("光", "光栄です"),
        ("ミラ", "ミラー"),
        ("ミラ", "カミラ"),
        ("ミラ", "ダミラ"),
        ("ミカ", "ミガ"),
        ("リンダ", "リンダール"),
        ("ゆき", "ゆぎ"),
        ("미라", "미라클"),
        ("미라", "미란"),
        ("미라", "카미라"),
        ("Don", "I don’t know"),
        ("Dr. Odo", "Drx Odo"),
        ("C++", "C and ABC++"),
        ("Everyone", "@everyone look"),
        ("\u200b", "a name that folds to nothing"),
    ],
)
def test_a_near_miss_is_no_match(name, text):
    assert not calls(name, text)


def test_personas_come_once_each_in_order_of_first_appearance():
    assert CAST.find("Rook, ask Mira. Innkeeper? Mira!") == ("rook", "mira")


@pytest.mark.parametrize(
    ("text", "named"),
    [("Mira Vale", ("long",)), ("Mira Vale and Mira", ("long", "short")), ("old Mira Vale", ("long",))],
)
def test_the_longest_of_overlapping_names_wins(text, named):
    assert Names({"short": ["Mira"], "old": ["Old Mira"], "long": ["Mira Vale"]}).find(text) == named


def test_a_shared_alias_calls_all_who_bear_it():
    assert Names({"a": ["Castor", "twins"], "b": ["Pollux", "Twins"]}).find("hello twins") == ("a", "b")


@pytest.mark.parametrize(
    ("text", "member", "named"),
    [
        ("@Mira hello", "Mira", ()),
        ("@Big Mira (she/her) hello", "Big Mira (she/her)", ()),
        ("@Mira meet Mira", "Mira", ("mira",)),
        ("@Mi meet @Mira", "Mi", ("mira",)),
        ("@Mira", "", ("mira",)),
    ],
)
def test_a_pinged_member_is_not_taken_for_a_persona(text, member, named):
    assert CAST.find(text, ignoring=[member]) == named


def test_names_are_the_same_but_for_case_width_accents_and_spacing():
    assert fold(" Dr.  ZOË ") == fold("ｄｒ． zoe\u0308") == fold("Dr. Zoe") != fold("Dr. Zoa")


@seeded
@given(
    name=st.text(st.characters(categories=["Lu", "Ll", "Lo"]), min_size=1, max_size=6).filter(fold),
    respell=st.sampled_from([str, str.upper, str.lower]),
    form=st.sampled_from(["NFC", "NFD", "NFKC"]),
    frame=st.sampled_from(["{}", "well, {}?", "**{}**", "_{}_", "{}'s"]),
)
def test_any_name_is_found_in_any_case_and_normal_form(name, respell, form, frame):
    assert calls(name, frame.format(unicodedata.normalize(form, respell(name))))


@seeded
@given(before=st.text("abéЖ9", max_size=3), after=st.text("abéЖ9", max_size=3))
def test_a_name_is_found_only_as_a_whole_word(before, after):
    assert bool(CAST.find(f"so {before}Mira{after}.")) == (not before and not after)
