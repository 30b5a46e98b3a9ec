"""`castline gallery`: take the gallery out, or carry it over to another model."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from castline.cli import gateways, options
from castline.cli.enrol import summary
from castline.cli.outputs import printable, warn
from castline.errors import CastlineError

gallery = typer.Typer(no_args_is_help=True, help="Export the gallery, or embed it with another model.")

_RESULTS = {
    "changed": "embedded",
    "unchanged": "embedded already",
    "pending": "stored for the directory to read",
    "refused": "left out",
}


@gallery.command()
def export(
    out: Annotated[Path, typer.Argument(metavar="FILE.zip", help="Unpacked, it is a folder for `castline enrol`.")],
    url: gateways.Url = None,
    data: options.StoredData = None,
    webhooks: options.WebhooksFile = None,
    database: options.Database = None,
    media: options.Media = None,
) -> None:
    """Write the enrolled photos, names and attributes to a ZIP file."""
    from castline_client.files import write_whole

    _must_exist(data)
    if out.suffix.lower() != ".zip":
        raise CastlineError(f"{out}: the export is a ZIP file; end its name with .zip")
    with gateways.site(url, data, database, media, webhooks=webhooks) as client:
        write_whole(out, client.directory().export())
    typer.echo(f"The gallery is in {out}. It holds faces, so keep it as you keep the archive.")


@gallery.command()
def reembed(
    url: gateways.Url = None,
    data: options.StoredData = None,
    models: options.Models = None,
    webhooks: options.WebhooksFile = None,
    database: options.Database = None,
    media: options.Media = None,
) -> None:
    """Embed the kept pictures of everyone who has a name, with the gateway's model or else with --models."""
    _must_exist(data)
    counts = Counter[str]()
    with gateways.site(url, data, database, media, models, webhooks) as client:
        for page in client.directory("castline gallery").reembed():
            counts.update(each.result for each in page.entries)
            for each in page.entries:
                if each.reason:
                    warn(printable(f"{each.name}: {each.reason}"))
    typer.echo(f"Identities under {page.model}: {summary(counts, _RESULTS) if counts else 'nobody has a name yet.'}")


def _must_exist(data: Path | None) -> None:
    from castline.transport.folder import existing

    if data:
        existing(data)
