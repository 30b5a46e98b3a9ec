"""The examples of every page, each checked as far as it can be without the reader's own files and servers."""

import ast
import builtins
import doctest
import gzip
import json
import re
import shlex
import tomllib
from contextlib import closing
from datetime import UTC
from itertools import islice
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from castline.gateway import attribute_table
from castline.gateway.schedules import files as schedule_files
from castline.gateway.tokens import Tokens
from castline.messages import parse_message, parse_update
from castline.runtime.watching.source_file import read_sources
from castline.runtime.webhooks import Webhooks
from castline.segments.reading import read_segments
from castline.simulator import Broadcast
from castline.vision.models.manifest import read_manifest
from tests.cli.command import eventually, fetch, lines_of
from tests.cli.parsing import command_of, parse
from tests.manual.footage import MIRA, take, video
from tests.manual.pages import PAGES, SHELLS, WALKS, Command, blocks, code_in_prose, name_of
from tests.manual.terminal import Terminal
from tests.shared import ROOT

PLAIN_TEXT = "", "text"
OTHERS_PROGRAMS = {
    *("cat", "cd", "cp", "echo", "export", "ls", "mkdir", "head", "grep", "jq", "openssl", "python", "npm"),
    *("ffmpeg", "otioconvert", "psql", "pg_dump", "pg_restore", "kafka-configs.sh", "docker", "kubectl", "pip"),
}
"""Outside the walks, a line that starts with one of these is not run: it needs the reader's own files or servers."""
RUN_ELSEWHERE = {"docs/reference/client.md": "tests/client/test_client.py runs its Python, on both transports"}
SECRETS = {r'"whsec_\.\.\."': f'"whsec_{"A" * 32}"', r'secret = "\.\.\."': f'secret = "{"a" * 32}"', "…": "x"}
"""What a page leaves to the reader."""
GUIDE = """<tv><programme channel="one.example.org" start="20260301180000 +0000" stop="20260301190000 +0000">
<title>News</title></programme></tv>"""


def each_block(*languages, pages=PAGES):
    found = [block for page in pages for block in blocks(page, *languages)]
    return pytest.mark.parametrize("block", found, ids=[block.place for block in found])


def each_page(*languages):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, *languages)], ids=name_of)


def test_no_kind_of_example_goes_unchecked():
    checked = *SHELLS, *PLAIN_TEXT, "python", "pycon", "toml", "csv", "json"
    assert [block.place for page in PAGES for block in blocks(page) if block.language not in checked] == []


@each_page(*SHELLS)
def test_command_lines_are_ones_that_the_command_takes(page):
    for block in blocks(page, *SHELLS):
        for program, *arguments in (part for command in block.commands for part in command.parts):
            if program in ("castline", "scripts/run"):
                parse(arguments)
            elif "/" in program:
                assert (ROOT / program).is_file(), block.place
            else:
                assert program in {"curl", "^C", *OTHERS_PROGRAMS}, block.place


def _exists(line):
    """Prose leaves out arguments and writes URL for a value, so only the names of the command and its options count."""
    command, words = command_of(line.split()[1:])
    options = {name for each in command.params for name in (*each.opts, *each.secondary_opts)} | {"--help"}
    is_unknown = hasattr(command, "commands") and words and words[0] not in options
    return not is_unknown and set(re.findall(r"--[\w-]+", line)) <= options


def test_commands_and_options_in_the_prose_exist():
    lines = [
        (name_of(page), code) for page in PAGES for code in code_in_prose(page) if re.match("castline [a-z-]", code)
    ]
    assert [(page, line) for page, line in lines if not _exists(line)] == []


@each_page("pycon")
def test_python_sessions_print_what_they_show(page):
    text = "\n".join(block.text for block in blocks(page, "pycon"))
    failed, attempted = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0))
    assert attempted > failed == 0


def _stands_alone(block):
    """A fragment uses a name that it never binds, such as the reader's `client`."""
    nodes = list(ast.walk(ast.parse(block.text, block.place)))
    used = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    bound = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    bound |= {getattr(node, key, None) for node in nodes for key in ("name", "asname", "arg")}
    return used <= bound | set(dir(builtins))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """`castline demo`, which also has the cast `news` and the files that the examples name."""
    with pytest.MonkeyPatch.context() as patch, closing(Terminal({})) as terminal:
        patch.chdir(folder := tmp_path_factory.mktemp("demo"))
        terminal.enter(Command("castline demo --channels 1", None))
        Path("shots.jsonl").write_text(shots := lines_of(islice(Broadcast("news", seed=1), 100)))
        Path("guide.xml").write_text(GUIDE)
        Path("guide.xml.gz").write_bytes(gzip.compress(GUIDE.encode()))
        fetch(f"{terminal.url}/v1/shots", shots.encode())
        fetch(f"{terminal.url}/v1/schedule", GUIDE.encode())
        eventually(lambda: "party" in fetch(f"{terminal.url}/v1/airtime/choices")["attributes"])
        terminal.folder, terminal.api = folder, fetch(f"{terminal.url}/openapi.json")
        yield terminal


