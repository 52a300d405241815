"""Times one case in a new clone of its repository, and judges the verdicts."""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Result:
    id: str
    kind: str
    hunks: int
    verdicts: list[str]
    is_proven: bool
    """Every failure is put down to hunks that include the fault."""
    is_wrong: bool
    """Some verdict other than `unknown` leaves the fault out."""
    trials: int
    parts_at_fault: bool
    """The passing and the failing run first differ in the member that is proven."""
    cold_seconds: float | None = None
    builds: float | None = None
    bisect_builds: float | None = None
    bisect_is_right: bool = False


def timed(command: list[str], folder: Path) -> tuple[float, subprocess.CompletedProcess[str]]:
    start = time.monotonic()
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    return time.monotonic() - start, result


def measure(folder: Path, client: Path, budget: str, is_timed: bool, bisects: bool) -> Result:
    case = json.loads((folder / "case.json").read_text())
    history = case["histories"]["hidden"]
    with tempfile.TemporaryDirectory() as scratch:
        repo = Path(scratch)
        subprocess.run(["git", "clone", "--quiet", "--branch=hidden", folder / "repo", repo], check=True)
        locate = [str(client), "locate", "--no-llm", "--format=json", f"--failures={folder}/reports"]
        seconds, located = timed([*locate, f"--since={history['base']}", "--prove", f"--prove-budget={budget}"], repo)
        (folder / "proof.log").write_text(located.stderr + located.stdout)
        if located.returncode != 0:
            sys.exit(f"error: locate exited with {located.returncode}; see {folder}/proof.log")
        report = json.loads(located.stdout)
        result = judged(case, report)
        if not is_timed:
            return result

        build = build_of(report["failures"][report["proofs"][0]["failures"][0]], repo)
        cold, built = timed([*build, "--offline"], repo)
        if "Tests run:" not in built.stdout:
            sys.exit(f"error: the cold build of {case['id']} ran no failing test:\n{built.stdout[-2000:]}")
        result = replace(result, cold_seconds=cold, builds=seconds / cold)
        if not bisects:
            return result

        # Not offline, since older commits may need other versions of libraries.
        subprocess.run(["git", "bisect", "start", "HEAD", history["base"]], cwd=repo, capture_output=True, check=True)
        bisect_seconds, bisected = timed(["git", "bisect", "run", *build], repo)
        is_right = f"{history['fault']} is the first bad commit" in bisected.stdout
        return replace(result, bisect_builds=bisect_seconds / cold, bisect_is_right=is_right)


def judged(case: Json, report: Json) -> Result:
    proofs = report["proofs"]
    right = [
        proof["verdict"] == "change" and any(overlap(undo, place) for undo in proof["undo"] for place in case["places"])
        for proof in proofs
    ]
    first, parting = report["suspects"][0], proofs[0]["divergence"] or {"path": None}
    return Result(
        id=case["id"],
        kind=case["kind"],
        hunks=report["change"]["hunks"],
        verdicts=[proof["verdict"] for proof in proofs],
        is_proven=all(right),
        is_wrong=any(proof["verdict"] != "unknown" and not hit for proof, hit in zip(proofs, right, strict=True)),
        trials=sum(proof["trials"] for proof in proofs),
        parts_at_fault=parting["path"] == first["path"] and first["start_line"] <= parting["line"] <= first["end_line"],
    )


def build_of(failure: Json, repo: Path) -> list[str]:
    """Maven's quickest way to run this one test, which passes at a commit that does not have it yet."""
    name = failure["class"] + (f"#{failure['method']}" if failure["method"] else "")
    source = next(repo.rglob(f"{failure['class'].split('$')[0].replace('.', '/')}.java"))
    module = next(parent for parent in source.parents if (parent / "pom.xml").exists())
    options = [f"-Dtest={name}", "-Dsurefire.failIfNoSpecifiedTests=false", "-pl", str(module.relative_to(repo)), "-am"]
    return ["mvn", "--batch-mode", "--quiet", "test", *options]


def overlap(undone: Json, place: Json) -> bool:
    """A place with no lines is a whole file that was added, deleted or renamed."""
    if undone["path"] != place["path"] or place["start_line"] is None:
        return bool(undone["path"] == place["path"])
    return bool(undone["start_line"] <= place["end_line"] and place["start_line"] <= undone["end_line"])
