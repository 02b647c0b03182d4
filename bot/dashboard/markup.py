"""Markdown as Discord has it, with its mentions, emoji and times put into words."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from bot.dashboard.names import member_name, room_name
from bot.dashboard.visit import Visit

MOST_MARKS = 250  # each holds up the loop for up to 30 µs, and a page may have 50 messages that are nothing else

_STOPS = "\n!#$%&*+-:<=>@[\\]^_`{}~("  # where the parser has to look closer
_SPOILER = re.compile(r"\|\|([^|]+)\|\|")
_MARK = re.compile(
    r"""<(?:
        @!?(?P<member>\d{1,20}|playground:[^<>\n]{1,64})
      | @&(?P<role>\d{1,20})
      | \#(?P<room>\d{1,20}|playground-\w{1,32})
      | t:(?P<time>\d{1,11})(?::[tTdDfFsSR])?
      | a?(?P<emoji>:\w{1,32}:)\d{1,20}
      | (?P<command>/[\w\ -]{1,100}):\d{1,20}
    )>""",
    re.VERBOSE,
)


def markdown(text: str, visit: Visit | None = None) -> Markup:
    """Without a visit, nobody and no channel is named."""
    return Markup(_MARKDOWN.render(text, {"visit": visit}))


def short_markdown(text: str, visit: Visit | None) -> Markup:
    """For one of a page's many texts. One that is thick with marks is shown as it was typed."""
    if sum(map(text.count, _STOPS)) > MOST_MARKS:
        return Markup(f'<p class="text">{_as_text(text)}</p>')
    return markdown(text, visit)


def moment(seconds: float) -> Markup:
    """The browser rewrites it in the reader's own zone."""
    at = datetime.fromtimestamp(seconds, UTC)
    return Markup('<time datetime="{}">{}</time>').format(at.isoformat(), f"{at:%Y-%m-%d %H:%M} UTC")


def _read_mark(state: StateInline, silent: bool) -> bool:
    if not (mark := _MARK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent and mark["time"]:
        state.push("html_inline", "", 0).content = str(moment(int(mark["time"])))
    elif not silent:
        state.pending += _in_words(mark, state.env["visit"])
    state.pos = mark.end()
    return True


def _in_words(mark: re.Match[str], visit: Visit | None) -> str:
    if mark["member"]:
        return f"@{name}" if visit and (name := member_name(visit, mark["member"])) else "a member"
    if mark["room"]:
        return (room_name(visit, mark["room"]) if visit else None) or "a channel"
    return mark["emoji"] or mark["command"] or "a role"


def _show_text(_renderer: object, tokens: Sequence[Token], at: int, *_: object) -> str:
    return _as_text(tokens[at].content)


def _as_text(text: str) -> str:
    return _SPOILER.sub(r'<span class="spoiler" tabindex="0">\1</span>', escapeHtml(text))


_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("strikethrough").disable("image")
_MARKDOWN.inline.ruler.before("autolink", "mark", _read_mark)
_MARKDOWN.add_render_rule("text", _show_text)
