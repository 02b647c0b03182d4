import json
import re

import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.cli.checking import forms
from bot.files import read_yaml, shipped
from bot.tools.catalog import BUILT_IN_NAMES


@pytest.fixture
def run(settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.cli.startup.configure_logs", lambda *_, **__: None)  # it would outlive the test
    (tmp_path / ".env").write_text("OPENAI_API_KEY=test\n")
    return lambda *words: CliRunner().invoke(app, words)


def test_check_sums_up_a_good_setup_and_creates_nothing(run, tmp_path):
    before = set(tmp_path.rglob("*"))
    result = run("check")
    assert result.exit_code == 0 and "Mira, Rook" in result.stdout
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("name", ["tom.yaml", "thermal.yml", ".env"])
def test_check_warns_of_a_file_that_notepad_renamed(run, settings, tmp_path, name):
    settings.data_dir.mkdir()
    folder = {"tom.yaml": settings.personas_dir, "thermal.yml": settings.data_dir, ".env": tmp_path}[name]
    (folder / f"{name}.txt").write_text("name: Tom")
    (folder / "notes.txt").write_text("Buy milk.")
    said = run("check").stderr
    assert said.count("Warning") == 1 and f"ends in .txt. Rename it to {name}." in said


def test_check_finds_the_tool_whose_name_holds_the_word(run, settings):
    (settings.personas_dir / "uma.yaml").write_text("name: Uma\ntools: [dice]")
    assert "Did you mean 'roll_dice'?" in run("check").stderr


def test_check_lists_every_problem_of_every_kind(run, settings, tmp_path):
    (tmp_path / ".env").write_text("PROMPT_TOKENS=lots\nCHAT_MODEL=gpt\nUTILITY_MODEL=anthropic:claude\n")
    (settings.personas_dir / "ada.yml").write_text("nmae: Ada")
    (settings.personas_dir / "twin.yaml").write_text("name: rookie")
    settings.data_dir.mkdir()
    (settings.data_dir / "thermal.yml").write_text("chat: {heat_rate: 15}")
    (settings.data_dir / "principles.yaml").write_text("principals: [Be kind.]")
    result = run("check")
    assert result.exit_code == 1 and "Found 7 problems." in result.stderr
    for culprit in ("PROMPT_TOKENS", "CHAT_MODEL", "UTILITY_MODEL", "ada.yml", "thermal.yml", "principles.yaml"):
        assert culprit in result.stderr
    assert re.search(r"rook\.yaml and \S+twin\.yaml both claim the name", result.stderr)


def test_check_reads_the_shared_lorebook_and_the_mcp_servers(run, settings):
    settings.data_dir.mkdir()
    (settings.data_dir / "lorebook.yaml").write_text("lorebook:\n  - {keys: ['/(/'], content: x}")
    (settings.data_dir / "mcp.yaml").write_text("servers:\n  notes: {roles: [everyone]}")
    result = run("check")
    assert result.exit_code == 1
    assert "lorebook.yaml, line 2: lorebook[1].keys[1]: is between slashes" in result.stderr
    assert "mcp.yaml, line 2: servers.notes: needs either a command or a url" in result.stderr


def test_check_warns_only_of_a_tool_that_names_nothing(run, settings):
    settings.data_dir.mkdir()
    (settings.data_dir / "mcp.yaml").write_text("servers:\n  notes: {command: notes}")
    (settings.personas_dir / "ada.yaml").write_text("name: Ada\ntools: [web, recall, notes, mcp_notes__add, pictuers]")
    result = run("check")
    (warning,) = result.stderr.splitlines()
    assert result.exit_code == 0 and "'pictuers'" in warning and "Did you mean 'pictures'?" in warning


def test_the_shipped_personas_draw_no_warning(run, monkeypatch):
    monkeypatch.setenv("PERSONAS_DIR", str(shipped("personas")))
    result = run("check")
    assert "Bettany" in result.stdout and not result.stderr


async def test_check_knows_every_tool_that_is_built_in(world):
    assert {name for tool in world.hearth.toolbox for name in (tool.spec.name, *tool.groups)} <= BUILT_IN_NAMES


def test_personas_are_listed_for_people_and_as_json(run):
    assert "Rook (Rookie): " in run("persona", "list").stdout
    mira, rook = json.loads(run("persona", "list", "--json").stdout)
    assert (mira["id"], mira["traits"][0]["strength"], rook["aliases"]) == ("mira", 0.8, ["Rookie"])


def test_the_published_schemas_are_in_step_with_the_forms(run, tmp_path):
    run("schemas", "fresh")
    for name in forms():
        fresh, published = (folder / f"{name}.json" for folder in (tmp_path / "fresh", shipped("data/schemas")))
        assert fresh.read_bytes() == published.read_bytes(), "Run `uv run hearthside schemas`."


def test_each_shipped_file_points_editors_at_its_schema():
    paths = [*shipped("personas").glob("*.yaml"), *shipped("data").glob("*.yaml")]
    assert paths
    for path in paths:
        pointer = re.match(r"# yaml-language-server: \$schema=(\S+)", path.read_text(encoding="utf-8"))
        assert pointer and (path.parent / pointer[1]).is_file(), path


def test_every_yaml_example_in_the_docs_loads(tmp_path):
    examples = [
        (page.stem, example)
        for page in (shipped("README.md"), *shipped("docs").rglob("*.md"))
        for example in re.findall(r"(?ms)^```ya?ml\n(.*?)^```", page.read_text(encoding="utf-8"))
    ]
    assert examples
    for page, example in examples:
        named = re.match(r"#.*?(\w+)\.ya?ml", example)
        (path := tmp_path / f"example-in-{page}.yaml").write_text(example, encoding="utf-8")
        read_yaml(path, forms().get(named[1] if named else "", forms()["persona"]))


def test_check_says_what_will_be_cut_or_never_cued(run, settings):
    settings.data_dir.mkdir()
    (settings.data_dir / "lorebook.yaml").write_text("lorebook: [{content: Lost.}]")
    (settings.personas_dir / "tome.yaml").write_text("name: Tome\ndescription: " + "Tide tables. " * 2000)
    result = run("check")
    cut, lost = result.stderr.splitlines()
    assert result.exit_code == 0 and re.search(r"tome\.yaml: .* room for 3000\. .* 48\d\d from description", cut)
    assert "lorebook.yaml: 1 lore entry can never come up, having no keys: number 1 (Lost.)" in lost
