"""Judges the text that goes with a name: is it the role of the person shown, or is the name about someone else?"""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from castline.messages.name_forms import folded, word_set
from castline.vision.text.judge import NO_PART, names_a_job
from castline.vision.text.lexicon import look_up

# All the words here are folded: in small letters, and without accents or apostrophes.
VERBS = word_set(
    "accuses admits agrees announces apologises apologizes appoints arrives concedes condemns confirms criticises "
    "criticizes declares defends denies dies insists joins loses meets pleads quits refuses rejects resigns retires "
    "says seeks slams speaks sues tells testifies threatens unveils urges vows warns withdraws "
    "accused acquitted arrested charged cleared convicted dead died fired indicted jailed killed murdered ousted "
    "guilty remembered resigned sacked sentenced "
    "annonce condamne decede demissionne meurt gestorben gewinnt tritt verhaftet verliert verurteilt warnt "
    "anuncia condenado detenido dimite fallece muere annuncia arrestato dimette muore morre overleden zmarl"
)
VERBS_OR_NOUNS = word_set(
    "addresses attacks backs beats blames breaks calls claims defeats demands faces fights fires gets hits launches "
    "leaves makes marks plans promises returns reveals sacks sets signs stands steps takes visits wins"
)
AUXILIARIES = word_set("are could has have is must was were wont would")
NEWS = word_set(
    "allegations anniversary arrest backlash breaking charges controversy coverage crisis death debate election "
    "exclusive funeral hearing impeachment indictment inquest inquiry investigation killing latest lawsuit legacy "
    "manhunt murder obituary probe protests remembering resignation rip row scandal sentencing shooting speech summit "
    "talks trial tribute tributes verdict "
    "crise deces demission hommage proces scandale krise nachruf prozess rucktritt skandal dimision escandalo juicio "
    "muerte crisi dimissioni processo scandalo"
)
LIFE_STORY = word_set(
    "born fled grew lived lives lost moved owns runs studies survived teaches volunteers witnessed worked works "
    "habite lebt vit vive wohnt woont"
)
"""The verbs with which a caption introduces a member of the public."""
KIN = word_set(
    "aunt brother child daughter family father friend her his home house husband mother partner sister son uncle "
    "widow wife"
)
BODIES = word_set(
    "agency bank center centre charity club college company conservative conservatives council democrat democrats "
    "department federation greens group independent international labour labor liberal museum news office "
    "organisation organization police republican republicans school service trust union voice"
)
PEOPLE = word_set(
    "defender fan goalkeeper head patient pensioner protester refugee shopper striker tourist victim voter"
)
"""Roles that the table of words does not list as jobs."""
PLACES = word_set("city county hill house square street")
LINKS = word_set(
    "and at for from in of on to with a au aux d da das de degli dei del della der des di do du e em en et fur im na "
    "und van von voor w y designate elect emeritus general generale"
)
"""What may follow a job within a role."""
CREDITS = word_set(
    "archive audio camera copyright courtesy credit file footage image images phone photo photograph photos picture "
    "pictures source telephone video voice voiceover "
    "bild bilder bron cortesia fonte foto fotos fuente imagen imagenes imagens immagini kalla kamera kilde quelle "
    "stem stimme telefon telefone telefono telefoon voce voix voz zdjecia zrodlo"
)
CREW = word_set(
    "editing editor narration narrator photographer producer report reporting translation "
    "bericht beitrag montage reportage reportagem reportaje schnitt servizio verslag"
)
"""Before a colon or "by" these are credits. Under a name they are roles."""

_OFF_SCREEN = re.compile(
    r"\b(on|by|via|over|au|par|am|per|por|al|ao|pelo|aan de|przez|pa|i)( the)? (tele)?(ph|f)oo?n[eo]?\b"
    r"|\b(tele)?phone (interview|call)\b|\bon the line\b|\b(audio|voice) (only|over|message)\b|\btelefon(isch|ica)"
    r"|^(the |la |die )?(voice of(?! america)|voix de|stimme von|voz de|voce di|stem van)\b|^courtesy\b"
)
_IN_THE_NEWS = re.compile(r"\b(under (pressure|fire|attack|investigation)|on trial|in (crisis|custody)|day \d+)\b")
_TITLE_OF_A_WORK = re.compile(r'(?<=\s)["\u201c«].*')
_YEARS = re.compile(r"\b((?:1[89]|20)\d\d)\b.*\b((?:19|20)\d\d)\b")
LONGEST_TERM = 25
"""More years than these are a life, and not a time in office."""


class Verdict(IntEnum):
    ELSEWHERE = 0
    """A headline about the person, a credit, or the mark of a voice. The face may be anyone's."""
    UNCLEAR = 1
    ROLE = 2


