import ast
import re
import tomllib
from pathlib import Path

import pytest
from jinja2 import Environment, UndefinedError, nodes

import bot.wording
from bot.wording import BUILT_IN, Catalogue, WordedError, say

ENGLISH = Path(bot.wording.__file__).parent / "en"
ROOT = ENGLISH.parents[2]
FILES = [*ENGLISH.glob("*.toml"), *ROOT.glob("bot/*/wording/en/*.toml")]
CODES = {f"{file.stem}.{key}": text for file in FILES for key, text in tomllib.loads(file.read_text("utf-8")).items()}
TAKE_A_CODE = {"say", "because", "Done", "Question", "Refusal", "Failure"}


def codes_in_the_source():
    for file in (*ROOT.glob("bot/**/*.py"), *ROOT.glob("cogs/*.py")):
        if not re.search(r"bot\.(wording|controls|traits|knowledge|stories)", source := file.read_text("utf-8")):
            continue
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.Call(func=ast.Attribute(value=ast.Name(id="Unreadable"), attr="of"), args=[_, cause]):
                    yield from (f"reading.{one}" for one in literals(cause))
                case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=[code, *_]):
                    if name in TAKE_A_CODE:
                        yield from literals(code)
                case ast.AnnAssign(target=ast.Name(id="code"), value=code):
                    yield from literals(code)


def literals(node):
    match node:
        case ast.Constant(value=str(code)):
            yield code
        case ast.IfExp(body=one, orelse=other):
            yield from (*literals(one), *literals(other))
        case ast.JoinedStr():
            yield ast.unparse(node)  # a code that is pieced together cannot be checked, so it counts as missing


def codes_in_the_entries():
    for text in CODES.values():
        for call in Environment().parse(text).find_all(nodes.Call):
            if getattr(call.node, "name", "") == "say":
                yield call.args[0].value


def catalogue_of(folder, language="en", **files):
    for name, text in files.items():
        (file := folder / f"{name.replace('_', '/')}.toml").parent.mkdir(exist_ok=True)
        file.write_text(text, encoding="utf-8")
    return Catalogue(folder, language)


def test_every_entry_that_is_asked_for_exists():
    in_source, in_entries = set(codes_in_the_source()), set(codes_in_the_entries())
    assert in_source and in_entries
    assert (in_source | in_entries) - set(CODES) <= {"f'reading.{cause}'"}  # its causes are checked where given


def test_a_missing_entry_or_value_is_an_error_that_names_it():
    with pytest.raises(LookupError, match=r"Add `nonsense` to .*en.rooms\.toml"):
        say("rooms.nonsense")
    with pytest.raises(UndefinedError, match="minutes"):
        say("rooms.muted")


def test_peoples_text_is_never_template_or_markup():
    text = "{{ 7 * 7 }} {% if %} <b>2**8</b>"
    assert say("notices.reminder", text=text) == f"Reminder: {text}"
    assert BUILT_IN.fill("personas.heading", {"name": text, "aliases": []}, markdown=False) == text


def test_another_catalogue_has_entries_of_its_own_and_may_use_the_built_in_ones(tmp_path):
    dice = """rolled = "<b>{{ rolls | listed }}</b> in {{ say('rooms.place', where='channel') }}" """
    assert catalogue_of(tmp_path, en_dice=dice).say("dice.rolled", rolls=[2, 5]) == "**2, 5** in this channel"


def test_a_language_has_its_own_plurals_and_falls_back_on_english(tmp_path):
    polish = catalogue_of(
        tmp_path,
        "pl",
        pl_grammar="""plural = "{{ 'one' if count == 1 else 'few' if count < 5 else 'many' }}" """,
        pl_cats="""count = "{{ n }} {{ n | plural(one='kot', few='koty', other='kotów') }}" """,
    )
    assert [polish.say("cats.count", n=n) for n in (1, 3, 7)] == ["1 kot", "3 koty", "7 kotów"]
    assert polish.say("conversation.stopped") == "Stopped."


def test_an_error_keeps_its_code_and_data_beside_its_words():
    worded, plain = WordedError.because("rooms.muted", minutes=5), WordedError("No.")
    assert (worded.code, worded.data) == ("rooms.muted", {"minutes": 5}) and str(worded).startswith(
        "The cast is muted here for 5"
    )
    assert say(plain.code, **plain.data) == "No."