@each_page("python")
def test_python_that_stands_alone_runs_and_the_rest_compiles(page, demo, shared, monkeypatch):
    monkeypatch.chdir(demo.folder)
    if not Path("models").exists():
        Path("models").symlink_to(shared / "models")
        video(Path("news.mp4"), {0: take(MIRA, 1)})
    monkeypatch.setenv("CASTLINE_URL", demo.url)
    for block in filter(_stands_alone, blocks(page, "python")):
        if name_of(page) not in RUN_ELSEWHERE:
            exec(compile(demo.checked(block.text), block.place, "exec"), {})


def _unknown_fields(text, api):
    """An answer is shown in part, so it is enough that the API has each field. Maps hold users' own keys."""
    known = {name for schema in api["components"]["schemas"].values() for name in schema.get("properties", ())}
    without_maps = re.sub(r'"(attributes|expect|then|labels|bad_faces)": ?\{[^}]*\}', "", text)
    return set(re.findall(r'"(\w+)":', without_maps)) - known


CURLS = {
    f"{block.place}.{number}": command
    for page in PAGES
    if page not in WALKS
    for block in blocks(page, *SHELLS)
    for number, command in enumerate(block.commands, 1)
    if command.program == "curl"
}


@pytest.mark.parametrize("command", CURLS.values(), ids=CURLS)
def test_the_api_understands_each_request(command, demo, monkeypatch):
    """The people and times of an example are made up, so the answer may be that they are unknown, or in conflict."""
    monkeypatch.chdir(demo.folder)
    words = [word.replace("$URL", demo.url) for word in command.parts[0]]
    words += ["--silent", "--write-out", r"%{stderr}\n%{method} %{url_effective} %{http_code}"]
    words += ["--max-time", "2"] * any("/events" in word for word in words)  # The live feed never ends.
    printed = demo.enter(Command(f"{shlex.join(words)} >answer || true", None))
    method, url, status = printed.split()[-3:]
    path, query = urlsplit(url)[2:4]
    routes = [
        each for route, each in demo.api["paths"].items() if re.fullmatch(re.sub(r"\{.*?\}", "[^/]+", route), path)
    ]
    if routes:
        parameters = {each["name"] for route in routes for each in route[method.lower()].get("parameters", ())}
        assert set(parse_qs(query)) <= parameters
    assert status in (("200", "404", "409") if routes else ("200",)), Path("answer").read_text()
    if "/events" not in path:
        assert _unknown_fields("\n".join(command.shown or ()), demo.api) == set()


@each_block("json")
def test_json_is_read_as_what_it_shows(block, demo, tmp_path):
    try:
        texts = [json.dumps(json.loads(block.text))]
    except json.JSONDecodeError:
        texts = block.text.splitlines()
    for text in texts:
        match json.loads(text):
            case {"seq": _, "type": _}:
                parse_update(text)
            case {"tracks": _} | {"type": "correction"}:
                parse_message(text)
            case {"features": _}:
                (tmp_path / "segments.jsonl").write_text(text)
                read_segments(tmp_path / "segments.jsonl", pytest.fail)
            case _:
                assert _unknown_fields(text, demo.api) == set()


@each_block("toml")
def test_toml_is_read_by_the_product(block, tmp_path):
    text = block.text
    for left_out, stand_in in SECRETS.items():
        text = re.sub(left_out, stand_in, text)
    (path := tmp_path / "example.toml").write_text(text)
    readers = {"source": read_sources, "token": Tokens.read, "webhook": Webhooks.read, "detector": read_manifest}
    [kind] = readers.keys() & tomllib.loads(text)
    readers[kind](path)


@each_block("csv")
def test_tables_are_read_by_the_product(block):
    rows = len(block.text.splitlines()) - 1
    if "start" in block.text.splitlines()[0].split(","):
        guide = schedule_files.read(block.text.encode(), UTC)
        assert guide.channels
        assert guide.left_out == []
    else:
        assert [row.fault for row in attribute_table.read(block.text.encode())] == [None] * rows
