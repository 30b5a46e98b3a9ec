from castline.archive.queries.suggestions import suggestions
from tests.cast.analyst import Analyst


def suggested(studio):
    with studio.archive.reading("cast") as reading:
        return {each.person.id: each for each in suggestions(reading)}


def test_captions_suggest_a_name_with_its_evidence_but_never_over_an_analysts():
    studio = Analyst()
    for _ in range(4):
        studio.show("ada", tags=["Ada Example"])
        studio.show("bo", "cy", tags=["BO  SAMPLE"])
        studio.show("bo", tags=["Bo Sample"])
        studio.show("cy", tags=["Cy Demo"])
    ada, bo, cy = map(studio.person, ["ada", "bo", "cy"])
    found = suggested(studio)
    assert {key: each.name for key, each in found.items()} == {ada: "Ada Example", bo: "Bo Sample", cy: "Cy Demo"}
    assert [each.id for each in found[ada].evidence] == studio.tracks_of("ada")
    assert (found[cy].mentions, found[cy].captions) == (4, 8)
    studio.correct("name", person=ada, name="Someone Else")
    assert suggested(studio).keys() == {bo, cy}


def test_a_caption_on_every_piece_of_a_long_shot_counts_once():
    studio = Analyst()
    for name in ["ada", "bo", "cy"] * 3:
        pieces = []
        for _ in range(5):
            pieces = studio.show(name, tags=[name.title()], continues=pieces)
    assert {each.mentions for each in suggested(studio).values()} == {3}
