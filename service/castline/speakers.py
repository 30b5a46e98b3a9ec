"""Finds the speakers' names in the text of one subtitle."""

import html
import re
from collections.abc import Iterator
from itertools import dropwhile

from castline.messages.name_forms import PARTICLES, SUFFIXES, folded, in_usual_case, word_set

MAX_NAME_LENGTH = 200
MAX_WORDS = 5


_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?\s([^<>]*)>", re.IGNORECASE)
_MARKUP = re.compile(r"<[^<>]*>|\{\\[^{}]*\}|[\u200e\u200f\u202a-\u202e\ufeff]")
_TURN = re.compile(r"\n|>>|(?<=[.?!])\s[-\u2013\u2014]")
_LEAD = " \t\xa0\u3000->\u2013\u2014"
_WIDE_MARKS = str.maketrans("\uff08\uff09\uff3b\uff3d\u3010\u3011\uff1a\uff0c\u3001", "()[][]:,,")
_ASIDE = re.compile(r"[\[(]([^\[\]()]*)[\])]")
_PREFIX = re.compile(r"([^:]{1,100}):(?![\d/])")
_WORD = re.compile(r"[^\s!?;\"\u201c\u201d\u266a\u3002]+")
_ROLES = word_set(
    """mr mrs ms miss dr doctor prof professor rev reverend sir dame sen senator rep representative congressman
    congresswoman gov governor pres president vice former prime minister secretary chancellor mayor judge justice
    gen general col lt capt captain sgt det detective officer chief police coach news anchor host co-host presenter
    reporter correspondent journalist interviewer interpreter translator moderator commentator narrator announcer
    speaker guest caller operator dispatcher witness spokesman spokeswoman spokesperson unidentified unknown young old
    male female man woman men women boy girl child children person member all both crowd audience group voice
    voices voice-over voiceover second third another other"""
)
"""Titles and roles. They may stand before a name, or in the place of one."""
_NO_NAME = re.compile(
    r"""(?<![\w-])(music|applause|laugh(s|ing|ter)?|chuckl(es|ing)|sigh(s|ing)|gasp(s|ing)|groan(s|ing)|grunt(s|ing)|scoffs
        |scream(s|ing)|shout(s|ing)|whisper(s|ing)|sob(s|bing)|crying|cheer(s|ing)|cough(s|ing)|singing|speaking
        |ring(s|ing)|knock(s|ing)|beep(s|ing)|door|phone|throat|silence|inaudible|indistinct|crosstalk
        |note|warning|question|answer|breaking|unidentified|tonight|today|tomorrow|evening|morning
        |the|and|of|in|at|is|are|was|this|that|here|there|it|we|you|they|what|said|says|up|next)(?![\w-])
    | ^(拍手|笑い?声?|音楽|歓声|記者|男性?|女性?|一同|司会者?
        |ナレーター|ナレーション|アナウンサー|记者|主持人|旁白|掌声|音乐)\d*$""",
    re.IGNORECASE | re.VERBOSE,
)
"""Subtitles write sounds just as they write names, and in capitals a sentence looks like one too."""


def speakers_in(cue: str) -> list[str]:
    """The names in voice spans, or without any, those that open a line as `NAME:`, `[Name]` or `(Name)`."""
    if voices := _VOICE.findall(cue):
        names = [html.unescape(voice) for voice in voices]
    else:
        names = list(_labelled(html.unescape(_MARKUP.sub("", cue)).translate(_WIDE_MARKS)))
    return [" ".join(name.split()) for name in names if 0 < len(name.strip()) <= MAX_NAME_LENGTH]


def _labelled(text: str) -> Iterator[str]:
    has_speech = any(map(str.isalnum, _ASIDE.sub("", text)))
    for turn in (turn.lstrip(_LEAD) for turn in _TURN.split(text)):
        prefix, aside = _PREFIX.match(_ASIDE.sub("", turn)), _ASIDE.match(turn) if has_speech else None
        if name := (prefix and _name_in(prefix[1])) or (aside and _name_in(aside[1].rstrip(": "))):
            yield name


def _name_in(label: str) -> str | None:
    """`SEN. LEO MARSH, NEW MEXICO` gives `Leo Marsh`. A lone surname keeps its title, as in `DR. MARSH`."""
    name, *after_commas = label.split(",")
    words = name.split()
    if all(_is_role(word) or not word.strip("#0123456789") for word in words):
        return None
    untitled = list(dropwhile(_is_role, words))
    opens_a_sentence = after_commas and len(words) == 1 and name.isascii()  # As in "WELL, LISTEN:".
    if opens_a_sentence or not _is_name(untitled) or _NO_NAME.search(name):
        return None
    if len(untitled) == 1:
        return name
    return in_usual_case([*untitled, *(part.strip() for part in after_commas[:1] if folded(part.strip()) in SUFFIXES)])


def _is_role(word: str) -> bool:
    return word.lower().rstrip(".#0123456789") in _ROLES


def _is_name(words: list[str]) -> bool:
    return (
        0 < len(words) <= MAX_WORDS
        and (words[0][0].isalpha() or words[0][0] == "\ufffd")  # A name in another encoding is reported later.
        and all(_WORD.fullmatch(word) and (word in PARTICLES or not word.islower()) for word in words)
    )
