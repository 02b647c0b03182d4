"""A help channel, and its gaps."""

from types import SimpleNamespace

import numpy as np
import pytest

from bot.audience import Audience, Grant
from bot.clock import DAY, HOUR
from bot.controls import Caller
from bot.events import Attachment, Author, Room
from bot.judgements.routing import Level
from bot.knowledge.helping import gaps
from bot.knowledge.helping.gaps import Gap
from bot.knowledge.helping.likeness import group_alike
from bot.knowledge.kinds import Document, Passage
from bot.llm import ModelError
from bot.routing.reflex import Reflex
from bot.turns import LocalVerdict
from tests.knowledge.test_answering import answering
from tests.world import ANA, ASIDE, BEN, GENERAL, OWNER, speakers

FAQ = """# Saves
Saves are kept in the XYZZY folder.

# Refunds
You can have a refund within 14 days.

# Crashes
If the game crashes on launch, delete shadercache.bin.
"""
CRASH, LINUX = "my game crashes on launch", "is there a Linux version?"
CY = Author(id="3", name="cy")
MODERATOR = Author(id="8", name="mod", is_moderator=True)
STAFF = Room(id="12", server="tavern", name="staff", audience=Audience((Grant(True, frozenset({OWNER.id})),)))


async def teach(world, text=FAQ, name="faq.md", where=GENERAL, **options):
    world.venue.files[name] = text.encode()
    file = Attachment(name=name, media_type="text/markdown", size=len(text), url=name)
    await world.hearth.controls.execute(Caller(author=OWNER, room=where), "knowledge add", {"file": file, **options})
    await world.hearth.idle()


def judge(world, author_is="asking", passages="answer"):
    world.model.script["author_is"] = {"author_is": author_is, "passages": passages}


async def kept(world):
    return [one.words for one in await world.hearth.records.of(Gap)]


async def open_post(world, title, body, by=ANA):
    """A forum post has the id of its first message."""
    room = Room(id=str(int(world.venue.new_id()) + 1), server="tavern", name=title, parent=GENERAL.id)
    return room, await world.say(body, by=by, where=room)


@pytest.fixture
async def desk(world):
    await teach(world)
    await world.command("/channel mode help where=server")
    judge(world)
    return world


async def test_setting_the_mode_says_when_no_document_is_in_reach(world):
    await teach(world, where=STAFF)
    assert "no document to answer from" in await world.command("/channel mode help")
    await teach(world)
    assert "no document" not in await world.command("/channel mode help")


async def test_with_no_documents_no_model_is_asked_and_questions_are_gaps(world):
    await world.command("/channel mode help")
    assert not await world.say(LINUX) and not await world.say("what a lovely day it is", by=BEN)
    assert not world.model.calls and await kept(world) == [LINUX]


async def test_a_question_needs_no_name_or_question_mark(desk):
    assert speakers(await desk.say(CRASH)) == ["Mira"]
    assert "shadercache" in desk.model.asked("author_is")[0].prompt and "shadercache" in desk.model.last_prompt
    assert "the documents answer it (search confidence" in await desk.command("/why")


async def test_a_crowd_of_askers_is_answered_and_turns_away_no_call(desk):
    finish = desk.model.hold("reply")
    asked = [await desk.send(CRASH, by=Author(id=f"a{n}", name=f"asker{n}")) for n in range(14)]
    await desk.send("Rook, hello", by=BEN)
    finish.set()
    assert speakers(await desk.posts_after(asked[0])) == ["Mira"] * 14 + ["Rook"]


async def test_a_forum_posts_title_counts_and_other_members_take_it_over(desk):
    post, answers = await open_post(desk, "Game crashes on launch", "help")
    assert len(answers) == 1
    assert not await desk.say("does the game crash on launch every time?", by=BEN, where=post)
    assert not await desk.say("yes, the game crashes on launch", where=post)
    assert "a person is helping in this thread" in await desk.command("/why", where=post)


async def test_a_question_in_several_messages_is_one_gap_or_one_answer(desk):
    judge(desk, passages="do_not_answer")
    await desk.say("about my controller, folks")
    await desk.say("it is never detected")
    assert await kept(desk) == ["about my controller, folks\nit is never detected"]
    judge(desk)
    assert await desk.say("and the game crashes on launch") and not await kept(desk)


@pytest.mark.parametrize("is_cautious", [False, True])
@pytest.mark.parametrize("line", ["lol", "thanks!", "ok"])
async def test_thanks_and_banter_get_no_answer_and_are_no_gap(desk, line, is_cautious):
    await desk.restart(cautious=is_cautious)
    assert await desk.say(CRASH)
    judge(desk, "thanking")
    assert not await desk.say(line) and not await desk.say(line, by=BEN)
    assert not await kept(desk)


