"""Signing out on one gateway. tests/integration has it across two."""

import asyncio
import hashlib
import hmac
import time
from contextlib import asynccontextmanager

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castline.archive import Archive, sign_outs
from castline.errors import AwayError, CastlineError
from castline.gateway import Tokens, create_app, serving
from castline.gateway.tokens import SESSION_SECONDS, Caller
from castline.gateway.web import desk
from castline.gateway.web import sign_outs as gateway_side
from castline.messages.letters import of_sign_out
from castline.messages.sign_outs import SignOut
from castline.runtime.local import one_process
from castline.settings import Settings
from tests.gateway.parts import MemoryIntake
from tests.gateway.service import broadcast

WALL, DESK = "w" * 16, "d" * 16
TOKENS = Tokens({WALL: Caller("wall", "read", frozenset(["news"])), DESK: Caller("desk", "write")})


class Gateway:
    def __init__(self, client, archive):
        self.client, self.archive = client, archive

    async def sign_in(self, secret=WALL):
        cookie = (await self.client.post("/v1/session", json={"token": secret})).cookies["castline_session"]
        self.client.cookies.clear()
        return cookie

    def sign_out(self, cookie):
        return self.client.delete("/v1/session", headers=with_cookie(cookie))

    async def statuses(self, *cookies):
        return [(await self.client.get("/v1/session", headers=with_cookie(each))).status_code for each in cookies]


def with_cookie(cookie):
    return {"Cookie": f"castline_session={cookie}"}


def as_released(secret, until):
    return f"{until}.{hmac.digest(hashlib.sha256(secret.encode()).digest(), str(until).encode(), 'sha256').hex()}"


@asynccontextmanager
async def gateway_on(archive, intake, **options):
    async with (
        serving(create_app(archive, intake, tokens=TOKENS, **options), "127.0.0.1", 0) as url,
        httpx2.AsyncClient(base_url=url, trust_env=False, timeout=30) as client,
    ):
        yield Gateway(client, archive)


@asynccontextmanager
async def whole_service(data=None):
    with one_process(data, Settings()) as (transport, archive):
        await transport.submit(broadcast(3))
        async with gateway_on(archive, transport) as gateway:
            yield gateway


async def test_a_copy_of_the_cookie_stays_dead_after_a_restart_and_other_browsers_stay_in(tmp_path):
    until = int(time.time()) + SESSION_SECONDS
    async with whole_service(tmp_path) as gateway:
        ended = [await gateway.sign_in(), as_released(WALL, until)]
        others = [await gateway.sign_in(), as_released(WALL, until - 1), as_released(DESK, until)]
        assert await gateway.statuses(*ended) == [200, 200]
        for cookie in ended:
            answer = await gateway.sign_out(cookie)
            assert (answer.status_code, "Max-Age=0" in answer.headers["set-cookie"]) == (204, True)
        assert await gateway.statuses(*ended, *others) == [401, 401, 200, 200, 200]
        refusal = await gateway.client.get("/v1/casts", headers=with_cookie(ended[0]))
        assert "Max-Age=0" in refusal.headers["set-cookie"]
    async with whole_service(tmp_path) as gateway:
        assert await gateway.statuses(*ended, *others, await gateway.sign_in()) == [401, 401, 200, 200, 200, 200]
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("*.db*"))
    assert not any(secret.encode() in stored for secret in (WALL, *(each.rpartition(".")[2] for each in ended)))


async def test_a_sign_out_ends_the_event_streams_of_that_cookie_only():
    async with whole_service() as gateway:
        mine, theirs = await gateway.sign_in(), await gateway.sign_in()
        one, other = (
            gateway.client.stream("GET", "/v1/casts/news/events", headers=with_cookie(each)) for each in (mine, theirs)
        )
        async with one as ending, other as lasting:
            await gateway.sign_out(mine)
            naming = {"action": "name", "person": "p1", "name": "Ada"}
            await gateway.client.post(
                "/v1/casts/news/corrections", json=naming, headers={"Authorization": f"Bearer {DESK}"}
            )
            async with asyncio.timeout(30):
                assert b"Ada" not in await ending.aread()
                lines = lasting.aiter_lines()
                while "Ada" not in await anext(lines):
                    pass
                await lines.aclose()


