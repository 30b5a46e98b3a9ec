import json
from urllib.parse import quote

import pytest

from castline.errors import CastlineError
from castline.gateway.web import access
from castline.gateway.web import intake as limits
from tests.gateway.parts import Script


def line(id="s1", model="test", embedding=(1.0, 0.0)):
    track = {"id": f"{id}t", "start": 0, "end": 1, "embedding": embedding}
    return json.dumps({"stream": "news", "id": id, "start": 0, "end": 1, "model": model, "tracks": [track]})


def error_of(response):
    assert set(response.json()["error"]) == {"code", "message"}
    return response.status_code, response.json()["error"]["code"]


async def test_good_lines_count_and_the_others_are_listed_by_number(client, intake):
    lines = [line("a"), "", line("b", model="other"), "{oops", line("c", embedding=[0, 0]), line("d")]
    response = await client.post("/v1/shots", content="\r\n".join(lines).encode("utf-8-sig") + b"\n\xff")
    assert (response.status_code, response.json()["accepted"]) == (200, 2)
    reasons = {refused["line"]: refused["reason"] for refused in response.json()["refused"]}
    assert list(reasons) == [3, 4, 5, 7]
    assert reasons[3] == "another model"
    assert "all zeros" in reasons[5]
    assert [shot.id for shot in intake.shots] == ["a", "d"]


@pytest.mark.parametrize("kind", ["application/json", "application/x-www-form-urlencoded", "multipart/form-data"])
async def test_any_content_type_will_do(client, kind):
    response = await client.post("/v1/shots", content=line(), headers={"Content-Type": kind})
    assert response.json() == {"accepted": 1, "refused": []}


@pytest.mark.parametrize(("body", "refused"), [("", 0), ("nonsense", 1), (line(model="other"), 1)])
async def test_a_body_without_a_good_line_is_an_error(client, body, refused):
    response = await client.post("/v1/shots", content=body)
    assert error_of(response) == (422, "invalid")
    assert len(response.json()["refused"]) == refused


async def test_bodies_past_the_limits_are_refused_whole(client, intake, monkeypatch):
    async def in_chunks():
        for _ in range(100):
            yield f"{line()}\n".encode()

    monkeypatch.setattr(access, "MAX_BODY_BYTES", 2000)
    monkeypatch.setattr(limits, "MAX_LINES", 3)
    for body in (line() + " " * 2000, in_chunks(), f"{line()}\n" * 4):
        assert error_of(await client.post("/v1/shots", content=body)) == (413, "too_large")
    assert intake.shots == []


async def test_a_store_that_fails_is_a_503_with_its_message(client, intake):
    intake.failure = CastlineError("the disk is full; make room")
    response = await client.post("/v1/shots", content=line())
    assert error_of(response) == (503, "unavailable")
    assert response.json()["error"]["message"] == "the disk is full; make room"


async def test_people_come_in_pages_by_screen_time(client, archive):
    Script().show("p1", 0, 1).show("p2", 1, 4).assign("t", "p4", 0, 9).show("p3", 4, 6).play(archive)
    first = (await client.get("/v1/casts/news/people?limit=2")).json()
    rest = (await client.get(f"/v1/casts/news/people?offset={first['next_offset']}")).json()
    assert [person["id"] for person in first["people"] + rest["people"]] == ["p2", "p3", "p1"]
    assert (first["epoch"], first["seq"], first["total"], rest["next_offset"]) == ("first", 11, 3, None)
    assert first["people"][1].pop("version")
    assert first["people"][1] == {
        "former": False,
        "id": "p3",
        "name": None,
        "shared_name": False,
        "identity": None,
        "listed": True,
        "hidden": False,
        "not_a_face": False,
        "watched": False,
        "screen_time": 2,
        "still_time": 0,
        "appearances": 1,
        "first_seen": 4,
        "last_seen": 6,
        "on_air": True,
        "on_air_since": 4,
        "on_air_as_still": False,
        "thumbnail": None,
    }
    assert (await client.get("/v1/casts/news/people?unlisted=true")).json()["total"] == 4


@pytest.mark.parametrize("name", ["a/people/b", "<b> & ü?#", "100%2F", "新闻 +1"])
async def test_any_text_can_name_a_cast_or_a_track(client, archive, name):
    Script(name).assign(name, "p1", 0, 1, jpeg=b"\xff\xd8face").merge("p1", "p2").watch(0, 1).play(archive)
    path = f"/v1/casts/{quote(name, safe='')}"
    assert (await client.get("/v1/casts")).json() == {"casts": [(await client.get(path)).json()], "simulated": False}
    person = (await client.get(f"{path}/people/p1")).json()
    assert person["id"] == "p2"
    face = await client.get(person["thumbnail"])
    assert (face.headers["content-type"], face.content) == ("image/jpeg", b"\xff\xd8face")


async def test_every_error_has_one_shape(client, archive):
    Script().play(archive)
    missing = ["none/people", "none/events", "news/people/p1", "news/thumbnail?track=t", "a/b/people", "%ff"]
    for path in [*(f"/v1/casts/{rest}" for rest in missing), "/docs", "/static/none.js"]:
        assert error_of(await client.get(path)) == (404, "not_found")
    for rest in ("people?limit=0", f"people?offset={10**30}", "people?unlisted=maybe", "thumbnail", "events?after=x"):
        assert error_of(await client.get(f"/v1/casts/news/{rest}")) == (422, "invalid")
    assert error_of(await client.get("/v1/shots")) == (405, "method_not_allowed")


async def test_probes_follow_the_intake(client, intake):
    async def statuses():
        return [(await client.get(path)).status_code for path in ("/healthz", "/readyz")]

    assert await statuses() == [200, 200]
    intake.is_ready = False
    assert await statuses() == [200, 503]
    intake.is_alive = False
    assert await statuses() == [503, 503]


async def test_metrics_and_schema_are_served(client):
    await client.post("/v1/shots", content=line())
    assert 'castline_gateway_lines_total{result="accepted"}' in (await client.get("/metrics")).text
    schema = (await client.get("/openapi.json")).json()
    assert {"/v1/shots", "/v1/casts", "/v1/casts/{cast}/people", "/v1/casts/{cast}/events"} <= set(schema["paths"])
    assert "HTTPValidationError" not in schema["components"]["schemas"]


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("LOCALHOST", 200), ("[::1]:80", 200), ("other.test", 403), ("127.0.0.1.other.test", 403)],
)
async def test_a_foreign_host_header_is_refused_on_loopback(client, host, status):
    assert (await client.get("/v1/casts", headers={"Host": host})).status_code == status


async def test_other_origins_can_neither_write_nor_embed(client, intake):
    for headers in ({"Origin": "http://other.test"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert error_of(await client.post("/v1/shots", content=line(), headers=headers)) == (403, "forbidden")
    assert intake.shots == []
    own = await client.post("/v1/shots", content=line(), headers={"Origin": str(client.base_url).rstrip("/")})
    assert own.status_code == 200
    headers = (await client.get("/")).headers
    assert "default-src 'none'" in headers["content-security-policy"]
    assert (headers["cross-origin-resource-policy"], headers["cache-control"]) == ("same-origin", "no-store")
