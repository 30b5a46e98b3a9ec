import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castline.vision.text.judge import may_open_a_name, name_in, names_a_job
from castline.vision.text.lexicon import UNKNOWN, look_up


@pytest.mark.parametrize(
    ("printed", "name", "role"),
    [
        ("Thandiwe Dlamini", "Thandiwe Dlamini", None),
        ("Will Turner", "Will Turner", None),
        ("Mark A. Turner", "Mark A. Turner", None),
        ("Kim Min-jun", "Kim Min-jun", None),
        ("Jan van der Berg", "Jan van der Berg", None),
        ("田中太郎", "田中太郎", None),
        ("JOSÉ ÁLVAREZ", "José Álvarez", None),
        ("SIOBHÁN MCGRATH-O'NEILL", "Siobhán McGrath-O'Neill", None),
        ("Jean DUPONT", "Jean Dupont", None),
        ("MARIA DE LA CRUZ", "MARIA DE LA CRUZ", None),
        ("FIONA MACDONALD", "FIONA MACDONALD", None),
        ("AYŞE YILDIZ", "AYŞE YILDIZ", None),
        ("VALERIECASTRO", "Valerie Castro", None),
        ("InésMuñoz", "Inés Muñoz", None),
        ("lan McDonald", "Ian McDonald", None),
        ("SZILÁRD KőVÁRI", "Szilárd Kővári", None),
        ("IIse Berg", "Ilse Berg", None),
        ("Conn or Harrison", "Connor Harrison", None),
        ("MÁNS LINDQVIST", "Måns Lindqvist", None),
        ("Jose Alvarez", "Jose Alvarez", None),
        ("Dr. Amara Nwosu", "Amara Nwosu", None),
        ("Sen. Tim Scott (R)", "Tim Scott", "R"),
        ("Prime Minister Ana Costa", "Ana Costa", "Prime Minister"),
        ("Ana Costa | Chief Economist", "Ana Costa", "Chief Economist"),
        ("ANA COSTA Political Editor", "Ana Costa", "Political Editor"),
        ("Reporter: Ana Costa", "Ana Costa", "Reporter"),
    ],
)
def test_a_name_is_spelt_as_its_bearer_would(printed, name, role):
    judged = name_in(printed)
    assert (judged.name, judged.role) == (name, role)
    assert judged.score > 1
    assert may_open_a_name(printed[:11])


@pytest.mark.parametrize(
    "printed",
    [
        *("LIVE", "Breaking News", "Winter Storm", "Good Morning Britain", "Just Do It", "Édition Spéciale"),
        *("New York", "Santa Monica", "Victoria Station", "Austin, Texas", "Charlotte NC", "London England"),
        *("Goldman Sachs", "United Nations", "Taylor Swift Tour", "Jordan Floods", "John Smith Named Chairman"),
        *("Michael Jordan.", "Ana Costa: We will win", "Thanks, Mike", "Ana Costa, Leo Marsh", "Ana Costa's Kitchen"),
    ],
)
def test_other_text_is_no_name(printed):
    for text in printed, printed.upper():
        assert (judged := name_in(text)) is None or judged.score < 0


def test_the_lexicon_ignores_case_and_accents_and_has_no_last_word():
    assert look_up("MUÑOZ") == look_up("munoz") != UNKNOWN
    assert look_up("") == look_up("\U0010ffff") == look_up("munozz") == UNKNOWN


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"lI.,:-'|(  İß田́0", "Ana", "COSTA", "de", "Dr", "Jr.", "Mayor", "MP"])).map("".join))
def test_any_reading_can_be_judged(text):
    may_open_a_name(text), names_a_job(text)
    assert (judged := name_in(text)) is None or (judged.name.strip() and judged.role != "")
