import httpx2
import pytest

from castline.errors import CastlineError
from castline.gateway import Tokens
from castline.gateway.tokens import ticket
from castline.runtime.running import Door
from tests.cli.command import lines_of
from tests.gateway.service import broadcast, service

WALL, DESK = "w" * 16, "d" * 16
FILE = f"""
[[token]]
name = "wall"
role = "read"
secret = "{WALL}"

[[token]]
name = "desk"
role = "write"
secret = "{DESK}"
casts = ["news"]
"""
NAMING = {"action": "name", "person": "p1", "name": "Ada", "by": "someone else"}


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


@pytest.fixture
async def guarded(tmp_path):
    (path := tmp_path / "tokens.toml").write_text(FILE, "utf-8-sig", newline="\r\n")
    async with (
        service(broadcast(5) + broadcast(5, "sport"), tokens=Tokens.read(path)) as running,
        httpx2.AsyncClient(base_url=running.url, trust_env=False) as client,
    ):
        yield client


async def test_every_route_needs_a_token_that_is_for_its_cast(guarded):
    paths = (await guarded.get("/openapi.json")).json()["paths"]
    routes = [(method, path) for path in paths if path.startswith("/v1/") for method in paths[path]]
    assert len(routes) > 20
    for method, path in routes:
        url = path.format(cast="sport", person="p1", identity="i1")
        if path != "/v1/session":
            for headers in {}, bearer("x" * 16):
                assert (await guarded.request(method, url, headers=headers)).status_code == 401, path
        if "{cast}" in path:
            assert (await guarded.request(method, url, headers=bearer(DESK))).status_code == 403, path
    assert [cast["name"] for cast in (await guarded.get("/v1/casts", headers=bearer(DESK))).json()["casts"]] == ["news"]


async def test_only_a_writer_writes_and_signs_with_the_tokens_name(guarded):
    enrolment = {"name": "Bo", "faces": [{"embedding": [1.0] * 128}]}
    for route, body in ("casts/news/corrections", NAMING), ("casts/news/watchlist", enrolment), ("shots", {}):
        assert (await guarded.post(f"/v1/{route}", json=body, headers=bearer(WALL))).status_code == 403
    assert (await guarded.post("/v1/casts/news/corrections", json=NAMING, headers=bearer(DESK))).json()["by"] == "desk"
    shots = lines_of([broadcast(6)[-1], broadcast(6, "sport")[-1]])
    receipt = (await guarded.post("/v1/shots", content=shots, headers=bearer(DESK))).json()
    assert (receipt["accepted"], [each["line"] for each in receipt["refused"]]) == (1, [2])


async def test_a_session_cookie_stands_for_its_token_until_it_ends(guarded):
    signed_in = await guarded.post("/v1/session", json={"token": WALL})
    assert "HttpOnly" in signed_in.headers["set-cookie"]
    assert WALL not in signed_in.headers["set-cookie"]
    assert (await guarded.get("/v1/session")).json()["name"] == "wall"
    assert (await guarded.get("/v1/casts", headers={"Sec-Fetch-Site": "cross-site"})).status_code == 403
    for cookie in ticket(WALL, until=1), ticket("x" * 16, until=2**40), "x.y":
        assert (await guarded.get("/v1/casts", headers={"Cookie": f"castline_session={cookie}"})).status_code == 401
    assert (await guarded.post("/v1/session", json={"token": "x" * 5000})).status_code == 413


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("casts", "cast", "token 2 has an unknown key"),
        (DESK, "short", "token 2 needs a secret"),
        (DESK, WALL, "token 2 repeats"),
        ('"read"', '"admin"', "token 1 needs a role"),
        (f'"{DESK}"', DESK, r"not TOML \(line 10"),
    ],
)
def test_a_wrong_file_of_tokens_is_refused_and_not_quoted(tmp_path, old, new, cause):
    (path := tmp_path / "tokens.toml").write_text(FILE.replace(old, new))
    with pytest.raises(CastlineError, match=cause) as refusal:
        Tokens.read(path)
    assert DESK not in str(refusal.value)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "castline.example"])
def test_any_address_but_loopback_needs_tokens(host):
    with pytest.raises(CastlineError, match="--tokens"):
        Door(host, 0, None)
