"""The reference pages in docs/ are written from the code. To rewrite them, run this with REWRITE_DOCS=1."""

import os

import pytest

from bot.files import shipped
from tests import reference


def assert_current(name, text):
    page = shipped("docs") / f"{name}.md"
    if os.environ.get("REWRITE_DOCS"):
        page.write_text(text, encoding="utf-8")
    is_current = page.read_text(encoding="utf-8") == text  # apart, or pytest would work out a long diff
    assert is_current, f"docs/{name}.md is out of date. Run: {reference.REWRITE}"


async def test_the_page_of_slash_commands_is_current(world):
    assert_current("commands", reference.slash_commands(world.hearth.controls.commands.values()))


@pytest.mark.parametrize("name", ["command-line", "settings", "fields", "api"])
def test_each_other_page_is_current(name):
    assert_current(name, getattr(reference, name.replace("-", "_"))())


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("# LOG_TEXT=false", "", "has LOG_TEXT"),
        ("# LOG_TEXT=false", "# LOG_TEXT=false\n# LOG_COLOUR=", "has LOG_COLOUR"),
        ("# LOG_TEXT=false", "\n# LOG_TEXT=false", "does not explain LOG_TEXT"),
    ],
)
def test_a_setting_cannot_go_unexplained_or_be_made_up(old, new, complaint):
    with pytest.raises(ValueError, match=complaint):
        reference.settings(shipped(".env.example").read_text(encoding="utf-8").replace(old, new))
