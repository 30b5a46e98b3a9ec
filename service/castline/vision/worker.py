"""Runs the stages in order, and writes their result as shots."""

import base64
from collections.abc import Collection, Generator, Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter, ValidationError

from castline.errors import CastlineError
from castline.messages import Box, Shot, Track
from castline.messages.shots import Name, NameCaption
from castline.vision import ids
from castline.vision.ahead import ahead
from castline.vision.arrays import Image
from castline.vision.faces.cues import cues_of
from castline.vision.faces.embed import embedded, summary
from castline.vision.faces.frame_choice import chosen_times
from castline.vision.faces.search import Search, sightings_in_photo
from castline.vision.faces.sightings import Run, Sighting
from castline.vision.faces.stills import Stills
from castline.vision.faces.thumbnails import KEPT_BYTES, KEPT_SIDE, head_and_shoulders, thumbnail
from castline.vision.faces.track import Tracker
from castline.vision.models.devices import networks_on
from castline.vision.models.networks import Networks
from castline.vision.models.packs import Pack
from castline.vision.pictures.frames import Signalling, Source
from castline.vision.pictures.miniatures import Miniature
from castline.vision.pictures.photos import decode_photo
from castline.vision.pictures.pieces import Piece, Sample, pieces
from castline.vision.process import prepare_for_video
from castline.vision.text.models import TextModels
from castline.vision.text.reader import NameReader

PIECES_AHEAD = 2
"""Between two stages. Pieces differ in cost, so with fewer a core would often stand idle."""

_NAME: TypeAdapter[str | None] = TypeAdapter(Name | None)


class Seen(NamedTuple):
    shot: Shot
    frames: dict[float, Image]
    """Those that are worth keeping, by their time."""
    latest: Image


class Worker:
    """Finds and describes the faces in video. One worker may serve several sources, each from its own thread.

    `device` is `cpu`, `cuda`, `auto`, or a back end. `every_frame` examines all frames, as a slow reference.
    `read_names` gives a track the name that the picture prints for it, and `text_model` is a recogniser for that.
    """

    def __init__(
        self,
        pack: Pack,
        device: str | Networks = "cpu",
        *,
        every_frame: bool = False,
        read_names: bool = False,
        text_model: Path | None = None,
    ) -> None:
        self._networks = networks_on(device, pack) if isinstance(device, str) else device
        self._every_frame = every_frame
        self._text_models = TextModels(text_model) if read_names else None
        self.model: str = pack.name
        self.device: str = self._networks.device

    def shots(self, source: Source, *, stream: str, cast: str | None = None) -> Generator[Shot, None, None]:
        """Yield shots of at most 2 s. Closing the generator releases the source and the threads.

        If a file breaks off, a `CastlineError` follows the last shot that could be decoded.
        """
        with closing(self.seen(source, stream=stream, cast=cast)) as seen:
            yield from (each.shot for each in seen)

    def seen(self, source: Source, *, stream: str, cast: str | None = None) -> Generator[Seen, None, None]:
        """The same shots, with their pictures."""
        _check_name("stream", stream)
        _check_name("cast", cast)
        prepare_for_video()
        fingerprint = source.fingerprint
        tracker, stills = Tracker(), Stills()
        names = NameReader(self._text_models) if self._text_models else None
        with ExitStack() as stack:
            searched = stack.enter_context(closing(ahead(self._searched(source), PIECES_AHEAD, "search")))
            stack.callback(source.stop)  # First, or the threads would wait for a silent feed.
            for piece, faces in searched:
                if piece.follows_cut:
                    tracker = Tracker()
                shot_id = ids.shot_id(fingerprint, piece.start)
                runs = list(embedded(tracker.runs(faces), self._networks))
                tracks, links = _tracks_and_links(runs, shot_id, stills.among(runs))
                sent = [run for run in runs if run.sightings[-1].track]
                captions = names.captions(piece, sent) if names else {}
                shot = Shot(
                    stream=stream,
                    cast=cast,
                    id=shot_id,
                    start=piece.start,
                    end=piece.end,
                    model=self.model,
                    tracks=_captioned(tracks, captions),
                    must_link=links,
                )
                shot = source.marked(shot) if isinstance(source, Signalling) else shot
                images = {sample.start: sample.image for sample in piece.samples}
                times = sorted({*chosen_times(sent), *(caption.time for caption in captions.values())})
                yield Seen(shot, {time: images[time] for time in times}, piece.samples[-1].image)

    def faces_in(self, image_bytes: bytes) -> list[Track]:
        """The faces in a JPEG, PNG or WebP image, the largest first, as tracks of one box at time 0."""
        image = decode_photo(image_bytes)
        photo = Sample(image, Miniature(image), rate=0, start=0, end=0)
        faces = sightings_in_photo(photo, self._networks)
        faces.sort(key=lambda face: -face.box[2:].prod())
        return _tracks_and_links(embedded([Run([face]) for face in faces], self._networks), "photo")[0]

    def head_and_shoulders(self, image_bytes: bytes, face: Track) -> Track:
        """A photo's largest face, with a larger thumbnail that it is embedded from. Doing it twice changes nothing."""
        jpeg, image = image_bytes, decode_photo(image_bytes)
        is_small_square = image.shape[0] == image.shape[1] <= KEPT_SIDE and len(jpeg) <= KEPT_BYTES
        if not (is_small_square and jpeg.startswith(b"\xff\xd8")):
            jpeg = head_and_shoulders(image, np.array(face.boxes[0][1:], np.float32))
            face = next(iter(self.faces_in(jpeg)), face)
        return face.model_copy(update={"thumbnail": base64.b64encode(jpeg).decode()})

    def _searched(self, source: Source) -> Generator[tuple[Piece, list[list[Sighting]]], None, None]:
        search = Search(self._networks, thorough=self._every_frame)
        with closing(ahead(pieces(source, every=self._every_frame), PIECES_AHEAD, "decode")) as decoded:
            for piece in decoded:
                yield piece, search.sightings(piece)


