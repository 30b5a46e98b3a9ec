"""`castline watch`: from video to a live cast list, in one process."""

import asyncio
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli import options, video_options
from castline.cli.outputs import print_casts, warn
from castline.errors import CastlineError
from castline.settings import Settings

if TYPE_CHECKING:
    from castline.runtime.watching.lineup import Lineup


def watch(
    sources: video_options.Sources = None,
    listed: video_options.SourcesFile = None,
    programme: video_options.Programme = None,
    aired: video_options.Aired = None,
    models: options.Models = None,
    device: video_options.Device = video_options.DeviceName.AUTO,
    cast: options.Cast = None,
    realtime: video_options.Realtime = False,
    silence_seconds: video_options.Silence = video_options.SILENCE_SECONDS,
    read_names: video_options.ReadNames = True,
    text_model: video_options.TextModel = None,
    every_frame: Annotated[
        bool, typer.Option("--every-frame", envvar="CASTLINE_EVERY_FRAME", help="Examine every frame. It is slow.")
    ] = False,
    captions: Annotated[
        Path | None,
        typer.Option(
            envvar="CASTLINE_CAPTIONS", metavar="FILE", help="Guess names from the WebVTT or SRT captions of one file."
        ),
    ] = None,
    captions_offset: Annotated[
        str | None,
        typer.Option(
            envvar="CASTLINE_CAPTIONS_OFFSET", metavar="TIME", help="The captions' time at the video's first frame."
        ),
    ] = None,
    serve: Annotated[
        bool, typer.Option(envvar="CASTLINE_SERVE", help="Without the page, print the cast and exit at the end.")
    ] = True,
    shots: Annotated[
        Path | None, typer.Option(envvar="CASTLINE_SHOTS", metavar="FILE", help="Record the shots as JSON lines.")
    ] = None,
    events: options.Events = None,
    data: options.Data = None,
    host: options.Host = options.HOST,
    port: options.Port = options.PORT,
    tokens: options.Tokens = None,
    webhooks: options.WebhooksFile = None,
    accept_names: options.AcceptNames = None,
    strictness: options.Strictness = Settings.strictness,
    retention_days: options.Retention = Settings.retention_days,
    database: options.Database = None,
    media: options.Media = None,
    face_days: options.FaceDays = None,
    record_days: options.RecordDays = None,
    log_days: options.LogDays = None,
) -> None:
    """Find who is in videos and live feeds, and show them on a web page as they appear."""
    from castline.captions import Captions
    from castline.messages import Shot
    from castline.runtime.accepting import accepting
    from castline.runtime.directory import directing
    from castline.runtime.files import json_lines
    from castline.runtime.local import one_process
    from castline.runtime.running import Door, dashboard, run_until_stopped
    from castline.runtime.watching.indexed import Indexed
    from castline.runtime.watching.lineup import Lineup, check_that_one_opens
    from castline.runtime.watching.listing import Listing
    from castline.runtime.watching.rig import Options, Rig
    from castline.runtime.watching.shares import Share
    from castline.vision import Worker, load_pack

    settings = Settings(strictness=strictness, retention_days=retention_days)
    keeping = options.keeping(database, media, retention_days, face_days, record_days, log_days)
    door, receivers = Door(host, port, tokens) if serve else None, options.webhooks(webhooks)
    listing = Listing(video_options.given(sources, programme, aired), listed, _report)
    if captions and (listed or not video_options.is_one_file(listing.sources)):
        raise CastlineError(
            "--captions belong to one video file, on its clock; watch that file alone, or leave them out"
        )
    if captions_offset and not captions:
        raise CastlineError("--captions-offset moves the cues of a caption file; give that file with --captions")
    speakers = Captions.read(captions, captions_offset) if captions else None
    if not listed:
        check_that_one_opens(listing.sources, _report)
    worker = Worker(
        load_pack(models), device.value, every_frame=every_frame, read_names=read_names, text_model=text_model
    )
    inputs = [Path(each.location) for each in listing.sources if not each.is_feed] + [*filter(None, [captions, listed])]
    # Otherwise names wait for the end of the files, so that the cast does not depend on when each was accepted.
    is_live = serve or bool(listed) or any(each.is_feed for each in listing.sources)
    lineup: Lineup | None = None

    async def run() -> None:
        nonlocal lineup
        with (
            one_process(data, settings, events, *inputs, keeping=keeping) as (transport, archive),
            directing(archive, receivers) as director,
            json_lines(shots, spare=[*inputs, *filter(None, [events])]) as record,
        ):

            def note(shot: Shot) -> None:
                record([shot.model_copy(update={"frames": None})])  # They are not in the file.

            async def send(shot: Shot) -> None:
                note(shot)
                [refusal] = await transport.submit([shot])
                if refusal:
                    raise CastlineError(f"{shot.stream}: {refusal}")

            how = Options(
                cast=cast,
                realtime=realtime,
                silence_seconds=silence_seconds,
                captions=speakers,
                repeated=note if shots else None,
                spare=[Path(place) for place in (data, media) if place],
            )
            past = partial(Indexed, archive, transport, settings.tuning)
            lineup = Lineup(listing, Share(), Rig(worker, send, _report, how, archive.media, past))
            async with (
                dashboard(transport, archive, [transport], door, photos=lambda: worker) if door else nullcontext(),
                accepting(archive, transport, accept_names, live=is_live) as acceptor,
            ):
                try:
                    await lineup.watch()
                    await asyncio.to_thread(director.catch_up)
                    await acceptor.catch_up()
                    await asyncio.to_thread(director.catch_up)  # The names spread to other casts.
                finally:
                    await asyncio.to_thread(print_casts, archive)
                if serve:
                    await lineup.watch(forever=True)

    run_until_stopped(run())
    _exit_by(lineup)


def _report(text: str) -> None:
    warn(f"castline: {text}")


def _exit_by(lineup: "Lineup | None") -> None:
    if lineup is None:
        raise typer.Exit(1)
    dead = [repr(feed.source.name) for feed in lineup.feeds if not feed.has_been_up]
    if dead:
        _report(f"no video ever came from {', '.join(dead)}; check the URL, and that its sender is running")
    # A signal is the usual way to end a feed, but leaves files unfinished.
    is_fruitless = len(dead) == len(lineup.feeds) if lineup.feeds else lineup.was_cut_short
    if lineup.has_failed or is_fruitless:
        raise typer.Exit(1)