@lru_cache(maxsize=512)
def verdict_on(text: str) -> Verdict:
    text = _TITLE_OF_A_WORK.sub("", text) if names_a_job(text) else text
    words = _words(text)
    if marks_someone_unseen(text) or _is_a_life_span(text):
        return Verdict.ELSEWHERE
    if not words:
        return Verdict.UNCLEAR
    if words[0] in LIFE_STORY or (words[0] == "has" and LIFE_STORY & {*words[1:2]}):
        return Verdict.UNCLEAR if {"election", "vote"} & {*words} else Verdict.ROLE
    if _is_a_sentence(words):
        is_own_story = words[0] in KIN | {"was"} or {"who", "whose"} & {*words}  # "Son was killed in the attack"
        return Verdict.UNCLEAR if is_own_story or _ends_in_a_job(words) else Verdict.ELSEWHERE
    if _has_a_verb_after_its_job(text):
        return Verdict.ELSEWHERE
    if names_a_job(text) or look_up(words[-1]).is_job:
        return Verdict.ROLE if _is_only_a_job(text) else Verdict.UNCLEAR
    if words[-1] in PEOPLE | KIN and len(words) <= 3:
        return Verdict.ROLE
    if NEWS & {*words}:
        return Verdict.UNCLEAR if (BODIES | KIN | PEOPLE) & {*words} else Verdict.ELSEWHERE
    return Verdict.ROLE if _is_a_body_or_place(words) and not is_a_credit(text) else Verdict.UNCLEAR


@lru_cache(maxsize=512)
def marks_someone_unseen(text: str) -> bool:
    """As "On the phone" and "Photo" do. "Photo editor" and "Voice coach" are jobs."""
    words = _words(text)
    is_a_label = (bool(words) and {*words} <= CREDITS) or (is_a_credit(text) and len(words) <= 1 + ("by" in words))
    return is_a_label or bool(_OFF_SCREEN.search(" ".join(words)))


def is_a_credit(text: str) -> bool:
    """As "Reporting: Jane Doe" and "Photo by Jane Doe" are."""
    label, *rest = re.split(r":|\bby\b", folded(text), maxsplit=1)
    return "©" in text or bool(rest and (CREDITS | CREW) & {*_words(label)[-1:]})


def _words(text: str) -> list[str]:
    return re.findall(r"\w+(?:-\w+)*", folded(re.sub(r"(?i)\b([dl])['\u2019]", r"\1 ", text)))


def _is_a_life_span(text: str) -> bool:
    years = _YEARS.search(text)
    if not years or names_a_job(text):
        return False
    return int(years[2]) - int(years[1]) > LONGEST_TERM or not any(map(str.isalpha, text))


def _is_a_sentence(words: list[str]) -> bool:
    verbs = VERBS | VERBS_OR_NOUNS
    return (
        bool((VERBS | AUXILIARIES) & {*words} or _IN_THE_NEWS.search(" ".join(words)))
        or words[0] in VERBS_OR_NOUNS
        or any(word in VERBS_OR_NOUNS and look_up(before).is_job for before, word in pairwise(words))
        or any(before in ("to", "will") and f"{word}s" in verbs for before, word in pairwise(words))
    )


def _has_a_verb_after_its_job(text: str) -> bool:
    """As "Mayor opens new bridge" has. "Director, Sales and Marketing" and "Chief sports writer" are roles."""
    words = _words(text)
    if re.search(r"[,|/(•·&:]|\s[-\u2013\u2014]\s", text) or look_up(words[-1]).is_job or text.istitle():
        return False
    return any(
        look_up(job).is_job and verb.endswith("s") and _is_ordinary(verb) and after not in ("and", "of")
        for job, verb, after in zip(words, words[1:], words[2:], strict=False)
    )


def _ends_in_a_job(words: list[str]) -> bool:
    """As "Claims adjuster" and "Sacked worker" do, whose first word is no verb after all."""
    return len(words) == 2 and look_up(words[1]).is_job


def _is_only_a_job(text: str) -> bool:
    """An ordinary word right after the job may be a verb that no list here has, in any language."""
    words = _words(text)
    if is_a_credit(text) or (words[0].endswith(("s", "ed")) and {"a", "as", "the", "with"} & {*words[1:2]}):
        return False
    for part in re.split(r"[,|/(•·&]|\s[-\u2013\u2014]\s", text):
        words = _words(part)
        jobs = [at for at, word in enumerate(words) if look_up(word).is_job]
        after = words[jobs[-1] + 1 :] if jobs else []
        if after and after[0] not in LINKS | BODIES and _is_ordinary(after[0]):
            return False
        if NEWS & {*(after if jobs else words)} and not {"of", "for"} & {*after[:1]}:
            return False
    return True


def _is_a_body_or_place(words: list[str]) -> bool:
    is_of_something = words[0] in BODIES | PEOPLE and LINKS & {*words[1:2]}
    if is_of_something or words[-1] in BODIES | PLACES or look_up(" ".join(words)).is_place:
        return True
    proper = [word for word in words if word not in LINKS | BODIES and word != "live"]
    return 0 < len(proper) <= 3 and all(word.replace("-", "").isalpha() and not _is_ordinary(word) for word in proper)


def _is_ordinary(word: str) -> bool:
    """A word of the dictionary, and not the name of a person, a place or a body."""
    known = look_up(word)
    return known.family <= NO_PART and not known.is_place and len(word) > 3
