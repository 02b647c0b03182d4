from contextlib import suppress
from typing import Any, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from bot.errors import ConfigError
from bot.files import FileModel, editor_schema, read_yaml
from bot.personas import Persona

ZOE = "name: Zoé\ndescription: “Café” – open…\ntraits:\n  - name: dry\n    description: Dry.\n"
TRAIT = "name: A\ntraits:\n  - name: dry\n    description: Dry.\n    strength: "


@pytest.fixture
def read(tmp_path):
    def read(content, form=Persona):
        (path := tmp_path / "a.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_yaml(path, form)

    return read


@pytest.fixture
def problems(read, tmp_path):
    def problems(content, form=Persona):
        with pytest.raises(ConfigError) as caught:
            read(content, form)
        return str(caught.value).replace(f"{tmp_path}/", "").splitlines()

    return problems


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_any_editors_encoding_and_line_ends_give_the_same_persona(read, encoding):
    persona = read(ZOE.replace("\n", "\r\n").encode(encoding))
    assert (persona.name, persona.description, len(persona.traits)) == ("Zoé", "“Café” – open…", 1)


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        ("name: Zoé".encode() + b"\xe9", "Save it again as UTF-8"),
        (b"name: Mira\n" + "id: m".encode("utf-16-le"), "line 2: holds an invisible control character"),
    ],
)
def test_a_mix_of_two_encodings_is_refused(problems, data, complaint):
    assert complaint in problems(data)[0]


@pytest.mark.parametrize("name", ["No", "007", "1.10", "null", "Null", "~", "2024-01-02", "0x1F", "12:30", "C#", "="])
def test_a_name_stays_as_typed(read, name):
    assert read(f"name: {name}  # a comment\n").name == name


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (TRAIT + "70%", TRAIT + "0.7"),
        (TRAIT + "0,25", TRAIT + "0.25"),
        (TRAIT, TRAIT + "0.7"),
        (ZOE.replace("  ", "\xa0\xa0").replace(": ", ":\xa0").replace("- ", "-\xa0"), ZOE),
        ("name: Old\xa0Tam", "name: Old Tam"),
        ("name: A\naliases: Tam", "name: A\naliases: [Tam]"),
        ("name: A\naliases: 007", "name: A\naliases: ['007']"),
        ("name: A\nrejections: No, go away.", "name: A\nrejections: ['No, go away.']"),
        ("name: A\ntraits: {name: dry, description: Dry.}", TRAIT),
        ("name: A\naliases:\ndescription:\nthermal:\nrejections:\navatar: null\ninterests:\n  -\n", "name: A"),
        ("---\nname: “A”\n---\n", "name: A"),
        ('name: "\\ud83d\\ude00"', "name: 😀"),
        (
            "name: A\ntraits: [&t {name: a, description: d}, {<<: *t, name: b}]",
            "name: A\ntraits: [{name: a, description: d}, {name: b, description: d}]",
        ),
    ],
)
def test_the_reader_and_the_editors_schema_both_take_a_forgiven_form(read, typed, meant):
    assert read(typed) == read(meant)
    as_an_editor_sees_it = next(YAML(typ="safe").load_all(typed.replace("\xa0", " ")))
    Draft202012Validator(editor_schema(Persona, "")).validate(as_an_editor_sees_it)


