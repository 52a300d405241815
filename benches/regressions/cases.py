"""Puts a fault into a copy of its release, and keeps what a red build and `--run-tests` give for it."""

import json
import os
import shutil
from pathlib import Path

from faults import Fault, folder_of
from release import Release
from tools import Client, maven

# Generous, so that the choice of nearby tests does not depend on how busy the machine is.
TEST_BUDGET = "10m"


def record(release: Release, fault: Fault, work: Path, client: Client) -> None:
    case = work / "cases" / fault.id
    if (case / "case.json").exists():
        return
    shutil.rmtree(case, ignore_errors=True)
    repo = case / "repo"
    shutil.copytree(release.tree, repo, copy_function=os.link)
    shutil.copytree(folder_of(release, fault.id), repo, copy_function=replace, dirs_exist_ok=True)

    maven(repo, "test", f"-Dtest={','.join(fault.red_classes)}")
    shutil.copytree(
        repo / "target/surefire-reports", case / "reports", ignore=shutil.ignore_patterns("*.txt", "*.dump*")
    )
    (case / "coverage").mkdir()
    saved = str(case / "coverage/coverage.jsonl")
    if not client.ranking(repo, "--run-tests", "--test-budget", TEST_BUDGET, "--save-coverage", saved):
        print(f"{fault.id}: dropped, because it is green under Maven", flush=True)
        return
    faulty = {name: getattr(fault, name) for name in ("signature", "path", "start_line", "end_line")}
    (case / "case.json").write_text(json.dumps({"id": fault.id, "library": release.library.name, "faulty": [faulty]}))
    print(f"{fault.id}: recorded", flush=True)


def replace(source: str, target: str) -> None:
    """Writing through a hard link would put the fault into the release too."""
    Path(target).unlink(missing_ok=True)
    shutil.copy(source, target)
