"""Finds the speakers' names in the text of one subtitle."""

import html
import re
from collections.abc import Iterator

MAX_NAME_LENGTH = 200
MAX_WORDS = 5

_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?\s([^<>]*)>", re.IGNORECASE)
_MARKUP = re.compile(r"<[^<>]*>|\{\\[^{}]*\}|[\u200e\u200f\u202a-\u202e\ufeff]")
_TURN = re.compile(r"\n|>>|(?<=[.?!])\s[-\u2013\u2014]")
_LEAD = " \t\xa0->\u2013\u2014"
_ASIDE = re.compile(r"[\[(]([^\[\]()]*)[\])]")
_PREFIX = re.compile(r"([^:\uff1a]{1,100})[:\uff1a](?![\d/])")
_WORD = re.compile(r"[^\s,!?;\"\u201c\u201d\u266a]+")
_PARTICLES = frozenset(re.findall(r"\w+", "al bin da de del della der di dos du el la le ten ter van von y"))
_NOT_NAMES = re.compile(
    r"""(man|woman|boy|girl|all|both|crowd|audience|voice|narrator|announcer|speaker|note|warning)(\W*\d+)?
    | .*\b(music|applause|laugh(s|ing|ter)?|chuckl(es|ing)|sigh(s|ing)|gasp(s|ing)|groan(s|ing)|grunt(s|ing)|scoffs
        |scream(s|ing)|shout(s|ing)|whisper(s|ing)|sob(s|bing)|crying|cheer(s|ing)|cough(s|ing)|singing|speaking
        |ring(s|ing)|knock(s|ing)|beep(s|ing)|door|phone|throat|silence|inaudible|indistinct|crosstalk)\b.*""",
    re.IGNORECASE | re.VERBOSE,
)
"""Subtitles write sounds and unnamed speakers just as they write names."""


def speakers_in(cue: str) -> list[str]:
    """The names in voice spans, or without any, those that open a line as `NAME:`, `[Name]` or `(Name)`."""
    if voices := _VOICE.findall(cue):
        names = [html.unescape(voice) for voice in voices]
    else:
        names = [label for label in _labels(html.unescape(_MARKUP.sub("", cue))) if _is_name(label)]
    return [" ".join(name.split()) for name in names if 0 < len(name.strip()) <= MAX_NAME_LENGTH]


def _labels(text: str) -> Iterator[str]:
    has_speech = any(map(str.isalnum, _ASIDE.sub("", text)))
    for turn in (turn.lstrip(_LEAD) for turn in _TURN.split(text)):
        if (prefix := _PREFIX.match(_ASIDE.sub("", turn))) and _is_name(prefix[1]):
            yield prefix[1]
        elif has_speech and (aside := _ASIDE.match(turn)):
            yield aside[1].rstrip(": ")


def _is_name(label: str) -> bool:
    words = label.split()
    return (
        0 < len(words) <= MAX_WORDS
        and (words[0][0].isalpha() or words[0][0] == "\ufffd")  # A name in another encoding is reported later.
        and all(_WORD.fullmatch(word) and (word in _PARTICLES or not word.islower()) for word in words)
        and not _NOT_NAMES.fullmatch(" ".join(words))
    )