@pytest.mark.parametrize("wrong", [{"nmae": "A"}, {"thermal": {"heat_rate": 70}}, {"thermal": {"heat_rate": "high"}}])
def test_the_editors_schema_refuses_what_the_reader_does(wrong):
    assert not Draft202012Validator(editor_schema(Persona, "")).is_valid({"name": "A"} | wrong)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("descripton: x", "line 2: descripton: is not a known key. Did you mean 'description'?"),
        ("length: short", "line 2: length: is not a known key here. Indent it under `style:`."),
        ("strength: 0.5", "line 2: strength: is not a known key here. Indent it under `traits:`."),
        (
            "traits: [shy]",
            "line 2: traits[1]: should be lines of `key: value`, with a space after each colon. Its keys",
        ),
        ("description: The #1 cook", "line 2: description: would be cut short at the #"),
        ("description: #1 cook", "line 2: description: would be cut short at the #"),
        ("interests:\n  - #general", "line 3: interests[1]: would be cut short at the #"),
        ("description: Motto: never", "line 2: description: has a colon"),
        ("interests:\n  - motto: never", "line 3: interests[1]: should be text"),
        ("description: *sighs* hello", "line 2: description: starts with a sign"),
        ("description: {{char}} cooks", "line 2: description: starts with a sign"),
        ("description: {{char}}", "line 2: description: should be text"),
        ("description: &c and so on", "line 2: description: starts with ! or &"),
        ("description: !wow a cook", "line 2: description: starts with ! or &"),
        ("description: [unclosed", "line 2: description: has a bracket that is never closed"),
        ('description: "unclosed', "line 2: description: has a quote that is never closed"),
        ('description: "Hi," she says', "line 2: description: goes on after a closing quote"),
        ("description: 'it's me'", "line 2: description: goes on after a closing quote"),
        ('description: "C:\\users"', "line 2: description: has a \\ inside double quotes"),
        ("description:cook", "line 2: needs a colon and a space"),
        ("description: a\x07", "line 2: holds an invisible control character"),
        ("thermal:\n\theat_rate: 1", "line 3: heat_rate: is indented with a tab"),
        ("thermal:\n    heat_rate: 1\n  decay_rate: 1", "line 4: decay_rate: does not fit the lines above"),
        ("thermal: {heat_rate: 70}", "line 2: thermal.heat_rate: should be from 0 to 1. For 70 percent, write 0.7"),
        ("thermal: {heat_rate: nan}", "line 2: thermal.heat_rate: should be a number"),
        ("examples: {member: hi, reply: }", "line 2: examples[1].reply: is missing"),
        ("name: B", "line 2: name: is already on line 1"),
        ("aliases: Tam, Tammy", "line 2: aliases: looks like several items"),
        ("aliases:\n  -Tam\n  -Tammy", "line 2: aliases: looks like several items"),
        ("rejections: []", "line 2: rejections: should not be empty"),
        ("rejections: [[a]]", "line 2: rejections[1]: should be text"),
        ("avatar: me.txt", "line 2: avatar: should be a web address"),
        ("---\nname: B", "line 3: starts a second document"),
    ],
)
def test_a_slip_gets_one_plain_line(problems, line, complaint):
    (problem,) = problems(f"name: A\n{line}\n")
    assert problem.startswith(f"a.yaml, {complaint}")


def test_every_problem_is_listed_at_once_and_none_twice(problems):
    assert problems("nmae: A\ntraits:\n  - name: dry\n    strength: lots\n") == [
        "a.yaml, line 1: nmae: is not a known key. Did you mean 'name'?",
        "a.yaml, line 3: traits[1].description: is missing. Give it a value.",
        "a.yaml, line 4: traits[1].strength: should be a number.",
    ]


def test_a_new_form_is_forgiven_and_explained_with_no_code_of_its_own(read, problems):
    class Server(FileModel):
        mode: Literal["stdio", "http"] = "stdio"
        env: dict[str, str]
        on: bool = False
        limit: int = 0
        extra: Any = None

    server = read("a: {env: {PIN: 007}, on: yes, limit: 300_000, extra: [1, No]}", dict[str, Server])["a"]
    assert (server.env, server.on, server.limit, server.extra) == ({"PIN": "007"}, True, 300_000, [1, "No"])
    assert problems("env: {}\nmode: stdoi", Server) == [
        "a.yaml, line 2: mode: cannot be 'stdoi'. Did you mean 'stdio'?"
    ]


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(20))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("#" * 1_000_001, "1 MB"), ("- " * 5000, "nested"), ("a: &a [*a]", "holds itself"), (LAUGHS, "too large")],
    ids=["size", "nesting", "cycle", "aliases"],
)
def test_a_file_that_would_exhaust_the_bot_is_refused(problems, text, complaint):
    assert complaint in problems(text)[0]


def test_a_flood_of_tiny_values_is_refused_before_it_is_all_parsed(problems, monkeypatch):
    monkeypatch.setattr("bot.files.syntax.MAX_VALUES", 10)
    assert "line 10: goes past 10 keys and values" in problems("- a\n" * 20)[0]


PIECES = ["name: ", "traits:", "aliases: ", "thermal:", "<<: ", "&a ", "*a", "- ", "  ", "? ", "---", "%YAML 1.1", "7"]


@settings(deadline=None, max_examples=40, database=None)
@given(st.lists(st.sampled_from([*PIECES, *"\n\n\t[]{}:,#'\"\\!|>%é\x85"]), max_size=12).map("".join))
def test_no_text_causes_a_traceback(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "any.yaml").write_text(text, encoding="utf-8")
    with suppress(ConfigError):
        assert read_yaml(path, Persona).name
