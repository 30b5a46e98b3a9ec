import shutil

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


async def launch(playwright):
    """The Chromium on PATH, or else playwright's own."""
    return await playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
