import asyncio
import sys
from pathlib import Path

from tests.gateway.service import broadcast, service

SETTINGS = """
[parameters]
"path.cast" = "news"
"path.person" = "p1"
"body.person" = "p2"
"""
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,unsupported_method"
)


async def test_schemathesis_finds_no_answer_that_breaks_the_schema(tmp_path):
    (tmp_path / "schemathesis.toml").write_text(SETTINGS)
    async with service(broadcast(40, captions=0.5)) as running:
        process = await asyncio.create_subprocess_exec(
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{running.url}/openapi.json"),
            *("--checks", CHECKS, "--phases", "coverage,fuzzing", "--max-examples", "10", "--seed", "1"),
            # The events never end. The report's files all take one query, so the timeline stands for them.
            *("--exclude-path-regex", r"/events$|/airtime.*\.(csv|xlsx|parquet|jsonl)$"),
            stdout=asyncio.subprocess.PIPE,
            cwd=tmp_path,
        )
        output, _ = await process.communicate()
    assert process.returncode == 0, output.decode()
