"""Hides a corpus's fault among what its project's authors changed between releases."""

from __future__ import annotations

import random
from pathlib import Path

from cases import Json

MAIN = Path("src/main/java")
FILES_CHANGED = (3, 10, 30)
# Assumed. Such a fault was there before the change, as when a new test or input exposes it.
OLDER_THAN_THE_CHANGE = 0.1


def base_of(bug: Json, project: Path) -> dict[str, Path]:
    """The files in which the last green revision differs from the project's tree, each with its text there."""
    chance, faulty = random.Random(bug["id"]), bug["faulty"][0]["path"]
    release = chance.choice(sorted((project / "sources").iterdir()))
    earlier = {str(MAIN / file.relative_to(release)): file for file in sorted(release.rglob("*.java"))}
    now = {path: project / "tree" / path for path in earlier}
    changed = [path for path in earlier if now[path].exists() and now[path].read_bytes() != earlier[path].read_bytes()]
    # A change stays in a part of the code, so the fault's neighbours are likelier to be in it.
    changed.sort(key=lambda path: chance.random() / (5 if Path(path).parent == Path(faulty).parent else 1))
    base = {path: earlier[path] for path in changed[: chance.choice(FILES_CHANGED)] if path != faulty}
    if chance.random() < OLDER_THAN_THE_CHANGE:
        base[faulty] = bug["folder"] / "changed.java"
    # An undone method has its earlier text, which would be no change.
    elif faulty in changed and bug["kind"] != "undone":
        base[faulty] = earlier[faulty]
    return base
