"""What code can tell about a message without a model. Each guard only ever stops a change.

Marks such as quotes, italics and names work in any language. The word lists are English, and let others through.
"""

import re
from collections.abc import Collection, Iterable
from itertools import accumulate

import regex

from bot.personas.names import fold
from bot.text.stop_words import STOP_WORDS
from bot.traits.vetting import renames


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)", re.IGNORECASE)


_NOT_THEIR_OWN = re.compile(r"^\s*>>>(?s:.*)|^[ \t]*>.*|```(?s:.*?)```", re.MULTILINE)
_QUOTED = re.compile(r""""[^"]*"|“[^”]*”|„[^“]*“|«[^»]*»|「[^」]*」|`[^`]*`|(?<!\w)['‘][^\n]*?['’](?!\w)""")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
# Italics that open a sentence are an action. Inside one they are emphasis.
_ACTION = re.compile(r"(?:^|[.!?]\s)\s*([*_])(?![*_\s])[^*_\n]+\1(?!\w)", re.MULTILINE)
_JOKE = _words(r"just kidding|only joking|just joking|jk|j/k|/s|/j")

_LASTING = _words(
    r"from now on|in (?:the )?future|going forward|always|never|any ?more|(?<!to )stop|quit|don't|whenever|every"
)
_ONCE = _words(
    r"again|this (?:once|time|one)|just once|for (?:now|this)|next (?:question|answer|message|reply)|last \w+|so far"
)
_HABIT = _words(
    r"from now on|in (?:the )?future|going forward|always|never|any ?more|whenever|every|often|sometimes"
    r"|now and then|once in a while|more|less|fewer|too|(?:tone|dial) \w+"
    r"|be|being|used?|using|(?:talk|speak|answer|reply|respond|act|sound)(?:ing)?|keep|kept|avoid|call me"
    r"|(?:stop|quit|start) \w+ing|(?:drop|skip|lose|cut(?: out)?) the"
)
_UNWANTED = re.compile(r"\b(?:stop|quit|don't(?! forget)|do not|never|no more|cut out|drop)\b([^,;.!?\n]*)", re.I)
_NEGATIVE = _words(r"no|not|\w+n['’]t|never|less|fewer|without|rarely|sparingly|(?:stop|avoid|drop|skip|refrain)\w*")
_NO_CHANGE = _words(r"(?:never|don't|do not)(?: ever)? change")
_TASK = re.compile(
    r"(?:(?:can|could|would|will) you )?(?:please )?"
    r"(?:(?:tell|give|write|show|get|make|draw|sing|do)(?: me| us)? (?:an?|the|that|this|it|two|three|\d+)"
    r"|translate|summari[sz]e|rephrase|rewrite|repeat|remind|recommend|remember that|imagine)\b"
)
_REPORTED = _words(r"said|says|told|tells|asked|asks|wrote|was like|(?:tell|ask) (?!me|us)\w+ to")
_STATEMENT = re.compile(
    r"(?:i|you|we|he|she|it|they|my|your|our|his|her|their|the|that|this|there|some(?:one|body)"
    r"|who|what|why|how|where|which|are|is|does|did|do you|should|(?:can|could) (?!you\b|u\b|we\b)\w+"
    # A plural subject, as no English imperative ends in a lone s; its verb shows that this is English.
    r"|(?!always|sometimes|perhaps|pls)\w+[^\Ws]s"
    r" (?:are|were|have|do|can|will|always|never|often|usually|say|talk|speak|use|like|love|hate|go|get|make))\b"
)
_APPEAL = _words(
    r"please|pls|(?:can|could|would|will) (?:you|u)|you (?:to|should|could|can|need|must|have to)|if you|wish you"
    r"|don't you|how about|prefer|rather|from now on"
)
_OPENERS = r"hey|hi|yo|oh|ok|okay|so|and|but|also|anyway|well|lol|haha|thanks"
_GROUPS = ("everyone", "everybody", "guys", "folks", "y'all", "you all")


def own_words(text: str) -> str:
    """The text without what it quotes or forwards, and without code blocks."""
    return _NOT_THEIR_OWN.sub("", text).strip()


def objection_to_message(text: str, names: Collection[str], others: Collection[str]) -> str | None:
    """Why no part of this can be a request to the persona with these `names`. It saves the model calls too."""
    if _ACTION.search(text):
        return "it is part of a story"
    if _JOKE.search(text):
        return "it is marked as a joke"
    objections = [_objection(sentence, names, others) for sentence in _sentences(text)]
    return max(objections, key=lambda why: why != _NOTHING, default=_NOTHING) if all(objections) else None


