"""`castline serve`: the clusterer and the gateway, for shots that others send."""

from castline.cli import options
from castline.cli.outputs import warn
from castline.settings import Settings


def serve(
    data: options.Data = None,
    host: options.Host = options.HOST,
    port: options.Port = options.PORT,
    strictness: options.Strictness = Settings.strictness,
    retention_days: options.Retention = Settings.retention_days,
) -> None:
    """Take shots over HTTP, and serve the cast."""
    from castline.cli.running import dashboard, forever, one_process, run_until_stopped

    async def run() -> None:
        with one_process(data, Settings(strictness=strictness, retention_days=retention_days)) as (transport, view):
            async with dashboard(transport, view, host, port):
                await forever()

    if data is None:
        warn("Without --data, nothing is kept when this stops.")
    run_until_stopped(run())
