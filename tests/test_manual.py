"""What the manual points to is there: pages, headings, slash commands and shell commands."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from typer.main import get_command

from bot.cli import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FOLDERS = ("bot", "cogs", "data", "deploy", "examples", "personas", ".github")
# The terminal's own, addresses that are served over HTTP, and what the manual's example extensions add.
NOT_COMMANDS = {"quit", "exit", "health", "metrics", "api", "roll"}


@cache
def tokens(page):
    blocks = MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


@cache
def anchors(page):
    """As GitHub makes them of headings."""
    found = Counter()
    for opening, heading in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            text = "".join(one.content for one in heading.children if one.type in ("text", "code_inline"))
            found[re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")] += 1
    return {f"{name}-{n}" if n else name for name, count in found.items() for n in range(count)}


def leads_somewhere(target, folder, page=None):
    name, _, anchor = unquote(target).partition("#")
    path = (folder / name).resolve() if name else page
    return path.exists() and (not anchor or path.suffix != ".md" or anchor in anchors(path))


def code_in(page):
    """Each code span, and each line of a block of code."""
    for token in tokens(page):
        if token.type in ("code_inline", "fence", "code_block"):
            yield from token.content.splitlines()


def is_command(words, paths):
    """A whole command, which values may follow, or the name of a group by itself."""
    return any(words[: len(path)] == path or words == path[: len(words)] for path in paths)


def assert_none(found, wrong):
    assert found
    assert not wrong, "\n".join(sorted({f"{path.relative_to(ROOT)}: {text}" for path, text in wrong}))


def test_every_relative_link_and_picture_leads_somewhere():
    targets = ((page, one.attrGet("href") or one.attrGet("src")) for page in PAGES for one in tokens(page))
    found = [(page, target) for page, target in targets if target and not re.match(r"[a-z]+:", target)]
    assert_none(found, [(page, target) for page, target in found if not leads_somewhere(target, page.parent, page)])


def test_every_page_that_code_or_an_example_names_exists():
    inside = (path for folder in FOLDERS for path in (ROOT / folder).rglob("*"))
    files = [*ROOT.iterdir(), *PAGES, *(path for path in inside if ".venv" not in path.relative_to(ROOT).parts)]
    texts = (".py", ".toml", ".yaml", ".yml", ".json", ".html", ".js", ".md", ".example", ".service", ".sh", "")
    found = [
        (path, target)
        for path in files
        if path.is_file() and path.suffix in texts and path.name != ".env"
        for target in re.findall(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", path.read_text(encoding="utf-8", errors="replace"))
    ]
    assert_none(found, [(path, target) for path, target in found if not leads_somewhere(target, ROOT)])


async def test_every_slash_command_that_a_page_names_exists(world):
    paths = [path.split() for path in (*world.hearth.controls.commands, *NOT_COMMANDS)]
    named = ((page, re.match(r"/([a-z]+(?: [a-z]+)?)(?=\s|$)", code)) for page in PAGES for code in code_in(page))
    found = [(page, one[1]) for page, one in named if one]
    assert_none(found, [(page, f"/{words}") for page, words in found if not is_command(words.split(), paths)])


def test_every_shell_command_and_flag_that_a_page_names_exists():
    pattern = r"(?:^|\$ |\| |&& |uv run |\.venv/bin/)hearthside( [^#|&<>;]*)"
    found = [(page, line) for page in PAGES for code in code_in(page) for line in re.findall(pattern, code)]
    assert_none(found, [(page, f"hearthside{line}") for page, line in found if not is_understood(line.split())])


def is_understood(words):
    command = shell()
    while words and hasattr(command, "commands") and re.fullmatch(r"[a-z][a-z-]*", words[0]):
        if not (command := command.commands.get(words.pop(0))):
            return False
    flags = {"--help", *(flag for one in command.params for flag in (*one.opts, *one.secondary_opts))}
    return flags.issuperset(re.findall(r"(?<![\w-])--[a-z][a-z-]*", " ".join(words)))


@cache
def shell():
    return get_command(app)
