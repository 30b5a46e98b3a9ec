"""Enrolling, attributes and the export, through the API."""

import csv
import io
import json
import zipfile

import numpy as np
import pytest

from castline_client import ApiError
from tests.dashboard.network import photo
from tests.directory.site import MODEL

TABLE = 'name,Party,Role\nZoë Example,"Grün, Left",=1+1\nBo,,Host\n'
DESCRIBED = {"Zoë Example": {"Party": "Grün, Left", "Role": "=1+1"}, "Bo": {"Role": "Host"}}


def attributes(site):
    return {each.name: each.attributes for each in site.directory.identities(gallery=True)}


def test_someone_enrolled_before_any_video_is_named_on_air_and_stays_when_no_longer_watched(site):
    ada = site.enrol("Ada", "ada", watch=True).identity
    site.directory.watch(ada, watched=False)
    assert [(each.name, each.watched, each.people) for each in site.directory.identities()] == [("Ada", False, [])]
    site.send(site.two_channels())
    assert [site.cast(cast).person("p1").name for cast in ("news", "sport")] == ["Ada", "Ada"]
    assert site.directory.alerts() == []


def test_enrolling_names_those_who_have_aired_and_its_undo_takes_that_back(site):
    site.send(site.two_channels())
    enrolment = site.enrol("Ada", "ada")
    assert len(site.directory.identity(enrolment.identity).people) == 2
    assert site.enrol("ADA", "ada").result == "unchanged"
    site.directory.undo(enrolment.correction)
    assert site.directory.identities(gallery=True) == []
    assert site.groups() == [["news p1", "sport p1"], ["news p2"], ["sport p2"]]


def test_a_known_face_under_another_name_and_a_stranger_under_a_known_name_are_questioned(site):
    ada = site.enrol("Adalbertine Example", "ada").identity
    short, stranger = site.enrol("Ada", "ada", watch=True), site.enrol("adalbertine example", "bo")
    assert [(each.result, each.identity) for each in (short, stranger)] == [("confirm", ada)] * 2
    assert "does not match" in stranger.reason
    assert site.enrol("Ada", "ada", watch=True, identity=ada).result == "changed"
    assert site.enrol("Adalbertine Example", "bo", force=True).identity == ada
    [found] = site.directory.identities()
    assert (found.name, found.watched, len(found.photos)) == ("Adalbertine Example", True, 2)


def test_bad_faces_are_listed_by_their_place_and_the_others_count(site):
    faces = [b"no image", photo("ada")["buffer"], photo()["buffer"], photo("ada", "bo")["buffer"], [1.0, 2.0]]
    enrolment = site.directory.enrol("Ada", faces)
    words = {0: "no JPEG", 2: "no face", 3: "several people", 4: "not as long"}
    assert {at: words[at] in reason for at, reason in enrolment.bad_faces.items()} == dict.fromkeys(words, True)
    [kept] = site.directory.identity(enrolment.identity).photos
    assert site.ask("gallery/photo", id=kept.id).content.startswith(b"\xff\xd8")
    assert site.directory.enrol("Bo", [b"no image"]).result == "refused"
    site.directory.remove_photo(enrolment.identity, kept.id)
    assert site.ask("gallery/photo", id=kept.id).status_code == 404


def test_a_face_of_a_model_that_no_cast_uses_needs_force(folder_site):
    folder_site.air("news", "bo")
    asked = {"name": "Ada", "faces": [folder_site.face("ada")], "model": "another"}
    assert "could match nobody" in folder_site.directory.enrol(**asked).bad_faces[0]
    assert folder_site.directory.enrol(**asked, force=True).result == "changed"


