"""Who is asking and who is helping, by who has written to whom. What a line means is the judgement's to say."""

from collections.abc import Container, Sequence

from bot.api import Event
from bot.attention.wording import is_question, opening_names
from bot.clock import MINUTE
from bot.scenes.window import Scene

HELPING_SECONDS = 10 * MINUTE  # after a person's last line to an asker; in a thread it lasts
RUN_SECONDS, RUN_LINES = 3 * MINUTE, 4  # of a question that comes in several messages
FOLLOW_UP_SECONDS = 30 * MINUTE  # in a thread there is no limit


def why_stand_back(said: Event, scene: Scene, advice: Container[str]) -> str | None:
    """`advice` has the ids of the lines that were judged to be help. The window may hold later lines than `said`."""
    people = _by_people(scene)
    names, asker = {one.author.label.casefold() for one in people}, said.author
    if _addressees(said, scene, names):
        return "the message is for somebody else"
    opener = (scene.find(said.room.id) or scene.opener) if said.room.parent else None
    if opener and not opener.author.is_bot and not opener.author.persona:
        if opener.author.id != asker.id:
            return "this thread is another member's question"
        return "a person is helping in this thread" if any(one.author.id != asker.id for one in people) else None
    recent, previous = [one for one in people if said.at - one.at < HELPING_SECONDS], None
    for line in recent:
        to = _addressees(line, scene, names)
        if previous and not to and line.id in advice and _steps_in(line, previous):
            to = {previous.author.label.casefold()}
        if line.author.id != asker.id and asker.label.casefold() in to:
            return "a person is helping this member"
        previous = line
    return None


def seems_to_go_on_talking(said: Event, scene: Scene) -> bool:
    """Whether it is no question, and its author lately wrote to somebody. A guess, for when there is no judgement."""
    people = _by_people(scene)
    names = {one.author.label.casefold() for one in people}
    own = (one for one in people if one.author.id == said.author.id and said.at - one.at < HELPING_SECONDS)
    return not is_question(said.text) and any(_addressees(one, scene, names) for one in own)


def last_answer(said: Event, scene: Scene) -> tuple[Event, list[Event]] | None:
    """The cast's latest post to this member, if that was lately, with the lines of theirs that it answered."""
    for post in reversed(scene.before([said])):
        if not said.room.parent and said.at - post.at > FOLLOW_UP_SECONDS:
            break
        if post.author.persona and (asked := scene.find(post.reply_to)) and asked.author.id == said.author.id:
            ids = next((one.events for one in scene.posts if one.post == post.id), [asked.id])
            return post, [line for line in map(scene.find, ids) if line]
    return None


def whole_question(fragments: Sequence[Event], scene: Scene) -> list[Event]:
    """With the lines that their author led up to them with: those that were not answered, nor a question themselves."""
    lines, answered = list(fragments), {key for post in scene.posts for key in post.events}
    for one in reversed([one for one in scene.before(fragments) if one.author.is_same(lines[0].author)]):
        is_apart = one.id in answered or one.reply_to or one.pinged or is_question(one.text)
        if is_apart or lines[0].at - one.at > RUN_SECONDS or len(lines) >= RUN_LINES:
            break
        lines.insert(0, one)
    return lines


def _by_people(scene: Scene) -> list[Event]:
    return [one for one in scene.events if not one.author.persona and not one.author.is_bot]


def _addressees(line: Event, scene: Scene, names: set[str]) -> set[str]:
    """The case-folded names of the other people that it replies to, pings or opens with."""
    to = opening_names(line.text, names).union(name.casefold() for name in line.pinged)
    if line.reply_to:
        quoted = scene.find(line.reply_to) or line.quote
        if not quoted or not (quoted.author.persona or quoted.author.is_bot):
            to.add(quoted.author.label.casefold() if quoted else "somebody")
    return to - {line.author.label.casefold()}


def _steps_in(line: Event, previous: Event) -> bool:
    """A moderator's advice needs no reply or ping to be taken as meant for whoever wrote last."""
    is_staff = line.author.is_manager or line.author.is_moderator
    return is_staff and line.author.id != previous.author.id and not line.reply_to