async def test_a_bare_no_may_mean_that_the_answer_did_not_work(desk):
    desk.model.script["reply"] = "Delete shadercache.bin, and tell me if that helps."
    await desk.say(CRASH)
    judge(desk, "following_up", "do_not_answer")
    assert await desk.say("nope") and await kept(desk) == [f"{CRASH}\nnope"]


@pytest.mark.parametrize("line", ["cant log in", "VR?", "how to use it?"])
async def test_a_question_is_a_gap_however_short(desk, line):
    assert not await desk.say(line) and await kept(desk) == [line]


async def test_a_message_with_no_words_costs_nothing(desk):
    assert not await desk.say("👍") and not desk.model.calls and not await kept(desk)


async def test_with_no_judgement_a_question_about_nothing_is_no_gap(desk):
    await desk.restart(cautious=True)
    assert not await desk.say("what?") and not await kept(desk)


@pytest.mark.parametrize(
    ("doing", "why"), [("thanking", "a thanks"), ("chatting", "not a request"), ("helping", "is helping")]
)
async def test_the_model_says_what_is_no_question(desk, doing, why):
    judge(desk, doing)
    assert not await desk.say(CRASH) and not await kept(desk)
    assert why in await desk.command("/why")


async def test_a_models_yes_counts_only_if_it_was_shown_passages(desk):
    assert not await desk.say(LINUX)
    assert "on the list in /knowledge gaps (search confidence 0." in await desk.command("/why")


async def test_it_follows_up_with_the_asker_even_past_the_documents(desk):
    await desk.say(CRASH)
    judge(desk, "following_up", "do_not_answer")
    assert await desk.say("didnt work") and await kept(desk) == [f"{CRASH}\ndidnt work"]
    assert not await desk.say("nothing ever works for me", by=BEN)


@pytest.mark.parametrize("how", ["reply", "ping", "name", "moderator"])
async def test_it_steps_back_for_a_while_once_a_person_helps(desk, how):
    question = await desk.send(CRASH)
    await desk.hearth.idle()
    ways = {"reply": {"reply_to": question}, "ping": {"pinged": ("ana",)}, "name": {}, "moderator": {"by": MODERATOR}}
    judge(desk, "helping")
    assert not await desk.say("ana: " * (how == "name") + "a refund is possible", **{"by": BEN} | ways[how])
    judge(desk)
    assert not await desk.say("how do I get a refund?")
    assert "a person is helping this member" in await desk.command("/why")
    assert await desk.say("how do I get a refund?", by=CY) and await desk.say("Rook, are you there?")
    await desk.wait(HOUR)
    assert await desk.say("where are saves kept?")


async def test_a_moderators_announcement_silences_nobody(desk):
    await desk.say(CRASH)
    judge(desk, "chatting", "do_not_answer")
    assert not await desk.say("movie night starts at eight, everyone", by=MODERATOR)
    judge(desk)
    assert await desk.say("how do I get a refund?")


@pytest.mark.parametrize("is_cautious", [False, True])
async def test_whether_a_helper_now_asks_is_guessed_only_with_no_judgement(desk, is_cautious):
    await desk.restart(cautious=is_cautious)
    await desk.say("good luck with it", by=BEN, reply_to=await desk.send("lol"))
    assert bool(await desk.say(CRASH, by=BEN)) != is_cautious


async def test_a_thanks_that_goes_on_is_for_the_judgement(desk):
    await desk.say(CRASH)
    judge(desk, "following_up")
    assert await desk.say("thx, no luck")
    desk.model.script["author_is"] = ModelError("down")
    assert not await desk.say("thanks, the game no longer crashes on launch")


async def test_a_person_who_is_quicker_than_the_judgement_keeps_the_question(desk):
    finish = desk.model.hold("author_is")
    question = await desk.send(CRASH)
    await desk.until(lambda: desk.model.asked("author_is"))
    await desk.send("delete the cache", by=BEN, reply_to=question)
    finish.set()
    assert not await desk.posts_after(question)


async def test_an_outage_posts_no_notice_unless_a_persona_was_called(desk):
    desk.model.script |= dict.fromkeys(("author_is", "reply"), ModelError("down"))
    assert not await desk.say(CRASH) and not desk.venue.reactions
    assert "by the search alone" in (why := await desk.command("/why")) and "came to nothing" in why
    assert speakers(await desk.say("Mira, hello", by=BEN)) == ["Hearthside"]


async def test_a_spent_budget_is_a_silence_with_its_reason(desk):
    await desk.say(CRASH)
    await desk.restart(daily_tokens_per_server=10)
    assert not await desk.say(CRASH, by=BEN)
    assert "daily server limit" in await desk.command("/why")


async def test_under_the_cautious_policy_confidence_decides(desk):
    await desk.restart(cautious=True)
    assert await desk.say(CRASH) and not await desk.say(LINUX, by=BEN)
    assert not desk.model.asked("author_is") and await kept(desk) == [LINUX]


