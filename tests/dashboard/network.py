"""Several channels with the same made-up people, and photos of them that need no face model."""

import asyncio
import io
import time
from contextlib import asynccontextmanager

import httpx2
from PIL import Image, UnidentifiedImageError

from castline.errors import CastlineError
from castline.messages import Track
from castline.simulator.avatars import avatar
from tests.cast.studio import Studio
from tests.gateway.service import service

COLOURS = {
    "ada": (200, 0, 0),
    "bo": (0, 200, 0),
    "cy": (0, 0, 200),
    "di": (200, 200, 0),
    "stranger": (0, 200, 200),
}
SIDE = 64


def thumbnail_of(name):
    return avatar(sum(name.encode()), 1.0)


def photo(*names, take=0, file_name="photo.png"):
    """For `set_input_files`: a square of each person's colour. Each `take` gives a somewhat different face."""
    image = Image.new("RGB", (SIDE * max(len(names), 1), SIDE))
    for place, name in enumerate(names):
        image.paste(COLOURS[name], (SIDE * place, 0, SIDE * (place + 1), SIDE))
    image.putpixel((0, 0), (take, 0, 0))
    image.save(file := io.BytesIO(), "PNG")
    return {"name": file_name, "mimeType": "image/png", "buffer": file.getvalue()}


class ColourReader:
    model = "made-up"

    def faces_in(self, image_bytes):
        try:
            image = Image.open(io.BytesIO(image_bytes))
        except UnidentifiedImageError:
            raise CastlineError("the photo is no JPEG, PNG or WebP image") from None
        studio, squares = Studio(seed=100 + image.getpixel((0, 0))[0], noise=0.4), image.width // SIDE
        return [
            Track(
                id=name,
                start=0,
                end=0,
                quality=0.9,
                embedding=studio.face(name).tolist(),
                boxes=[(0.0, (place + 0.25) / squares, 0.25, 0.5 / squares, 0.5)],
                thumbnail=thumbnail_of(name),
            )
            for place in range(squares)
            for name, colour in COLOURS.items()
            if image.getpixel((SIDE * place + 1, 1)) == colour
        ]


class Network:
    """Each channel is a cast with one stream, whose clock began ten minutes ago."""

    def __init__(self, running, api):
        self.url, self.archive, self.api = running.url, running.archive, api
        self.send, self._studio, self._clocks = running.send, Studio(), {}
        self.director = running.director

    async def air(self, channel, *names, at=None, **options):
        """Close-ups of these people in turn, which the directory has read. A tuple of names shares one shot."""
        start, shots = at or self._clocks.get(channel, time.time() - 600), []
        for place, shown in enumerate(names):
            together = [shown] if isinstance(shown, str) else shown
            each = {"thumbnail": thumbnail_of(together[0])} | options.get("each", {})
            fields = options | {"at": start + 2 * place, "stream": channel, "each": each}
            shots.append(self._studio.shot(*together, **fields).model_copy(update={"cast": channel}))
        self._clocks[channel] = shots[-1].end
        assert not any(await self.send(shots))
        await asyncio.to_thread(self.director.catch_up)

    async def get(self, route, **query):
        return (await self.api.get(f"/v1/{route}", params=query)).raise_for_status().json()

    async def post(self, route, **body):
        return (await self.api.post(f"/v1/{route}", json=body)).raise_for_status().json()

    async def enrol(self, name, face, **fields):
        """Returns the identity."""
        faces = [{"embedding": self._studio.identity(face).tolist()}]
        entry = {"name": name, "faces": faces, "model": ColourReader.model} | fields
        return (await self.post("gallery", entries=[entry]))["entries"][0]["identity"]


@asynccontextmanager
async def network(secret=None, **options):
    """`secret` is the token with which the test itself calls the API."""
    headers = {"Authorization": f"Bearer {secret}"} if secret else {}
    async with (
        service(photos=ColourReader, **options) as running,
        httpx2.AsyncClient(base_url=running.url, headers=headers, trust_env=False, timeout=30) as api,
    ):
        yield Network(running, api)