def _check_name(role: str, name: str | None) -> None:
    try:
        _NAME.validate_python(name)
    except ValidationError as error:
        raise CastlineError(f"{name!r} cannot name a {role}; use 1 to 200 printable characters") from error


def _tracks_and_links(
    runs: Iterable[Run], shot_id: str, stills: Collection[Run] | None = None
) -> tuple[list[Track], list[tuple[str, str]]]:
    tracks: list[Track] = []
    links = []
    for run in runs:
        previous = run.after and run.after.track
        if previous or run.is_sure:
            track = _track(run, ids.track_id(shot_id, len(tracks)), None if stills is None else run in stills)
            run.sightings[-1].track = track.id
            tracks.append(track)
            if previous:
                links.append((track.id, previous))
    return tracks, links


def _captioned(tracks: list[Track], captions: dict[Run, NameCaption]) -> list[Track]:
    by_track = {run.sightings[-1].track: caption for run, caption in captions.items()}
    return [each.model_copy(update={"caption": by_track[each.id]}) if each.id in by_track else each for each in tracks]


def _track(run: Run, track_id: str, still: bool | None) -> Track:
    first, last = run.sightings[0].sample, run.sightings[-1].sample
    embedding, quality = summary(run)
    return Track(
        id=track_id,
        start=first.start,
        end=last.end,
        frames=max(1, round((last.end - first.start) * first.rate)),
        quality=round(quality, 3),
        embedding=embedding.astype(float).round(5).tolist(),
        boxes=[_box(face) for face in run.sightings],
        thumbnail=thumbnail(run.best),
        still=still,
        **cues_of(run),
    )


def _box(face: Sighting) -> Box:
    """The part of the face's box that lies in the frame."""
    near, far = np.clip([face.box[:2], face.box[:2] + face.box[2:]], 0, 1).astype(float).round(4)
    left, top, width, height = np.round([*near, *(far - near)], 4).tolist()
    return face.sample.start, left, top, width, height
