"""`castline enrol`, `identities` and `gallery`, with real models where there are photos."""

import csv
import io
import json
import shutil
import zipfile
from contextlib import contextmanager

import pytest

from castline_client import Client
from tests.cli.command import lines_of
from tests.cli.forked import Forked
from tests.directory.site import MODEL, Channels
from tests.vision.clips import jpeg, scenery, still
from tests.vision.variants import H264, encode


@pytest.fixture
def run(tmp_path):
    def run(*arguments, status=0, **variables):
        process = Forked(tmp_path, *arguments, **variables)
        assert process.wait() == status, process.stderr
        assert "Traceback" not in process.stderr
        return process

    return run


def rows(process):
    return [tuple(row[1:]) for row in csv.reader(io.StringIO(process.stdout))][1:]


def line(channels, name, face):
    return json.dumps({"name": name, "model": MODEL, "embedding": channels.face(face)})


def test_embeddings_are_enrolled_before_a_replay_and_again_without_change(run, tmp_path):
    channels, data = Channels(), ("--data", tmp_path / "data")
    lines = [line(channels, "=Ada", "ada"), "", line(channels, "Di", "di"), "{", '{"name": "Bo"}']
    lines.append(line(channels, "Diana", "di"))
    (gallery := tmp_path / "gallery.jsonl").write_bytes(("\ufeff" + "\r\n".join(lines)).encode())
    (shots := tmp_path / "shots.jsonl").write_text(lines_of(channels.two_channels()))

    first = run("enrol", gallery, *data)
    assert first.stdout == "Faces: 2 imported, 1 left out as doubtful, 2 left out.\n"
    assert [each.partition(": ")[0] for each in first.stderr.splitlines()] == [f"{gallery}:{at}" for at in (4, 5, 6)]
    assert "under another name (Di)" in first.stderr
    assert rows(run("identities", *data)) == [("'=Ada", "", ""), ("Di", "", "")]
    run("replay", shots, *data)
    assert run("enrol", gallery, *data).stdout.startswith("Faces: 2 unchanged")
    printed = run("identities", *data)
    assert printed.stdout.startswith("identity,name,cast,person\n")
    assert sorted(rows(printed)) == [
        ("", "news", "p2"),
        ("", "sport", "p2"),
        ("'=Ada", "news", "p1"),
        ("'=Ada", "sport", "p1"),
        ("Di", "", ""),
    ]


def test_the_commands_reach_a_running_service_with_a_token(run, folder_site, tmp_path):
    url, token = ("--url", folder_site.url), {"CASTLINE_TOKEN": "desk"}
    (gallery := tmp_path / "gallery.jsonl").write_text(line(folder_site, "Ada", "ada"))
    (table := tmp_path / "parties.CSV").write_text("Name;Party\nada;Green\nBo;Blue\n")
    assert "CASTLINE_TOKEN" in run("enrol", gallery, *url, status=1).stderr
    assert "--url" in run("enrol", gallery, "--data", folder_site.data, status=1).stderr
    run("enrol", gallery, "--watch", *url, **token)
    assert "Bo: line 3: nobody in the gallery" in run("enrol", table, *url, **token).stderr
    folder_site.send(folder_site.two_channels())
    [ada] = folder_site.directory.identities(q="ada")
    assert (ada.watched, ada.attributes) == (True, {"Party": "Green"})
    assert run("identities", *url, **token).stdout == run("identities", "--data", folder_site.data).stdout


def test_what_cannot_be_enrolled_is_refused_with_the_cause(run, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "gallery.zip").touch()
    for path, cause in ("missing", "no such file"), ("empty", "is empty"), ("gallery.zip", "unpack it"):
        assert cause in run("enrol", tmp_path / path, "--data", tmp_path / "data", status=1).stderr
    assert not (tmp_path / "data").exists()


