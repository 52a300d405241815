#!/usr/bin/env python3
"""Proves real updates of libraries, and checks the two releases that each proof names with the real build."""

import re
import shutil
import tomllib
from pathlib import Path

from common import Json, Repo, measure_all, print_table, spread

CASES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
JUNIT = "junit:junit:4.13.2"
TEST = """package p;
public class ProgramTest {
@org.junit.Test public void holds() throws Exception { org.junit.Assert.assertTrue(Program.holds()); }
}
"""


def set_version(repo: Repo, case: Json, version: str, managed: list[str]) -> None:
    own, beside = [f"{case['update'].split()[0]}:{version}"], [JUNIT, *case.get("beside", [])]
    is_bom = "-bom:" in own[0]
    repo.write_pom(beside if is_bom else own + beside, managed + own if is_bom else managed)


def passes_with(repo: Repo, case: Json, at_fault: str, version: str) -> bool:
    """A family of libraries is released together, so its member's version is also the update's."""
    library, _, new = case["update"].split()
    is_family = at_fault.split(":")[0].startswith(library.split(":")[0])
    set_version(repo, case, version if is_family else new, [] if is_family else [f"{at_fault}:{version}"])
    shutil.rmtree(repo.folder / "target", ignore_errors=True)
    built = repo.maven("test")
    if re.search("Could not (resolve|find|transfer)", built.stdout):
        raise RuntimeError(f"{at_fault} {version} cannot be downloaded")
    return built.returncode == 0


def measure(name: str, folder: Path, client: Path) -> list[Json]:
    case, repo = CASES[name], Repo(folder / "repo")
    library, old, new = case["update"].split()
    program = f"package p;\nclass Program {{\nstatic boolean holds() throws Exception {{\n{case['holds']}\n}}\n}}\n"
    repo.write("src/main/java/p/Program.java", program)
    repo.write("src/test/java/p/ProgramTest.java", TEST)
    for version in (old, new):
        set_version(repo, case, version, [])
        repo.commit(f"Use {version}")
    red = repo.maven("test")
    if red.returncode == 0:
        raise RuntimeError(f"{name} does not break")
    (folder / "build.log").write_text(red.stdout)

    report, seconds = repo.prove(client, "--since=HEAD~1", "--failures", folder / "build.log")
    proof, at_fault = report["proofs"][0], case.get("at_fault", library)
    found = proof["dependency"] or {}
    is_bisected = any("is the last release that passes" in note for note in proof["notes"])
    is_right = found.get("name") == at_fault
    holds = is_right and [passes_with(repo, case, at_fault, found[side]) for side in ("passes", "fails")] == [
        True,
        False,
    ]
    return [
        {
            "kind": report["failures"][0]["kind"],
            "found": found,
            "has_artifact": is_right,
            "has_version": holds and is_bisected,
            "is_wrong": bool(found) and not holds or proof["verdict"] not in ("change", "unknown"),
            "seconds": seconds,
        }
    ]


def main() -> None:
    results = measure_all(__doc__, list(CASES), measure)
    print_table(
        {
            "Updates": len(results),
            "That do not compile": sum(it["kind"] == "compile" for it in results),
            "Artifact": sum(it["has_artifact"] for it in results),
            "First bad release": sum(it["has_version"] for it in results),
            "With classes": sum(bool(it["found"].get("classes")) for it in results),
            "Wrong": sum(it["is_wrong"] for it in results),
            "Seconds": spread([it["seconds"] for it in results]),
        }
    )


if __name__ == "__main__":
    main()