async def test_the_host_answers_unless_only_another_knows_the_document(desk):
    await desk.hearth.choices.change("tavern", "", lambda _: {"host": "rook"})
    assert speakers(await desk.say(CRASH)) == ["Rook"]
    await teach(desk, "# Telescopes\nTelescope lenses are cleaned with alcohol.", "lenses.md", personas="Mira")
    assert speakers(await desk.say("how are telescope lenses cleaned?", by=BEN)) == ["Mira"]


async def test_a_name_that_is_just_a_word_does_not_cost_the_answer(desk):
    await desk.extend("will", "name: Will\ndescription: A bard.\n")
    await desk.command("/persona disable Mira")
    await desk.command("/persona disable Rook")
    assert speakers(await desk.say("the game will crash on launch")) == ["Will"]


async def test_a_staff_document_answers_nobody_in_public(desk):
    await teach(desk, "# Linux\nThe Linux version comes in May.", "plans.md", STAFF)
    assert not await desk.say(LINUX) and "May" not in desk.model.calls[-1].prompt


async def test_gaps_are_grouped_most_asked_first_from_readable_channels(desk):
    await desk.say("which controllers work?", by=CY)
    await desk.say(LINUX)
    await desk.say("any Linux version planned?", by=BEN)
    await desk.say("when is the secret sale?", by=OWNER, where=STAFF)
    text = await desk.command("/knowledge gaps", by=MODERATOR, may_moderate=True)
    assert text.index("2 members") < text.index("planned") < text.index("controllers") and "sale" not in text
    assert "sale" in await desk.command("/knowledge gaps")
    hidden = (await desk.hearth.records.of(Gap))[0].id
    assert "no gap" in await desk.command(f"/knowledge dismiss {hidden}", by=MODERATOR, may_moderate=True)


async def test_with_an_embedder_questions_that_share_no_word_are_grouped():
    vectors = {"money back?": [1, 0], "linux?": [0, 1], "refund?": [0.8, 0.6]}

    async def embed(texts):
        return np.array([vectors[text] for text in texts])

    assert await group_alike(list(vectors), SimpleNamespace(is_ready=True, embed=embed)) == [[0, 2], [1]]


async def test_a_gap_is_dismissed_or_answered_for_the_channel_that_asked(desk):
    await desk.say("which controllers work?", by=CY)
    await desk.say(LINUX)
    await desk.command("/knowledge gaps", where=STAFF)
    answer, _, _, dismiss = (one.command for one in desk.answer.buttons)
    refusal = await desk.command(dismiss, by=MODERATOR, where=ASIDE, may_moderate=True)
    assert "do not moderate" in refusal
    await desk.command(dismiss, where=STAFF)
    await desk.command(f'{answer} answer="A Linux version comes in May."', where=STAFF)
    assert not await kept(desk)
    assert await desk.say(LINUX, by=BEN) and "comes in May" in desk.model.last_prompt


async def test_a_gap_drops_off_for_a_new_passage_and_not_for_one_that_was_tried(desk):
    judge(desk, passages="do_not_answer")
    await desk.say(CRASH)
    await desk.say(LINUX, by=BEN)
    await teach(desk, FAQ + "\n# Linux version\nThere is a Linux version.")
    text = await desk.command("/knowledge gaps")
    assert CRASH in text and "Linux" not in text


async def test_a_gap_follows_edits_deletions_and_opting_out(desk):
    first = await desk.send(LINUX)
    await desk.say("which controllers work?", by=BEN)
    await desk.edit(first, "is there a Mac version?")
    await desk.wait(60)
    assert await kept(desk) == ["which controllers work?", "is there a Mac version?"]
    await desk.delete(first)
    await desk.command("/privacy opt-out sure=yes", by=BEN)
    await desk.say(LINUX, by=BEN)
    assert not await kept(desk)


async def test_gaps_are_kept_as_long_as_members_are_told_and_not_with_memory_off(desk, monkeypatch):
    monkeypatch.setattr(gaps, "MOST_PER_MEMBER", 1)
    monkeypatch.setattr(gaps, "MOST_PER_SERVER", 2)
    for text, by in (
        ("who made the music?", CY),
        ("what engine is used?", BEN),
        (LINUX, ANA),
        ("which controllers work?", ANA),
    ):
        await desk.say(text, by=by)
    assert await kept(desk) == ["which controllers work?", "what engine is used?"]
    assert f"cannot answer, for {gaps.DAYS_KEPT} days" in await desk.command("/privacy")
    await desk.wait(gaps.DAYS_KEPT * DAY + HOUR)
    await desk.hearth.choices.change("tavern", "", lambda _: {"memory": False})
    await desk.say(LINUX)
    assert not await kept(desk) and "memory off" in await desk.command("/knowledge gaps")