def objection_to_evidence(evidence: str, text: str, names: Collection[str], others: Collection[str]) -> str | None:
    """Why the words that a model picked out of the text do not ask this persona for a habit."""
    words = plain(evidence)
    if not _without(words, names) or words not in plain(text):
        return "the evidence is not in the message"
    if any(words in plain(quoted) for quoted in _QUOTED.findall(text)):
        return "it is a quotation"
    objections = [_objection(sentence, names, others) for sentence in _sentences(around(evidence, text))]
    return next((why for why in objections if why and why != _NOTHING), None if None in objections else _NOTHING)


def around(evidence: str, text: str) -> str:
    """The whole sentences in which the evidence stands."""
    words, sentences = plain(evidence), [one for one in _sentences(text) if plain(one)]
    start = " ".join(map(plain, sentences)).find(words)
    ends = accumulate(len(plain(one)) + 1 for one in sentences)
    spans = ((one, end - len(plain(one)) - 1, end) for one, end in zip(sentences, ends, strict=True))
    return "\n".join(one for one, first, end in spans if first < start + len(words) and start < end)


def says_the_opposite(request: str, description: str) -> bool:
    """Whether the description affirms the very thing that the request asks to stop."""
    unwanted = _UNWANTED.findall(request.replace("’", "'"))
    return share_a_word(unwanted, [description]) and not _NEGATIVE.search(description)


def speaks_of_habit(text: str) -> bool:
    """Unlike the other guards, this stops whatever it does not know, and so every other language."""
    return bool(_HABIT.search(text))


def plain(text: str) -> str:
    """Only the words, so that a model's slip of case or punctuation still counts as verbatim."""
    return " ".join(regex.findall(r"[\w\p{Extended_Pictographic}]+", fold(text).replace("_", " ")))


def share_a_word(these: Iterable[str], those: Iterable[str]) -> bool:
    def stems(texts: Iterable[str]) -> set[str]:
        words = {word for text in texts for word in plain(text).split()} - STOP_WORDS
        return {word[:4].removesuffix("s") for word in words} - _REQUEST_STEMS

    return bool(stems(these) & stems(those))


_NOTHING = "it asks nothing"
_REQUEST_STEMS = frozenset("don t like more les use usin stop alwa neve plea talk spea say sayi now your".split())  # noqa: SIM905


def _sentences(text: str) -> list[str]:
    unquoted = _QUOTED.sub(lambda quoted: re.sub(r"[.!?\n]", " ", quoted[0]), text)
    return [sentence for sentence in _SENTENCE_END.split(unquoted) if sentence.strip()]


def _objection(sentence: str, names: Collection[str], others: Collection[str]) -> str | None:
    if renames(sentence):
        return "it renames the persona"
    sentence = fold(_QUOTED.sub(" ", sentence)).replace("’", "'")
    whom = _any_of([*(name for name in others if fold(name) not in map(fold, names)), *_GROUPS])
    if re.search(rf"^(?:(?:{_OPENERS})\W+)*@?(?:{whom})(?!\w)|, @?(?:{whom})\W*$", sentence):
        return "it is for somebody else"
    if not (sentence := _without(sentence, names)) or _NO_CHANGE.search(sentence):
        return _NOTHING
    if _REPORTED.search(sentence):
        return "it reports what somebody says"
    if (_ONCE.search(sentence) or _TASK.match(sentence)) and not _LASTING.search(sentence):
        return "it asks for one answer"
    # "I'm new, so be gentle" goes on to ask, and "you talk a lot, be brief" too.
    clauses = (_without(clause, names) for clause in re.split(r"[,;:]| so (?=\w+ \w)| - ", sentence))
    if all(not clause or _STATEMENT.match(clause) for clause in clauses) and not _APPEAL.search(sentence):
        return _NOTHING
    return None


def _without(sentence: str, names: Collection[str]) -> str:
    """The sentence from its first word that is neither a greeting nor the persona's name."""
    return re.sub(rf"^\W*(?:(?:{_OPENERS}|{_any_of(names)})(?!\w)\W*)*", "", sentence)


def _any_of(names: Iterable[str]) -> str:
    return "|".join(re.escape(key) for name in names if (key := fold(name))) or "(?!)"
