"""One human across casts, through the API and the client, on both databases."""

import base64
import time

import numpy as np
import pytest

from castline_client import ApiError
from tests.dashboard.network import photo, thumbnail_of
from tests.directory.site import MODEL

LINKED = [["news p1", "sport p1"], ["news p2"], ["sport p2"]]


def refusal(act, *arguments):
    with pytest.raises(ApiError) as caught:
        act(*arguments)
    return caught.value.code


def test_people_are_linked_with_nobody_enrolled_and_their_figures_add_up(site):
    site.send(site.two_channels())
    assert site.groups() == LINKED
    ada = site.directory.identities()[0]
    assert (ada.name, ada.screen_time, ada.appearances, ada.id) == (None, 22, 11, site.identity_of("sport", "p1"))

    everywhere = site.directory.appearances(ada.id)
    own = [each for cast in ("news", "sport") for each in site.cast(cast).appearances("p1")]
    assert sorted(each.id for each in everywhere) == sorted(each.id for each in own)
    assert [each.end for each in everywhere] == sorted((each.end for each in own), reverse=True)
    pages = [site.directory.appearances(ada.id, offset=offset, limit=4) for offset in (0, 4, 8)]
    assert [each for page in pages for each in page] == everywhere
    assert {each.cast for each in site.directory.appearances(ada.id, stream="sport")} == {"sport"}
    assert site.get(f"identities/{ada.id}/appearances", cast="news", end=ada.first_seen + 3)["total"] == 2

    for asked in {}, {"start": time.time() - 90 * 86_400, "end": time.time()}:
        channels = site.get(f"identities/{ada.id}/timeline", **asked)["channels"]
        drawn = [(each["cast"], each["screen_time"], bool(each["spans"])) for each in channels]
        assert drawn == [("news", 14, True), ("sport", 8, True)]


def test_a_name_given_once_shows_on_every_channel_and_goes_with_its_undo(site):
    site.send(site.two_channels())
    naming = site.cast("news").name("p1", "Ada Example")
    site.air("late", *["ada"] * 4)
    assert [site.cast(cast).person("p1").name for cast in ("sport", "late")] == ["Ada Example"] * 2
    assert "Ada Example" in site.cast("sport").report_csv()
    [ada] = site.directory.identities(q="ADA ex")

    renaming = site.directory.name(ada.id, "Ada Sample")
    assert {each.person.name for each in site.directory.identity(ada.id).people} == {"Ada Sample"}
    site.directory.undo(renaming.id)
    assert {each.person.name for each in site.directory.identity(ada.id).people} == {"Ada Example"}
    site.cast("news").undo(naming.id)
    site.settle()
    assert {each.person.name for each in site.directory.identity(ada.id).people} == {None}


def test_an_unlink_and_a_link_hold_through_more_shots_and_a_restart_until_they_are_undone(site):
    site.send(site.two_channels())
    ada, bo = site.identity_of("news", "p1"), site.identity_of("news", "p2")
    parting, joining = site.directory.unlink(ada, "sport", "p1"), site.directory.link(bo, "sport", "p2")
    site.restart()
    site.send(site.two_channels() + site.two_channels())
    assert site.groups() == [["news p1"], ["news p2", "sport p2"], ["sport p1"]]
    for correction in joining, parting:
        site.directory.undo(correction.id)
    assert site.groups() == LINKED
    assert refusal(site.directory.undo, parting.id) == "impossible"
    trail = [(each.action, each.by, each.undone) for each in site.directory.trail()]
    assert trail[-2:] == [("link", "desk", True), ("unlink", "desk", True)]


def test_linking_two_who_shared_a_screen_asks_first_and_the_merged_id_lives_on(site):
    site.send(site.two_channels())
    ada, bo = site.identity_of("news", "p1"), site.identity_of("news", "p2")
    assert refusal(site.directory.merge, bo, ada) == "confirm"
    site.directory.merge(bo, ada, force=True)
    assert site.directory.identity(bo).id == ada
    assert refusal(site.directory.identity, "nobody") == "not_found"
    assert refusal(site.directory.link, ada, "news", "p9") == "not_found"


def test_a_correction_that_is_sent_twice_counts_once(folder_site):
    folder_site.send(folder_site.two_channels())
    asked = {"id": "once", "action": "name", "identity": folder_site.identity_of("news", "p1"), "name": "Ada"}
    first, again = (folder_site.ask("corrections", json=asked).json() for _ in range(2))
    assert [first] == [again] == folder_site.get("corrections")["corrections"]


def test_a_doubtful_link_is_offered_until_it_is_judged(site):
    ada = site.enrol("Ada", "ada").identity
    for number, share in enumerate(np.arange(0.2, 0.6, 0.03)):  # Which of them is in doubt depends on the tuning.
        stranger = np.array(site.face(f"stranger {number}"))
        face = share * np.array(site.face("ada")) + np.sqrt(1 - share**2) * stranger
        site.air(f"channel {number}", *["someone"] * 4, faces=[face])
    doubts = site.directory.doubts(ada)
    assert doubts
    assert all(0 < each.confidence < 0.9 for each in doubts)
    site.directory.unlink(ada, doubts[0].cast, doubts[0].person.id)
    assert doubts[0].cast not in [each.cast for each in site.directory.doubts(ada)]


