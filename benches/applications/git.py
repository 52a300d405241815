"""Git, kept from the user's settings so that hashes are the same everywhere."""

import os
import subprocess
from pathlib import Path

from application import BenchmarkError

ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "XDG_CONFIG_HOME": os.devnull,
    "GIT_COMMITTER_NAME": "Build server",
    "GIT_COMMITTER_EMAIL": "ci@example.com",
}


def git(repo: Path, *arguments: str | Path, stdin: str = "", env: dict[str, str] | None = None) -> str:
    """Its output, with line ends and any bytes that are not UTF-8 left as they are."""
    result = subprocess.run(
        ["git", "-C", repo, "-c", "core.quotePath=false", *arguments],
        input=stdin.encode(errors="surrogateescape"),
        env=ENVIRONMENT | (env or {}),
        capture_output=True,
        check=False,
    )
    if result.returncode != 0:
        raise BenchmarkError(f"git {' '.join(map(str, arguments))}: {result.stderr.decode(errors='replace').strip()}")
    return result.stdout.decode(errors="surrogateescape")