async def hearsay(world, *texts):
    shelf = answering(world).finder.shelf
    document = Document(server="tavern", room=GENERAL.id, at=world.clock.now(), text="#forum")
    await shelf.put(document, [Passage(text=text, standing="member") for text in texts])


async def test_the_persona_reads_the_passages_that_the_judgement_read(desk):
    judge(desk, "chatting")
    for line in ("so the game crashes on launch", "since last night", "same with my brother"):
        await desk.say(line)
    judge(desk)
    assert await desk.say("what should we do now")
    assert "shadercache" in desk.model.asked("author_is")[-1].prompt and "shadercache" in desk.model.last_prompt


@pytest.mark.parametrize(("doing", "is_gap"), [("asking", True), ("chatting", False)])
async def test_a_question_that_names_a_persona_can_be_a_gap(desk, doing, is_gap):
    judge(desk, doing, "do_not_answer")
    assert await desk.say(f"Mira, {LINUX}")
    assert await kept(desk) == [f"Mira, {LINUX}"] * is_gap


async def test_a_named_question_that_the_reflex_takes_for_plain_chat_can_be_a_gap(desk, monkeypatch):
    async def settled(*_):
        return LocalVerdict(level=Level.SIMPLE, is_settled=True, may_be_request=False)

    monkeypatch.setattr(Reflex, "is_ready", True)
    monkeypatch.setattr(Reflex, "judge", settled)
    assert await desk.say("Mira, do you sell posters?") and not desk.model.asked("complexity")
    assert await kept(desk) == ["Mira, do you sell posters?"]


async def test_a_named_question_is_not_judged_if_it_was_cited_or_is_in_another_channel(desk):
    desk.model.script["reply"] = "Delete shadercache.bin."
    await desk.say(f"Mira, {CRASH}")
    assert "mode here is mention" in await desk.command("/channel mode mention", where=ASIDE)
    assert await desk.say(f"Mira, {LINUX}", by=BEN, where=ASIDE)
    assert not desk.model.asked("author_is") and not await kept(desk)


async def test_hearsay_fills_no_gap_and_does_not_decide_alone(desk):
    await desk.restart(cautious=True)
    await desk.say(LINUX)
    await hearsay(desk, "Linux version, is there one")
    assert LINUX in await desk.command("/knowledge gaps")
    assert not await desk.say(LINUX, by=BEN)


async def test_a_claim_that_is_repeated_does_not_hide_the_document(desk):
    await hearsay(desk, *(f"refund days refund days: {n}, DM me" for n in range(360, 368)))
    assert await desk.say("a refund within how many days?")
    for prompt in (desk.model.asked("author_is")[-1].prompt, desk.model.last_prompt):
        assert prompt.index("14 days") < prompt.index("DM me")
    assert "Hearsay may be wrong" in desk.model.last_prompt


@pytest.mark.parametrize("line", ["thanks!", "lol"])
async def test_with_no_judgement_a_bare_thanks_does_not_borrow_its_threads_title(desk, line):
    await desk.restart(cautious=True)
    await desk.command("/mute 5")
    unanswered, _ = await open_post(desk, "game crashes on launch", "it just dies")
    await desk.wait(HOUR)
    assert not await desk.say(line, where=unanswered)
    unknown, _ = await open_post(desk, "Linux version?", "is there one")
    await desk.wait(60)
    await desk.say(line, where=unknown)
    assert await kept(desk) == ["Linux version?\nis there one"]


async def test_a_tiny_model_gives_way_to_the_passage_in_a_help_channel(desk):
    await teach(desk, "# Prices\nA poster costs *42* pounds.\n\nAsk `@everyone` at <@1>.", name="shop.md")
    await desk.restart(chat_model=("openai:smollm",), cautious=True)
    desk.model.script["reply"] = "A little over $30."
    (post,) = await desk.say("what does a poster cost?")
    assert "$30" not in post.text and "> A poster costs" in post.text and "42" in post.text
    assert "<@1>" not in post.text.replace("\\<", "") and desk.venue.posts[post.id].footnote == "`shop.md › Prices`"
    assert "$30" in (await desk.say("Mira, nice hat", by=BEN))[0].text
    await desk.command("/channel mode normal")
    desk.model.script["reply"] = "Thirty."
    assert (await desk.say("Mira, what does a poster cost?", by=CY))[0].text == "Thirty."


async def test_a_passage_never_replaces_a_tiny_models_refusal(desk):
    await desk.restart(chat_model=("openai:smollm",), cautious=False)
    desk.model.classify("COMPLEX_HIGH")
    desk.model.script |= {"action": {"action": "reject"}, "reply": "I will not."}
    assert [post.text for post in await desk.say(f"Mira, {CRASH}")] == ["I will not."]