async def test_strangers_and_repeats_store_nothing_and_a_flood_is_refused(monkeypatch):
    monkeypatch.setattr(gateway_side, "MAX_AN_HOUR", 2)
    async with whole_service() as gateway:
        cookie = await gateway.sign_in()
        for each in "", "x.y", as_released("x" * 16, 2**40), as_released(WALL, 1), cookie, cookie, cookie:
            assert (await gateway.sign_out(each)).status_code == 204
        assert len(rows_of(gateway.archive)) == 1
        flood = [(await gateway.sign_out(await gateway.sign_in())).status_code for _ in range(5)]
        assert 429 in flood
        assert (await gateway.sign_out(await gateway.sign_in(DESK))).status_code == 204


async def test_a_sign_out_that_is_not_stored_or_not_archived_is_an_error(monkeypatch):
    class Stalled(MemoryIntake):
        async def submit(self, messages):
            if self.failure:
                raise self.failure
            return [None] * len(messages)

    monkeypatch.setattr(desk, "WAIT_SECONDS", 0.05)
    async with gateway_on(Archive(), intake := Stalled()) as gateway:
        cookie = await gateway.sign_in()
        for intake.failure in CastlineError("the disk is full"), None:
            answer = await gateway.sign_out(cookie)
            assert (answer.status_code, "set-cookie" in answer.headers) == (503, False)
            assert "still signed in" in answer.json()["error"]["message"]


async def test_a_request_reads_no_database_so_an_outage_lets_the_same_people_in(monkeypatch):
    def away():
        raise AwayError("the database is away")

    async with whole_service() as gateway:
        ended, other = await gateway.sign_in(), await gateway.sign_in()
        await gateway.sign_out(ended)
        monkeypatch.setattr(gateway.archive, "looking", away)
        assert await gateway.statuses(ended, other, await gateway.sign_in()) == [401, 200, 200]


async def test_a_gateway_takes_no_cookie_while_its_archive_may_lack_a_sign_out(intake):
    caught_up = asyncio.Event()
    async with gateway_on(Archive(), intake, is_whole=caught_up.is_set) as gateway:
        assert await gateway.statuses(cookie := await gateway.sign_in()) == [503]
        caught_up.set()
        assert await gateway.statuses(cookie) == [200]


def sign_out(number, until, token="wall"):
    return SignOut(token=token, digest=f"{number:064x}", until=until)


def rows_of(archive):
    with archive.looking() as session:
        return session.rows("SELECT token, until FROM sign_outs ORDER BY until")


def test_a_sign_out_ages_out_with_its_cookie_and_a_token_has_only_so_many(archive, clock, monkeypatch):
    monkeypatch.setattr(sign_outs, "MAX_PER_TOKEN", 2)
    cookies = [sign_out(0, 5, "desk"), *(sign_out(until, until) for until in (10, 20, 30, 40, 40))]
    archive.apply([], letters=[*map(of_sign_out, cookies), of_sign_out(cookies[0])._replace(content=b"{}")])
    assert rows_of(archive) == [("desk", 5), ("wall", 20), ("wall", 30), ("wall", 40)]
    clock.now = 31
    archive.age()
    assert rows_of(archive) == [("wall", 40)]


@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(0, 12), st.sampled_from(["wall", "desk"])), max_size=25))
def test_past_the_limit_no_cookie_comes_back_and_no_newer_one_ends(signed_out):
    archive, known, cookies = Archive(), None, [sign_out(number, *each) for number, each in enumerate(signed_out)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sign_outs, "MAX_PER_TOKEN", 3)
        for count, cookie in enumerate(cookies, 1):
            archive.apply([], letters=[of_sign_out(cookie)])
            with archive.looking() as session:
                known = sign_outs.read(session, known)
            assert all(map(known.covers, cookies[:count]))
            assert not any(map(known.covers, [sign_out(99, 13), sign_out(99, 0, "another")]))
            assert len(rows_of(archive)) <= 2 * (3 + 1)
