"""Reading the sources file, following it, and sharing it among replicas."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from prometheus_client import REGISTRY

from castline.errors import CastlineError
from castline.runtime.watching import listing
from castline.runtime.watching.listing import Listing
from castline.runtime.watching.shares import Share
from castline.runtime.watching.source_file import read_sources
from castline.runtime.watching.sources import Named, parsed
from tests.watching.lists import tables

URL = "https://cdn.example/hunter2/live.m3u8"
NEWS = f'[[source]]\nname = "news"\nurl = "{URL}"\n'
FILM = '[[source]]\nname = "film"\nurl = "tapes/film.mp4"\n'


@pytest.fixture
def file(tmp_path):
    return tmp_path / "sources.toml"


@pytest.mark.parametrize("name", ["sources.toml", "sources.txt"])
def test_every_setting_is_read_from_a_file_as_windows_saves_it(tmp_path, name):
    settings = 'cast = "tv"\nprogramme = 2\nrecord_days = 0.5\n[source.headers]\nReferer = "https://a.example/"\n'
    text = f"\ufeff{NEWS}{settings}\n{FILM}aired = 2025-03-01T18:00:00+01:00\n"
    (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode())
    headers = frozenset({("Referer", "https://a.example/")})
    assert (found := read_sources(tmp_path / name)) == [
        Named("news", URL, True, cast="tv", programme=2, record_days=0.5, headers=headers),
        Named("film", str(tmp_path / "tapes/film.mp4"), False, aired=1740848400),
    ]
    assert "example" not in repr(found)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (NEWS[:-3], "is not TOML (end of document)"),
        (NEWS.replace("[[source]]", "[source]"), "must hold [[source]] tables"),
        (NEWS + NEWS, "source 2 ('news') repeats an earlier name"),
        (NEWS + "record_day = 1", "source 1 ('news') has the unknown key 'record_day'"),
        (NEWS + f'"{URL}" = 1', "has an unknown key"),
        (NEWS.replace('name = "news"', ""), "source 1 needs a name"),
        (NEWS.replace('"news"', f'"{URL}"'), "source 1 has a URL for its name"),
        (NEWS.replace("url", "#"), "needs one url"),
        (NEWS.replace("https", "htps"), "neither a file nor a feed's URL"),
        (tables(news="cdn.example/live.m3u8?token=hunter2"), "neither a file nor a feed's URL"),
        (NEWS + 'headers = ["Cookie: hunter2"]', "needs its headers as a table"),
        (NEWS + 'headers = { Cookie = "hunter2\\n" }', "the value of the header Cookie is not valid"),
        (NEWS + 'record_days = "7"', "needs its record_days as a number"),
        (NEWS + "record_days = nan", "needs its record_days as a number"),
        (NEWS + "programme = true", "needs its programme"),
        (NEWS + "replica = -1", "needs its replica"),
        (NEWS + "aired = 2025-03-01T18:00:00Z", "only a single file"),
        (FILM + "aired = 2025-03-01T18:00:00", "an offset from UTC"),
        (FILM + "aired = 2025-03-01", "an offset from UTC"),
        (FILM + "aired = 1995-03-01T18:00:00Z", "is before"),
        (FILM + "aired = 2925-03-01T18:00:00Z", "in the future"),
    ],
)
def test_a_fault_is_explained_without_its_secrets(file, text, complaint):
    file.write_text(text)
    with pytest.raises(CastlineError) as error:
        Listing([], file, print)
    assert str(error.value).startswith(str(file))
    assert complaint in str(error.value)
    assert "hunter2" not in str(error.value)


@pytest.fixture
def looks(monkeypatch):
    """Looks at a listing four times a second on a clock of its own, and gives the names that it then has."""

    class Clock:
        now = 0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(listing, "time", clock := Clock())

    def look(followed, seconds):
        for _ in range(int(4 * seconds)):
            clock.now += 0.25
            followed.look()
        return [source.name for source in followed.sources]

    return look


def test_a_file_in_the_making_changes_nothing(file, looks):
    file.write_text(NEWS + FILM)
    followed = Listing([], file, (said := []).append)
    file.unlink()
    assert looks(followed, 3) == ["news", "film"]
    for text, seconds in ("", 3), (NEWS, 0.75), (NEWS + FILM[:20], 0.75):
        file.write_text(text)
        assert looks(followed, seconds) == ["news", "film"]
    file.write_text(FILM)
    assert (looks(followed, 2), said) == (["film"], [])
    file.write_text("")
    assert looks(followed, 6) == []


def test_a_bad_file_is_reported_once_and_the_last_good_one_stays(file, looks):
    file.write_text(NEWS)
    followed = Listing([], file, (said := []).append)
    for text in FILM + "oops = 1", FILM + "oops = 12":
        file.write_text(text)
        assert looks(followed, 9) == ["news"]
    file.unlink()
    assert looks(followed, 9) == ["news"]
    assert REGISTRY.get_sample_value("castline_worker_sources_file_bad") == 1
    file.write_text(FILM)
    assert looks(followed, 2) == ["film"]
    assert REGISTRY.get_sample_value("castline_worker_sources_file_bad") == 0
    assert len(said) == 3
    assert all(words in line for words, line in zip(["'oops'", "No such file", "is good again"], said, strict=True))


@pytest.mark.parametrize("given", ["", "sources.toml"])
def test_a_mounted_config_map_is_followed_and_its_paths_stay(tmp_path, looks, given):
    def project(version, text):  # As the kubelet does it.
        (tmp_path / version).mkdir()
        (tmp_path / version / "sources.toml").write_text(text)
        (tmp_path / "..data_tmp").symlink_to(version)
        (tmp_path / "..data_tmp").replace(tmp_path / "..data")

    project("..1", FILM)
    (tmp_path / "sources.toml").symlink_to("..data/sources.toml")
    followed = Listing([], tmp_path / given, print)
    [film] = followed.sources
    project("..2", NEWS + FILM)
    assert looks(followed, 2) == ["news", "film"]
    assert followed.sources[1] == film


def test_lines_are_followed_unless_one_would_take_anothers_name(tmp_path, looks):
    (file := tmp_path / "sources.txt").write_text("a/news.mp4\n")
    followed = Listing(parsed(["first.mp4"]), file, (said := []).append)
    file.write_text(f"# Channels\na/news.mp4\nb/news.mp4\n\ntv = {URL}\n")
    assert looks(followed, 2) == ["first", "news", "news-2", "tv"]
    file.write_text("b/news.mp4\n")
    assert looks(followed, 2) == ["first", "news", "news-2", "tv"]
    assert "start its line with news-2=" in said[0]


def test_a_pipe_is_read_once(looks):
    reading, writing = os.pipe()
    with os.fdopen(reading), os.fdopen(writing, "w") as pipe:
        pipe.write("news.mp4\n")
        pipe.close()
        assert looks(Listing([], Path(f"/dev/fd/{reading}"), print), 9) == ["news"]


CHANNELS = [Named(f"c{number}", f"udp://239.0.0.1:{5000 + number}", True) for number in range(200)]


def owners(sources, replicas, **options):
    shares = [(each.name, n) for n in range(replicas) for each in Share(n, replicas, **options).of(sources)]
    assert sorted(name for name, _ in shares) == sorted(source.name for source in sources)
    return dict(shares)


def test_one_more_replica_takes_its_share_and_no_other_source_moves():
    before, after = owners(CHANNELS, 4), owners(CHANNELS, 5)
    assert {after[name] for name in before if before[name] != after[name]} == {4}
    assert all(25 <= count <= 55 for count in Counter(after.values()).values())


def test_no_change_to_the_list_moves_another_source():
    whole = owners(CHANNELS[:12], 3).items()
    assert all(owners(CHANNELS[first:12][::-1], 3).items() <= whole for first in range(12))


def test_programmes_of_one_multiplex_stay_together_also_when_one_is_pinned():
    multiplex = [replace(CHANNELS[0], name=f"p{number}", programme=number) for number in range(8)]
    [owner] = set(owners(multiplex, 4).values())
    assert set(owners([replace(multiplex[0], replica=owner + 1), *multiplex[1:]], 4).values()) == {(owner + 1) % 4}


def test_a_command_line_is_dealt_out_evenly():
    assert list(owners(CHANNELS[:4], 4, is_fixed=True).values()) == [0, 1, 2, 3]
