"""What there is to see of whom a line answers. `weights.toml` says what each sign is worth."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import log1p, sqrt
from typing import NamedTuple

from bot.attention.exchange import Line
from bot.attention.wording import manner_of, misspells
from bot.clock import MINUTE
from bot.text.topics import topic_of

RIVALS = 12  # of the latest speakers are candidates, besides any whom the line names
NEVER = 99  # lines back

Signs = dict[str, float]


class Candidate(NamedTuple):
    kind: str  # "another", "own" or "nobody": each has its own weights
    line: Line | None  # a speaker's latest, which stands for all of theirs
    signs: Signs


def candidates(lines: Sequence[Line]) -> Iterator[Candidate]:
    """For the first of `lines`, which come newest first. It answers somebody else, its own author, or nobody."""
    view = _View(lines)
    line = view.of_the_line()
    yield Candidate("nobody", None, line)
    if own := view.turns.get(view.author):
        yield Candidate("own", view.past[own[0]], line | view.of_a_speaker(view.author) | view.of_going_on())
    for rank, speaker in enumerate(one for one in view.turns if one != view.author):
        if rank < RIVALS or speaker in view.now.to:
            signs = view.of_a_speaker(speaker) | view.of_the_pair(speaker, rank)
            yield Candidate("another", view.past[view.turns[speaker][0]], signs)


class _View:
    """The window as the latest line's author has it. A line's place is how many lines back it is."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.now, *self.past = lines
        self.author, text = self.now.speaker, self.now.event.text
        self.manner, self.topic = manner_of(text), topic_of(text)
        self.topics = [topic_of(line.event.text) for line in self.past]
        self.turns: dict[str, list[int]] = {}
        for place, line in enumerate(self.past):
            self.turns.setdefault(line.speaker, []).append(place)
        self.own = self.turns.get(self.author, [])
        self.last_own = self.own[0] if self.own else NEVER
        self.own_topic = frozenset[str]().union(*(self.topics[place] for place in self.own[:3]))
        self.uses = Counter(word for topic in self.topics for word in topic & self.topic)
        self.last_addressed = next((self.past[place].to for place in self.own if self.past[place].to), set())
        self.last_heard = next((place for place, line in enumerate(self.past) if self.author in line.to), NEVER)

    def of_the_line(self) -> Signs:
        return {
            "always": 1,
            **dict.fromkeys(self.manner, 1),
            "length": log1p(len(self.now.event.text) / 20),
            "names_somebody": bool(self.now.to),
            "newcomer": not self.own,
            "newcomer_asking": not self.own and "asks" in self.manner,
            "was_addressed": self.last_heard < NEVER,
            "was_just_addressed": self.last_heard < self.last_own,
            "silence_before": self._age(0) if self.past else 0,
            "speakers": log1p(len({line.speaker for line in self.past[:15]})),
            "new_words": 1 - len(self.uses) / len(self.topic) if self.topic else 0,
        }

    def of_a_speaker(self, speaker: str) -> Signs:
        places = self.turns[speaker]
        latest, line = places[0], self.past[places[0]]
        manner, topic = manner_of(line.event.text), self.topics[latest]
        earlier = frozenset[str]().union(*(self.topics[place] for place in places[1:5]))
        return {
            "lines_back": log1p(latest),
            "is_last": latest == 0,
            "age": self._age(latest),
            "age_beyond_last": self._age(latest) - self._age(0),
            "lines_spoken": log1p(len(places)),
            "spoke_once": len(places) == 1,
            "it_asked": "asks" in manner,
            "it_asked_anyone": "anyone" in manner,
            "it_thanked": "thanks" in manner,
            "it_greeted": "greets" in manner,
            "it_acknowledged": "acknowledges" in manner,
            "it_said_you": "you" in manner,
            "it_said_i": "i" in manner,
            "its_length": log1p(len(line.event.text) / 20),
            "it_addressed_somebody": bool(line.to),
            "shared_words": self._rarity(topic),
            "shared_earlier_words": self._rarity(earlier - topic),
            "echo": len(self.topic & topic) / sqrt(len(self.topic) * len(topic) or 1),
            "both_greet": "greets" in manner and "greets" in self.manner,
        }

    def of_going_on(self) -> Signs:
        since = self.past[: self.last_own]
        return {
            "same_addressee": bool(self.now.to & self.past[self.last_own].to),
            "unaddressed_lines_since": log1p(sum(not line.to for line in since)),
            "run": len(self.own) > 1 and self.own[1] == self.last_own + 1,
        }

    def of_the_pair(self, speaker: str, rank: int) -> Signs:
        past, author, own, places, manner = self.past, self.author, self.own, self.turns[speaker], self.manner
        latest, line = places[0], past[places[0]]
        to_author = [place for place in places if author in past[place].to]
        to_it = [place for place in own if speaker in past[place].to]
        is_new, is_open = latest < self.last_own, not line.to or author in line.to
        its_manner, is_named = manner_of(line.event.text), speaker in self.now.to
        is_their_turn = is_new and is_open
        its_topic = frozenset[str]().union(*(self.topics[place] for place in places[:3]))
        follows, leads = self._follows(own, places, speaker), self._follows(places, own, author)
        were_talking = bool(to_author or to_it)
        return {
            "named": is_named,
            "named_first": is_named and self.now.event.text.casefold().startswith(speaker),
            "misspelt": not self.now.to and misspells(self.now.event.text, speaker),
            "speakers_back": log1p(rank),
            "addressed_author": bool(to_author),
            "addressed_author_last": author in line.to,
            "addressed_author_since": bool(to_author) and to_author[0] < self.last_own,
            "last_to_address_author": bool(to_author) and to_author[0] == self.last_heard,
            "author_addressed_it": bool(to_it),
            "author_addressed_it_last": speaker in self.last_addressed,
            "exchanges": log1p(len(to_author) + len(to_it)),
            "lines_since_exchange": log1p(min(to_author[:1] + to_it[:1])) if were_talking else 0,
            "busy_with_another": self._is_busy(places, speaker),
            "spoke_since_author": is_new,
            "their_turn": is_their_turn,
            "their_turn_again": is_their_turn and were_talking,
            "lines_since_author": log1p(sum(place < self.last_own and not past[place].to for place in places)),
            "author_spoke_since": log1p(sum(place < latest for place in own)),
            "came_right_after_author": is_open and any(0 < self.last_own - place <= 2 for place in places),
            "author_followed_it": follows,
            "it_followed_author": leads,
            "taking_turns": sqrt(follows * leads),
            "alone": all(one.speaker in (author, speaker) for one in past[:4]),
            "same_subject": log1p(len(self.own_topic & its_topic)),
            "opened_with_a_question": not past[places[-1]].to and "asks" in manner_of(past[places[-1]].event.text),
            "open_question": is_their_turn and "asks" in its_manner,
            "yes_or_no_to_question": is_their_turn and "asks" in its_manner and "yes_or_no" in manner,
            "question_to_question": "asks" in its_manner and "asks" in manner,
            "you_to_i": is_open and "i" in its_manner and "you" in manner,
            "i_to_you": is_their_turn and "you" in its_manner and "i" in manner,
            "thanks_to_helper": "thanks" in manner and bool(to_author),
            "welcome_to_thanks": is_open and "thanks" in its_manner and "welcome" in manner,
            "reaction_lines_back": log1p(latest) if len(self.now.event.text) < 15 and not self.now.to else 0,
            "stranger_lines_back": 0 if were_talking or is_named else log1p(latest),
            "stranger_to_newcomer": not were_talking and len(places) <= 2 and not line.to,
        }

    def _age(self, place: int) -> float:
        return log1p(max(0, self.now.event.at - self.past[place].event.at) / MINUTE)

    def _rarity(self, topic: frozenset[str]) -> float:
        """Of the words that the line shares with it, each worth less the more lines use it."""
        return log1p(sum(1 / self.uses[word] for word in self.topic & topic))

    def _follows(self, later: Sequence[int], earlier: Sequence[int], whom: str) -> float:
        """How often and how lately one spoke just after the other, which shows a conversation where no name does."""
        before = set(earlier)
        return log1p(
            sum(
                0.95**place * next((1 / gap for gap in (1, 2, 3) if place + gap in before), 0)
                for place in later[:6]
                if not self.past[place].to - {whom}
            )
        )

    def _is_busy(self, places: Sequence[int], speaker: str) -> bool:
        """Whether a third person has addressed it since the author last spoke."""
        recent = self.past[: min(self.last_own, places[0] + 4)]
        return any(speaker in line.to for line in recent)