@pytest.fixture(scope="module")
def photos(shared, tmp_path_factory):
    folder, dinner = tmp_path_factory.mktemp("photos"), shared / "videos/dinner.mp4"
    (folder / "Father").mkdir()
    files = {
        "Mo\u0308ther.JPG": jpeg(still(dinner, 75.9)),
        "Father/1.jpg": jpeg(still(dinner, 16.0)),
        "Father/group.jpg": jpeg(still(dinner, 38.5)),
        "Father/his wife.jpg": jpeg(still(dinner, 75.9)),
        "Father/Thumbs.db": b"",
        "Wall.jpg": jpeg(scenery(1)[0]),
        "Cut short.png": b"\x89PNG",
        "notes.txt": b"",
        ".DS_Store": b"",
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def test_a_folders_bad_photos_are_named_and_its_export_enrols_the_same_people(run, photos, shared, tmp_path):
    here, there = (("--data", tmp_path / name, "--models", shared / "models") for name in ("here", "there"))
    first = run("enrol", photos, "--watch", *here)
    faults = dict(each.removeprefix(f"{photos}/").split(": ", 1) for each in first.stderr.splitlines())
    causes = {
        "Cut short.png": "damaged",
        "Father/group.jpg": "several people",
        "Father/his wife.jpg": "does not match",
        "Wall.jpg": "no face",
        "notes.txt": "no JPEG",
    }
    assert {name: causes[name] in fault for name, fault in faults.items()} == dict.fromkeys(causes, True)
    assert first.stdout.startswith("Faces: 2 imported")

    run("gallery", "export", tmp_path / "gallery.zip", *here[:2])
    with zipfile.ZipFile(tmp_path / "gallery.zip") as file:
        file.extractall(tmp_path / "unpacked")
    again = run("enrol", tmp_path / "unpacked", *here)
    assert again.stdout == "Faces: 2 unchanged.\nRows of attributes: 2 unchanged.\n"
    moved = run("enrol", tmp_path / "unpacked", *there)
    assert moved.stdout == "Faces: 2 imported.\nRows of attributes: 2 imported.\n"
    assert rows(run("identities", *there[:2])) == [("Father", "", ""), ("Möther", "", "")]


def test_the_documented_move_to_another_pack_keeps_names_watches_and_airtime(run, photos, shared, tmp_path):
    new_pack = shutil.copytree(shared / "models", tmp_path / "pack", copy_function=shutil.copyfile)
    manifest = (new_pack / "pack.toml").read_text().replace('name = "', 'name = "new-').replace('"rgb"', '"bgr"')
    (new_pack / "pack.toml").write_text(manifest)
    data, old, new = ("--data", tmp_path / "data"), ("--models", shared / "models"), ("--models", new_pack)
    before, after = (
        encode(shared / "videos/dinner.mp4", tmp_path / name, f"-t {seconds} -vf scale=640:360 {H264}", "-ss 15")
        for name, seconds in (("before.mp4", 10), ("after.mp4", 11))
    )

    @contextmanager
    def served():
        process = Forked(tmp_path, "serve", "--port", 0, *data, *new)
        try:
            with Client(process.url) as client:
                yield process.url, client.directory()
        finally:
            process.stop()

    run("enrol", photos / "Father/1.jpg", *data, *old)
    run("watch", before, "--cast", "dinner", "--no-serve", *data, *old)
    with served() as (url, directory):
        [enrolled] = directory.identities(gallery=True)
        other = next(each for each in directory.identities() if not each.name)
        directory.name(other.id, "Named on air")
        for identity in enrolled, other:
            directory.watch(identity.id)
        for expected in "2 embedded.", "2 embedded already.":
            assert run("gallery", "reembed", "--url", url).stdout.endswith(f"{expected}\n")
    run("reset", "dinner", "--yes", *data)
    run("watch", after, "--cast", "dinner", "--no-serve", *data, *new)

    with served() as (_, directory):
        for earlier in enrolled, other:
            now = directory.identity(earlier.id)
            assert sum(each.person.screen_time for each in now.people if each.person.former) == earlier.screen_time
            assert now.screen_time > 1.5 * earlier.screen_time > 0
            assert directory.alerts(identity=earlier.id)