def test_a_table_gives_the_same_attributes_however_a_spreadsheet_saved_it(folder_site):
    site, rows = folder_site, list(csv.reader(io.StringIO(TABLE)))
    for name in DESCRIBED:
        site.directory.enrol(name)

    def saved(**dialect):
        csv.writer(text := io.StringIO(), **dialect).writerows(rows)
        return text.getvalue()

    assert [each.result for each in site.directory.import_attributes(TABLE.encode())] == ["changed"] * 2
    assert attributes(site) == DESCRIBED
    for text in (
        f"\ufeff{saved()}",
        saved(delimiter=";"),
        f"sep=;\r\n{saved(delimiter=';', quoting=csv.QUOTE_ALL)}",
        saved(delimiter="\t", lineterminator="\r"),
        "\n,,\n" + TABLE.replace("\n", ",\n\n").replace("name,Party", " NAME , party").replace("Zoë E", "zoe\u0308  e"),
        TABLE.replace("=1", "'=1"),
    ):
        assert [each.result for each in site.directory.import_attributes(text.encode())] == ["unchanged"] * 2, text


def test_bad_rows_are_listed_by_line_and_a_bad_table_is_refused_with_the_cause(folder_site):
    site = folder_site
    site.directory.enrol("Bo", attributes={"Role": "Host", "Team": "Blue"})
    table = f"name,role,watched\nNobody,x,\nBo,x,maybe\nBo,x,no,stray\nBo,{'x' * 1001},\nBo,,yes\n"
    *bad, good = site.directory.import_attributes(table.encode())
    assert [each.reason[:14] for each in bad] == [
        "line 2: nobody",
        "line 3: `watch",
        "line 4: a cell",
        "line 5: a titl",
    ]
    assert (attributes(site), site.directory.identity(good.identity).watched) == ({"Bo": {"Team": "Blue"}}, True)
    for content, cause in (
        (TABLE.encode("cp1252"), "line 2 of the table is not UTF-8"),
        (TABLE.encode("utf-16-le"), "not UTF-8"),
        (b"who,role\nBo,x", "no column `name`"),
        (b"name,Role,role\n", "two columns"),
        (b'name,role\nBo,"Host\nCy,Guest\n', "quote"),
        (b"", "no column `name`"),
    ):
        with pytest.raises(ApiError, match=cause):
            site.directory.import_attributes(content)


def test_the_export_has_photos_embeddings_names_and_attributes_as_text(site):
    site.directory.enrol("../AC/DC.", [photo("ada")["buffer"]], attributes={"Role": "=1+1"}, watch=True)
    site.enrol("Bo", "bo")
    site.directory.enrol("Cy")
    with zipfile.ZipFile(io.BytesIO(b"".join(site.directory.export()))) as file:
        assert [name.partition("/photo-")[0] for name in file.namelist()][2:] == ["%2E.%2FAC%2FDC%2E"]
        bo, cy = map(json.loads, file.read("gallery.jsonl").splitlines())
        rows = list(csv.DictReader(io.StringIO(file.read("attributes.csv").decode("utf-8-sig"))))
    assert (bo["model"], cy) == (MODEL, {"name": "Cy", "embedding": None})
    assert bo["embedding"] == pytest.approx(site.face("bo"), abs=1e-4)
    cells = [(row["name"], row["watched"], row["Role"]) for row in rows]
    assert cells == [("../AC/DC.", "yes", "'=1+1"), ("Bo", "no", ""), ("Cy", "no", "")]


def test_a_form_of_a_known_name_is_questioned_on_a_weak_likeness_and_offered_for_erasure(folder_site):
    site = folder_site
    ada = site.enrol("Ada Example", "ada").identity
    somewhat = (0.5 * np.array(site.face("ada")) + 0.87 * np.array(site.face("light"))).tolist()
    for name in "Ada", "A. Example", "Dr Ada B. Example":
        asked = site.directory.enrol(name, [somewhat], model=MODEL)
        assert (asked.result, asked.identity) == ("confirm", ada)
    assert site.enrol("Example", "bo").result == "changed"
    double = site.directory.enrol("Ada", [somewhat], model=MODEL, force=True).identity
    assert [each["id"] for each in site.get(f"identities/{ada}/look-alikes")["in_gallery"]] == [double]
