import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.cli.terminal_venue import ROOM, TerminalVenue
from bot.judgements.routing import Level
from bot.turns import Route
from bot.venue import Post
from bot.wording import say
from tests.fakes import REPLY, FakeModel


@pytest.fixture
def model(settings, monkeypatch, tmp_path):
    """The environment of an operator who has a model key and no Discord token."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "test")
    monkeypatch.setattr("bot.app.assembly.real_providers", lambda settings: {"openai": model})
    return (model := FakeModel())


def test_without_a_token_it_opens_the_terminal_and_says_how_to_get_onto_discord(model):
    result = CliRunner().invoke(app, input="hello\nRook, an ale\n\nand another\n")
    assert (result.exit_code, result.stdout) == (0, f"Mira: {REPLY}\nRook: {REPLY}\nRook: {REPLY}\n")
    assert "DISCORD_TOKEN" in result.stderr


def test_the_cast_knows_you_by_the_name_that_you_give(model):
    CliRunner().invoke(app, ["chat", "--as", "Zoë"], input="hello\n")
    assert model.last_prompt.endswith("Zoë: hello")


def test_why_and_heat_explain_and_quit_ends(model):
    result = CliRunner().invoke(app, ["chat"], input="Rook, hello\n/why\n/heat\n/quit\nRook, more\n")
    assert "Rook chose to speak: named in the message" in result.stdout
    assert "Rook: 0.65, hot" in result.stdout
    assert len(model.asked("reply")) == 1


def test_a_reply_is_printed_as_it_is_but_cannot_steer_the_terminal(model):
    model.script["reply"] = "[bold]so[/] \x1b[2Jthere"
    assert CliRunner().invoke(app, ["chat"], input="hi\n").stdout == "Mira: [bold]so[/] [2Jthere\n"


def test_run_without_a_token_says_where_to_get_one(model):
    result = CliRunner().invoke(app, ["run"])
    assert result.exit_code == 1 and "discord.com/developers" in result.stderr


def test_the_terminal_has_the_same_controls_as_discord(model):
    result = CliRunner().invoke(app, ["chat"], input="/persona disable Mira\nhello\n// aside\n/nonsense\n")
    assert result.stdout.splitlines()[1:] == [f"Rook: {REPLY}", "There is no such command. /help lists them."]


def test_the_operator_can_list_past_decisions(model):
    CliRunner().invoke(app, ["chat"], input="Rook, hello\n")
    assert "rook chose to speak: named in the message" in CliRunner().invoke(app, ["decisions"]).stdout
    assert CliRunner().invoke(app, ["decisions", "--server", "other"]).stdout == ""


def test_a_room_has_several_people_and_small_print_stays_out_of_the_pipe(model):
    lines = "ana: nice weather\nben: Rook, an ale\n/trait members no\n"
    result = CliRunner().invoke(app, ["chat", "--room"], input=lines)
    assert result.stdout.splitlines() == [f"Rook: {REPLY}", "That needs the Manage Server permission."]
    assert "ana: nice weather" in model.last_prompt and model.last_prompt.endswith("ben: Rook, an ale")
    assert result.stderr.splitlines()[-2:] == [
        "  nobody speaks · Mira 0.13, cold",
        "  route: plain chat · Rook 0.53, hot",
    ]


def test_in_private_the_small_print_leaves_out_the_heat(model):
    result = CliRunner().invoke(app, ["chat"], input="hello\n/exit\nmore\n")
    assert result.stderr.splitlines()[-1] == "  route: plain chat" and len(model.asked("reply")) == 1


@pytest.mark.parametrize(
    ("typed", "heard"),
    [
        ("ana:Rook, hello", "ana: Rook, hello"),
        ("ana:\nRook, hello", "ana: Rook, hello"),
        ("https://example.org Rook", "Guest: https://example.org Rook"),
    ],
)
def test_a_speaker_is_named_with_or_without_a_space(model, typed, heard):
    CliRunner().invoke(app, ["chat", "--room"], input=f"{typed}\n")
    assert model.last_prompt.endswith(heard)


async def test_the_bots_own_notes_show_no_markdown(tmp_path, capsys):
    await TerminalVenue(tmp_path).post(ROOM, Post(text="Mira: set **pirate**, for you.", is_small_print=True))
    assert capsys.readouterr().err == "Mira: set pirate, for you.\n"


def test_answers_show_names_and_none_of_discords_markup(model):
    lines = "/scene begin\n/scene present Rook only:True\n/scene status\n/whisper Rook psst\n/whispers\n/usage\n/why\n"
    said = CliRunner().invoke(app, ["chat", "--room"], input=f"Rook, hello\n{lines}").stdout
    assert "Game master: @guest" in said and "Here: Rook\n" in said and f"Rook whispers: {REPLY}" in said
    assert not any(mark in said for mark in ("<@", "**", "-#"))


def test_small_print_says_when_the_model_cannot_deliberate():
    facts = {"route": Route(Level.COMPLEX_HIGH), "is_silent": False, "heat": ()}
    assert say("common.small_print", is_cautious=False, **facts) == "  route: a weighty matter"
    assert say("common.small_print", is_cautious=True, **facts).endswith("too small to deliberate")


def test_a_button_is_pressed_by_its_number(model):
    result = CliRunner().invoke(app, ["chat"], input='/trait set Mira brief "Is brief"\n/1\n')
    assert "Undo: type /1" in result.stderr and "Undone: change" in result.stdout
