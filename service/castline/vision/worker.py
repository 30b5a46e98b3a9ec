"""Runs the stages in order, and writes their result as shots."""

from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import cv2
import numpy as np
from pydantic import TypeAdapter, ValidationError

from castline.errors import CastlineError
from castline.messages import Box, Shot, Track
from castline.messages.shots import Name
from castline.vision.decode import Video
from castline.vision.embed import embedded, summary
from castline.vision.networks import Networks, OnnxNetworks
from castline.vision.packs import Pack
from castline.vision.pieces import Piece, Sample, pieces
from castline.vision.sightings import Run, Sighting
from castline.vision.stills import decode_still
from castline.vision.thumbnails import thumbnail
from castline.vision.track import Tracker

SURE_SCORE = 0.75
"""A track needs one detection this certain, or a link to a track that had one. Hands and ornaments score less."""

_NAME: TypeAdapter[str | None] = TypeAdapter(Name | None)


class Worker:
    """Finds and describes the faces in videos. One worker may serve several videos, each from its own thread."""

    def __init__(self, pack: Pack) -> None:
        self.model: str = pack.name
        self._networks: Networks = OnnxNetworks(pack)

    def shots(self, video: Video, *, stream: str, cast: str | None = None) -> Generator[Shot, None, None]:
        """Yield shots of at most 2 s that cover the video. Closing the generator releases the file and its threads.

        If the file breaks off, a `CastlineError` follows the last shot that could be decoded.
        """
        _check_name("stream", stream)
        _check_name("cast", cast)
        fingerprint = video.fingerprint
        tracker = Tracker()
        with closing(_one_ahead(pieces(video.frames()))) as ahead:
            for piece in ahead:
                if piece.follows_cut:
                    tracker = Tracker()
                shot_id = f"{fingerprint}-{round(piece.start * 1000)}"
                runs = embedded(tracker.runs(self._sightings(piece)), self._networks)
                tracks, links = _tracks_and_links(runs, shot_id)
                yield Shot(
                    stream=stream,
                    cast=cast,
                    id=shot_id,
                    start=piece.start,
                    end=piece.end,
                    model=self.model,
                    tracks=tracks,
                    must_link=links,
                )

    def faces_in(self, image_bytes: bytes) -> list[Track]:
        """The faces in a JPEG, PNG or WebP image, the largest first, as tracks of one box at time 0."""
        image = decode_still(image_bytes)
        for side in 640, 160:
            scale = min(1, side / max(image.shape))
            small = cv2.resize(
                image, [max(1, round(n * scale)) for n in image.shape[1::-1]], interpolation=cv2.INTER_AREA
            )
            [faces] = self._sightings(Piece([Sample(small.astype(np.uint8), image, 0, 0, 0, 0)], follows_cut=True))
            if any(face.score >= SURE_SCORE for face in faces):
                break
        faces.sort(key=lambda face: -face.box[2:].prod())
        return _tracks_and_links(embedded([Run([face]) for face in faces], self._networks), "photo")[0]

    def _sightings(self, piece: Piece) -> list[list[Sighting]]:
        found = self._networks.detect([sample.small for sample in piece.samples])
        return [
            [Sighting.of(face, sample) for face in faces] for sample, faces in zip(piece.samples, found, strict=True)
        ]


def _check_name(role: str, name: str | None) -> None:
    try:
        _NAME.validate_python(name)
    except ValidationError as error:
        raise CastlineError(f"{name!r} cannot name a {role}; use 1 to 200 printable characters") from error


def _one_ahead(source: Generator[Piece, None, None]) -> Generator[Piece, None, None]:
    """Decode the next piece in another thread, while the networks are busy with this one."""
    with closing(source), ThreadPoolExecutor(1, "castline-decode") as decoder:
        coming = decoder.submit(next, source, None)
        while piece := coming.result():
            coming = decoder.submit(next, source, None)
            yield piece


def _tracks_and_links(runs: Iterable[Run], shot_id: str) -> tuple[list[Track], list[tuple[str, str]]]:
    tracks: list[Track] = []
    links = []
    for run in runs:
        previous = run.after and run.after.track
        if previous or any(face.score >= SURE_SCORE for face in run.sightings):
            track = _track(run, f"{shot_id}-{len(tracks)}")
            run.sightings[-1].track = track.id
            tracks.append(track)
            if previous:
                links.append((track.id, previous))
    return tracks, links


def _track(run: Run, track_id: str) -> Track:
    first, last = run.sightings[0].sample, run.sightings[-1].sample
    best = max(run.sightings, key=lambda face: face.quality)
    embedding, quality = summary(run)
    return Track(
        id=track_id,
        start=first.start,
        end=last.end,
        frames=last.last_frame - first.first_frame + 1,
        quality=round(quality, 3),
        embedding=embedding.astype(float).round(5).tolist(),
        boxes=[_box(face) for face in run.sightings],
        thumbnail=thumbnail(best.sample.detailed, best.box),
    )


def _box(face: Sighting) -> Box:
    """The part of the face's box that lies in the frame."""
    near, far = np.clip([face.box[:2], face.box[:2] + face.box[2:]], 0, 1).astype(float).round(4)
    left, top, width, height = np.round([*near, *(far - near)], 4).tolist()
    return face.sample.start, left, top, width, height
