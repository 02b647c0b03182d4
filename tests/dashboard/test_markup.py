from dataclasses import replace

import pytest

from bot.dashboard.markup import markdown
from bot.events import Author
from tests.deliberation.test_deliberation import DESK
from tests.world import ANA


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<@1>, <@!2> and <@&3> in <#4>", "a member, a member and a role in a channel"),
        ("<@playground:guest 1>", "a member"),
        ("<t:86400:R>", '<time datetime="1970-01-02T00:00:00+00:00">1970-01-02 00:00 UTC</time>'),
        ("<a:wave:12> </trait list:34>", ":wave: /trait list"),
        ("`<@1>` \\<#4>", "<code>&lt;@1&gt;</code> &lt;#4&gt;"),
        ("||it was <@1>||", '<span class="spoiler" tabindex="0">it was a member</span>'),
        ("<#1 fan> <b>x</b>", "&lt;#1 fan&gt; &lt;b&gt;x&lt;/b&gt;"),
    ],
)
def test_discords_marks_are_put_into_words(text, shown):
    assert markdown(text) == f"<p>{shown}</p>\n"


async def test_a_page_names_members_and_only_the_channels_that_the_visitor_reads(web):
    web.world.venue.rooms["12"] = replace(DESK, id="12", name="plotting")
    await web.world.say("good evening", by=Author(id="7", name="<i>cy</i>"))
    await web.world.say("ask <@7> in <#11> or <#12>")
    shown = (await (await web.signed_in(ANA)).get("/rooms/10/live")).text
    assert "ask @&lt;i&gt;cy&lt;/i&gt; in #aside or a channel" in shown
