"""Text as search terms."""

import re
import unicodedata
from functools import lru_cache

from snowballstemmer.english_stemmer import EnglishStemmer  # type: ignore[import-untyped]

from bot.text.stop_words import STOP_WORDS

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Lao, kana, Han and Hangul
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+)")  # with Indic vowel signs
_PIECE = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_UNSAID = re.compile(r"[\u0300-\u036f]|\b\w+n['’]t\b|['’](?:s|m|d|re|ve|ll)\b")  # accents and contractions

_FILLERS = """
    after again also am anything as because before being both by did doing done during each ever got having he here
    hers if is kind mine more most much myself now off once only other over really something such their these thing
    things those type up us we while whom whose yours
    hi hello hey bye thanks thank please ok okay yes yeah oh wow lol haha good
    remember recall say said tell told talk talked talking mention mentioned discuss discussed happen happened
"""
_STOP_WORDS = STOP_WORDS.union(_FILLERS.split())
# A question says "did you buy" where its answer said "bought", which no stemmer bridges.
_IRREGULAR = """
    ate:eat became:become began:begin bought:buy broke:break broken:break brought:bring built:build came:come
    caught:catch children:child chose:choose chosen:choose drank:drink drawn:draw drew:draw drove:drive eaten:eat
    fell:fall felt:feel flew:fly fought:fight found:find gave:give given:give gone:go grew:grow heard:hear held:hold
    kept:keep knew:know lost:lose made:make met:meet paid:pay ran:run rode:ride sang:sing saw:see seen:see sent:send
    slept:sleep sold:sell spent:spend spoke:speak stole:steal swam:swim taken:take taught:teach thought:think
    threw:throw took:take went:go won:win wore:wear written:write wrote:write
"""
_PLAIN_FORMS = dict(pair.split(":") for pair in _IRREGULAR.split())


def _words(text: str) -> list[str]:
    """Without case or accents. A script that has no spaces gives each character and each pair."""
    plain = unicodedata.normalize("NFC", _UNSAID.sub("", unicodedata.normalize("NFKD", text).casefold()))
    found = []
    for run, word in _WORD.findall(plain):
        found += [word] if word else [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
    return found


def pieces(text: str) -> list[str]:
    """What a name is made of: whole words, or the characters of a script that has no spaces."""
    return _PIECE.findall(text.casefold())


def terms(text: str) -> list[str]:
    return [_stem(word) for word in _words(text) if word not in _STOP_WORDS]


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return str(EnglishStemmer().stemWord(_PLAIN_FORMS.get(word, word)))  # a stemmer cannot be shared by threads
