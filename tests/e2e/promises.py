"""Asking the bot for work that it must see through, and holding it to whatever it acknowledged."""

import re
import sqlite3
from collections import Counter
from itertools import count

from tests.e2e.call import Call
from tests.e2e.payloads import Json, user
from tests.e2e.post import Post
from tests.e2e.stage import Stage

_SUBJECT = re.compile(r"(task|errand|case|quince)(\d+)")
_ROUTES = {"task": "COMPLEX_LOW", "case": "COMPLEX_HIGH"}


class Promises:
    """For one database. Each request has a member and a number of its own."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._discord, self._numbers = stage, stage.discord, count()
        self._discord.guilds[stage.guild]["channels"].clear()
        self._rooms = {name: self._discord.add_channel(stage.guild, name) for name in ("task", "case", "quince")}
        self._asked: dict[str, Json] = {}  # the messages, by subject
        self._deferred: dict[int, str] = {}  # whose each question is that was ever seen waiting
        self._waiting: list[int] = []
        self._remembered: list[str] = []
        self._deleted: list[str] = []
        # The answers to commands: by room, by the member who is to be answered, and by subject.
        self._mutes: dict[str, list[Post]] = {}
        self._verdicts: dict[str, list[list[Post]]] = {}
        self._opt_outs: dict[str, list[Post]] = {}
        stage.model.reply = _reply
        stage.model.answers |= {"action": "defer", "complexity": lambda call: _ROUTES.get(_subject(call)[1], "SIMPLE")}

    async def lay_ground(self) -> None:
        """Exchanges to erase and questions to answer, which so many kills would seldom let it store."""
        for about in ["quince"] * 8 + ["case"] * 4:
            await self._ask(about)
        await self._stage.until(lambda: self._stage.log.count("turn.answered") >= 12, "the first answers", 90)
        await self._stage.settle(0.5)

    async def remind(self) -> None:
        await self._ask("task")

    async def defer(self) -> None:
        """Or answer a question that waits."""
        if not self._waiting:
            return await self._ask("case")
        number, owner = self._waiting.pop(), self._stage.owner
        answers = await self._discord.slash(
            self._rooms["case"], owner, "deferred answer", number=number, guidance="Aye"
        )
        self._verdicts.setdefault(self._deferred[number], []).append(answers)  # a kill may make it ask again
        return None

    async def erase(self) -> None:
        """Or say something that can be erased later."""
        if not self._remembered:
            return await self._ask("quince")
        message = self._asked[subject := self._remembered.pop()]
        if len(self._deleted) < len(self._opt_outs):
            self._deleted.append(subject)
            return await self._discord.delete(message)
        room, member = self._rooms["quince"], message["author"]
        self._opt_outs[subject] = await self._discord.slash(room, member, "privacy", action="opt-out", sure=True)
        return None

    async def mute(self) -> None:
        room = self._discord.add_channel(self._stage.guild, "muted")
        self._discord.guilds[self._stage.guild]["channels"].pop()  # or each start would have more to read
        self._mutes[room] = await self._discord.slash(room, self._stage.owner, "mute")

    def look(self, database: sqlite3.Connection) -> None:
        """After a kill."""
        waiting = dict(database.execute("SELECT id, account FROM records WHERE kind = 'deferral'"))
        self._deferred |= waiting
        self._waiting = list(waiting)
        words = _stored_words(database)
        untouched = self._asked.keys() - {*self._opt_outs, *self._deleted}
        self._remembered = sorted(one for one in untouched if one.startswith("quince") and one in words)

    def verify(self, database: sqlite3.Connection) -> Counter[str]:
        """Once the bot has had time to finish."""
        self.look(database)
        posts = [post for post in self._discord.standing if post.channel in self._rooms.values() and post.speech]
        pings = Counter(account for post in posts for account in re.findall(r"<@(\d+)>", post.text))
        said, words = Counter(post.speech.splitlines()[-1] for post in posts), _stored_words(database)
        answers = {subject: said[f"Noted {subject}."] for subject in self._asked if not subject.startswith("case")}
        told = [self._asked[one]["author"]["id"] for one, times in answers.items() if times and one.startswith("task")]
        judged = [account for account, answers in self._verdicts.items() if any(answers)]
        assert [account for account in (*told, *judged) if not pings[account]] == [], "never delivered"
        assert [one for one, times in (pings + Counter(answers)).items() if times > 1] == [], "posted twice"

        deferrals = sum(post.channel == self._rooms["case"] and "<@" not in post.text for post in posts)
        assert len(self._deferred) >= deferrals, "a question never reached the moderators"

        out = {account for (account,) in database.execute("SELECT account FROM opt_outs")}
        gone = {subject for subject in self._opt_outs if self._asked[subject]["author"]["id"] in out}
        assert {subject for subject, answer in self._opt_outs.items() if answer} <= gone, "an opt-out was lost"
        assert words & {*gone, *self._deleted} == set(), "still stored"

        muted = {room for (room,) in database.execute("SELECT room FROM choices WHERE chosen LIKE '%muted_until%'")}
        mutes = {room for room, answer in self._mutes.items() if answer}
        assert mutes <= muted, "a mute was lost"
        return Counter({
            "reminders": len(told), "deferrals": deferrals, "moderators' answers": len(judged), "opt-outs": len(gone),
            "deletions": len(self._deleted), "mutes": len(mutes),
            "questions": len(answers), "questions answered": sum(answers.values()),
        })  # fmt: skip

    async def _ask(self, about: str) -> None:
        subject = f"{about}{next(self._numbers)}"
        self._asked[subject] = await self._discord.say(self._rooms[about], user("guest"), f"Mira, {subject} please")


def _subject(call: Call) -> re.Match[str]:
    return list(_SUBJECT.finditer(call.prompt))[-1]


def _reply(call: Call) -> str | tuple[str, Json]:
    subject, about, number = _subject(call).group(0, 1, 2)
    if call.body["messages"][-1]["role"] == "tool":
        return f"Noted task{number}."
    if about == "task" and "remind" in call.tools:
        return "remind", {"about": f"errand{number}", "in_minutes": 0.002}
    return f"Time for {subject}." if about in ("errand", "case") else f"Noted {subject}."


def _stored_words(database: sqlite3.Connection) -> set[str]:
    return {found[0] for (text,) in database.execute("SELECT text FROM records") for found in _SUBJECT.finditer(text)}