def test_erasing_an_identity_leaves_nothing_of_it_in_any_cast_or_file(site):
    name, party, picture = "Adalbertine Example", "The Unlikely Party", base64.b64decode(thumbnail_of("ada"))
    ada = site.directory.enrol(name, [photo("ada")["buffer"]], attributes={"party": party}, watch=True).identity
    site.send(shots := site.two_channels())
    site.cast("sport").hide("p1")
    assert site.directory.search(site.face("ada"))[0].matches
    assert site.directory.alerts()
    face = np.array(shots[1].tracks[0].embedding)
    vectors = [(face / np.linalg.norm(face)).astype(kind).tobytes()[:24] for kind in (np.float16, np.float32)]

    def traces():
        files = b"".join(path.read_bytes() for path in site.data.rglob("*") if path.is_file())
        return [each for each in (name.encode(), party.encode(), picture, *vectors) if each in files]

    assert traces()
    site.directory.erase(ada)
    assert traces() == []
    assert site.groups() == [["news p2"], ["sport p2"]]
    assert [refusal(site.cast(cast).person, "p1") for cast in ("news", "sport")] == ["not_found"] * 2
    assert (site.directory.alerts(), site.directory.search(site.face("ada"))[0].matches) == ([], [])
    assert name not in site.ask("corrections").text


def test_the_look_alikes_of_an_identity_are_erased_with_it(site):
    site.send(site.two_channels())
    [part] = site.cast("news").split("p1", [site.cast("news").appearances("p1")[0].id]).others
    site.settle()
    ada = site.identity_of("news", "p1")
    found = site.get(f"identities/{ada}/look-alikes")["look_alikes"]
    assert [(each["cast"], each["person"]["id"], each["accepted"]) for each in found] == [("news", part, True)]
    asked = {"action": "erase", "identity": ada, "also": [{"cast": "news", "person": part}]}
    assert site.ask("corrections", json=asked).status_code == 200
    assert [each.id for each in site.cast("news").people(unlisted=True).people] == ["p2"]


def test_a_search_answers_for_each_face_and_a_stranger_matches_nobody(site):
    site.send(site.two_channels())
    faces = site.directory.search(photo("ada", "stranger", "cy")["buffer"])
    expected = [[site.identity_of("news", "p1")], [], [site.identity_of("sport", "p2")]]
    assert [[each.identity.id for each in face.matches] for face in faces] == expected
    assert [face.near_misses for face in faces] == [[], [], []]
    [stranger] = site.directory.search(site.face("stranger"), near_misses=True)
    assert (stranger.matches, len(stranger.near_misses)) == ([], 3)
    for face, model in (site.face("ada")[:64], MODEL), (site.face("ada"), "another"):
        assert refusal(site.directory.search, face, model) == "invalid"


def test_a_token_for_one_cast_learns_nothing_of_the_others(site):
    ada, bo = (site.directory.enrol(name, [photo(name)["buffer"]], watch=True).identity for name in ("ada", "bo"))
    site.send(site.two_channels())
    own = site.clients["sport"].directory()
    assert site.groups("sport") == [["sport p1"], ["sport p2"]]
    assert (own.identity(ada).name, own.identity(ada).screen_time) == ("ada", 8)
    routes = ["identities", "identities?gallery=1", "identities?watched=1", "identities?q=b", "alerts"]
    routes += [f"identities/{ada}{part}" for part in ("", "/appearances", "/timeline", "/doubts", "/look-alikes")]
    routes += [f"identities/{ada}/appearances?cast=news", "alerts?cast=news"]
    answers = [site.ask(route, "sport").raise_for_status() for route in routes]
    answers.append(site.ask("search", "sport", json={"embedding": site.face("bo"), "near_misses": True}))
    assert [each.url for each in answers if "news" in each.text or bo in each.text] == []
    assert (site.get("alerts", "sport")["unread"], site.get("alerts")["unread"]) == (1, 3)
    assert own.search(site.face("bo"))[0].matches == []

    [picture] = site.directory.identity(bo).photos
    assert site.ask("gallery/photo", "sport", id=picture.id).status_code == 404
    for route in f"identities/{bo}", f"identities/{bo}/appearances", f"identities/{bo}/timeline":
        assert site.ask(route, "sport").text.replace(bo, "nobody") == site.ask("identities/nobody", "sport").text
    assert [site.ask(route, "sport").status_code for route in ("corrections", "gallery.zip")] == [403, 403]
    assert own.acknowledge([each.id for each in site.directory.alerts()]) == 1
    for directory in own, site.clients["wall"].directory():
        assert (refusal(directory.erase, ada), refusal(directory.enrol, "Di")) == ("forbidden", "forbidden")
