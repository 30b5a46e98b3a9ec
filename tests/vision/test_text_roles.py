import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castline.archive.votes import Claim, Vote
from castline.vision.text.captions import WITH_AN_UNCLEAR_LINE
from castline.vision.text.judge import name_in
from castline.vision.text.roles import Verdict, is_a_credit, marks_someone_unseen, verdict_on

LINES = {
    Verdict.ROLE: """
        Director, Sales and Marketing; Chief sports writer
        Xander's father and coach; Lives near the river; Lost her home in the fire; Economist, Bank of Spain
        Reporting from Kyiv; Reporting; Green Party; Liberal Democrats; Stockholm; in Jakarta; Oxfam; Labour MP, Leeds
        Sportscaster | NBC; Prime Minister 1997 - 2007; Trial attorney; Father of murder victim; Photo editor
        Voice coach; Voice of America; Adviser to the president; Ministre de l'Économie; Poseł na Sejm; Manager
        Secretary General; Trinity College Dublin; Head of Policy; Retired teacher; Taxi driver; NBC News; D-NM; R
        Chief Executive, Northwind; Senator for Maine; Health Secretary; Amnesty International; Goalkeeper; Historian
        Author, "The War Is Over"; Has lived here for 40 years; Flood victim; Capitol Hill
        """,
    Verdict.UNCLEAR: """
        A long way from the top; Son was killed in the attack; Claims adjuster
        Source: Reuters; Lost the election; Minister in budget row; Police hunt suspect; Was at the scene
        """,
    Verdict.ELSEWHERE: """
        Prime minister under pressure; resigns as prime minister; Faces new charges in Georgia; Murder trial, day 3
        1926 - 2022; 21 April 1926 - 8 September 2022; Minister to visit China; Senator backs new law; Has died aged 96
        Governor scraps tax plan; Mayor opens new bridge; MINISTER RAISES FUEL DUTY
        Le président démissionne; Kanzler tritt zurück; Funeral today; On the phone; Eyewitness, by telephone; Voice of
        Au téléphone; Am Telefon; Por teléfono; Al telefono; Photo; Foto:; Courtesy of the family; Reporting by
        """,
}


@pytest.mark.parametrize("verdict", LINES)
def test_the_line_with_a_name_is_told_apart_in_either_case(verdict):
    lines = [line.strip() for line in LINES[verdict].strip().replace("\n", ";").split(";")]
    assert [text for line in lines for text in (line, line.upper()) if verdict_on(text) != verdict] == []


def test_a_name_with_an_unclear_line_is_not_sure_however_often_it_recurs():
    votes = [Vote("Anna Berg", WITH_AN_UNCLEAR_LINE, appearance=number) for number in range(100)]
    assert 0.5 < Claim(1, votes).support < 0.9


def test_a_credit_is_told_from_a_job_before_a_name():
    credits = ["Reporting: Anna Berg", "Photo by Anna Berg", "QUELLE: ANNA BERG", "© Anna Berg", "Producer: Anna Berg"]
    assert [*filter(is_a_credit, [*credits, "Reporter: Anna Berg", "Anna Berg, Producer"])] == credits


def test_a_club_with_a_persons_words_is_no_name():
    assert name_in("Aston Villa").score < -5 < 0 < name_in("David Villa").score


def test_a_polish_name_has_no_caron():
    assert [name_in(text).name for text in ("Łukasz Žółć", "Jan Žižka")] == ["Łukasz Żółć", "Jan Žižka"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*":,-'| ©田́", "by", "Photo", "1926", "MP", "to", "wins"])).map("".join))
def test_any_reading_has_a_verdict(text):
    assert verdict_on(text) == Verdict.ELSEWHERE or not marks_someone_unseen(text)
