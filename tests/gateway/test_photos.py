"""Search and enrolment, with the real models on real footage."""

import asyncio
import io

import av
import pytest

from castline.vision import Video, Worker, load_pack
from castline_client import ApiError, Client
from tests.gateway.service import service


def frame_at(path, seconds):
    with av.open(path) as container:
        return next(frame for frame in container.decode(video=0) if frame.time >= seconds).to_image()


def encoded(image):
    image.save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def crop_of(path, track):
    time, left, top, width, height = track.boxes[0]
    image = frame_at(path, time)
    edges = left - width / 2, top - height / 2, left + 1.5 * width, top + 1.5 * height
    return image.crop([round(edge * side) for edge, side in zip(edges, image.size * 2, strict=True)])


async def test_a_photo_finds_and_enrols_its_person(shared):
    path, worker = shared / "videos" / "kitchen.mp4", Worker(load_pack(shared / "models"))
    shots = await asyncio.to_thread(lambda: list(worker.shots(Video(str(path)), stream="kitchen")))
    track = max((track for shot in shots for track in shot.tracks), key=lambda track: track.quality * track.frames)
    face = crop_of(path, track)
    (pair := face.resize((2 * face.width, face.height))).paste(face, (0, 0))
    pair.paste(face, (face.width, 0))

    def analyse(url):
        with Client(url) as client:
            cast = client.cast("kitchen")
            enrolled = cast.enrol("Ada", [encoded(face)]).person
            assert cast.person(enrolled).thumbnail
            client.send(shots)
            best, *others = cast.search(encoded(face))
            assert (best.person.id, best.person.name) == (enrolled, "Ada")
            assert best.similarity > 0.7 > others[0].similarity
            assert any(each.start <= track.start < each.end for each in cast.appearances(enrolled))
            for photo, cause in (
                (b"text", "no JPEG"),
                (encoded(face.point(lambda _: 9)), "no face"),
                (encoded(pair), "several"),
            ):
                with pytest.raises(ApiError, match=cause):
                    cast.enrol("Bo", [photo])
            with pytest.raises(ApiError, match="dimension 128, not 2"):
                cast.search([1, 0])
            with pytest.raises(ApiError, match=f"that of {enrolled}, who has another name") as asked:
                cast.enrol("A. L.", [encoded(face)])
            assert asked.value.code == "confirm"
            assert cast.enrol("A. L.", [encoded(face)], person=enrolled).person == enrolled
            assert cast.person(enrolled).name == "Ada"
            cast.name(stranger := others[-1].person.id, "Bo")
            with pytest.raises(ApiError, match="confirm with"):
                cast.enrol("Bo", [encoded(face)])
            assert cast.enrol("Bo", [encoded(face)], force=True).person == stranger

    async with service(photos=lambda: worker) as running:
        await asyncio.to_thread(analyse, running.url)
