"""The whole service over a data folder, with made-up people on several channels."""

import time
from contextlib import ExitStack, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal

from castline.gateway import Tokens, create_app, serving
from castline.gateway.tokens import Caller
from castline.runtime.directory import directing
from castline.runtime.keeping import Keeping
from castline.runtime.local import one_process
from castline.settings import Settings
from castline_client import Client
from tests.cast.studio import Studio
from tests.dashboard.network import ColourReader, thumbnail_of

MODEL = ColourReader.model
CALLERS = {
    "desk": Caller("desk", "write"),
    "wall": Caller("wall", "read"),
    "sport": Caller("sport", "write", frozenset({"sport"})),
}


class Channels:
    """Makes the shots of casts that have one stream each, whose clocks began four minutes ago."""

    def __init__(self):
        self.studio, self._clocks = Studio(), {}

    def shots(self, channel, *names, at=None, **options):
        """Close-ups of these people in turn. A tuple of names shares one shot."""
        start, shots = self._clocks.get(channel, time.time() - 240) if at is None else at, []
        for place, shown in enumerate(names):
            together = [shown] if isinstance(shown, str) else shown
            shot = self.studio.shot(*together, at=round(start + 2 * place), stream=channel, **options)
            pictured = zip(shot.tracks, map(thumbnail_of, together), strict=True)
            tracks = [track.model_copy(update={"thumbnail": thumbnail}) for track, thumbnail in pictured]
            shots.append(shot.model_copy(update={"cast": channel, "tracks": tracks}))
        self._clocks[channel] = shots[-1].end
        return shots

    def two_channels(self):
        """Ada is p1 of both. Bo is p2 of news, and Cy of sport."""
        news = self.shots("news", ("ada", "bo"), *["ada", "ada", "bo"] * 3)
        return news + self.shots("sport", ("ada", "cy"), *["ada", "cy"] * 3)

    def face(self, name):
        return self.studio.identity(name).tolist()


class Site(Channels):
    def __init__(self, data, database=None, webhooks=None):
        super().__init__()
        self.data, self._keeping, self._webhooks, self._running = data, Keeping(database=database), webhooks, None

    def start(self):
        self._running = ExitStack()
        enter = self._running.enter_context
        self._transport, self.archive = enter(one_process(self.data, Settings(), keeping=self._keeping))
        self.settle = enter(directing(self.archive, self._webhooks)).catch_up
        app = create_app(self.archive, self._transport, tokens=Tokens(CALLERS), photos=ColourReader)
        self.url = enter(enter(start_blocking_portal()).wrap_async_context_manager(serving(app, "127.0.0.1", 0)))
        self.clients = {token: enter(Client(self.url, token)) for token in CALLERS}
        self.directory, self.cast = self.clients["desk"].directory(), self.clients["desk"].cast
        self.http = enter(httpx2.Client(base_url=f"{self.url}/v1/", trust_env=False, timeout=30))

    def stop(self):
        self._running.close()

    def restart(self):
        self.stop()
        self.start()

    def send(self, shots):
        assert not any(self._transport.accept(shots))
        self.settle()

    def air(self, *arguments, **options):
        self.send(self.shots(*arguments, **options))

    def enrol(self, name, face, **options):
        return self.directory.enrol(name, [self.face(face)], model=MODEL, **options)

    def ask(self, route, token="desk", json=None, **query):
        headers = {"Authorization": f"Bearer {token}"}
        return self.http.request("POST" if json else "GET", route, params=query or None, json=json, headers=headers)

    def get(self, route, token="desk", **query):
        return self.ask(route, token, **query).raise_for_status().json()

    def identity_of(self, cast, person):
        return self.cast(cast).person(person).identity

    def groups(self, token="desk"):
        found = self.clients[token].directory().identities()
        return sorted(sorted(f"{each.cast} {each.person.id}" for each in identity.people) for identity in found)


@contextmanager
def running(*arguments, **options):
    (site := Site(*arguments, **options)).start()
    try:
        yield site
    finally:
        site.stop()
