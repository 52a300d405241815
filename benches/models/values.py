#!/usr/bin/env python3
"""Measures what real values are worth to a model, on faults in code that was written for this project.

`make` lays out each fault three times for play.py: `inspect-N` with that tool, `plain-N` with the same coverage but
without it, and `proof-N` after a proof. Play `inspect-N` before `plain-N`, and give no player one N twice.
"""

import argparse
import json
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from conversation import Json

FIXTURES = Path(__file__).resolve().parents[2] / "tests/fixtures/accuracy"
ARMS = ("plain", "inspect", "proof")
FAULTS = 40


def git(repo: Path, *arguments: str | Path) -> None:
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com")
    subprocess.run(["git", "-C", repo, *identity, *arguments], check=True, capture_output=True)


def of_fixture(project: Path, fault: Json, case: Path) -> Json:
    repo = shutil.copytree(project / "repo", case / "repo")
    (case / "reports").mkdir()
    shutil.copy(project / f"recorded/{fault['id']}.xml", case / "reports/TEST-all.xml")
    git(repo, "init")
    git(repo, "add", ".")
    git(repo, "commit", "--message=Start")
    sound = (repo / fault["path"]).read_text()
    (repo / fault["path"]).write_text(sound.replace(fault["find"], fault["replace"]))
    line = sound[: sound.index(fault["find"])].count("\n") + 1
    return {"id": fault["id"], "path": fault["path"], "line": line, "base": "HEAD"}


def of_application(made: Path, fault: Json, case: Path) -> Json:
    case.mkdir(parents=True)
    git(case, "clone", "--branch=hidden", made / "repo", "repo")
    shutil.copytree(made / "reports", case / "reports")
    place, base = fault["places"][0], fault["histories"]["hidden"]["base"]
    return {"id": fault["id"], "path": place["path"], "line": place["start_line"], "base": base}


def laid_out(cases: Path, arm: str, applications: Path) -> Iterator[tuple[Path, Json]]:
    """The fixtures' faults, and then those of an application that lie in Java source."""
    small = [
        (it.parent, fault) for it in sorted(FIXTURES.glob("*/faults.json")) for fault in json.loads(it.read_text())
    ]
    large = [(it.parent, json.loads(it.read_text())) for it in sorted(applications.glob("*/case.json"))]
    large = [(folder, fault) for folder, fault in large if fault["places"][0]["path"].endswith(".java")]
    for number, (folder, fault) in enumerate((small + large)[:FAULTS]):
        case = cases / f"{arm}-{number}"
        yield case, (of_fixture if number < len(small) else of_application)(folder, fault, case)


def make(work: Path, applications: Path) -> None:
    for arm in ARMS:
        for case, fault in laid_out(work / "cases", arm, applications):
            coverage = work / f"coverage-{case.name.split('-')[1]}.jsonl"
            options = {
                "plain": ["--since=none", f"--coverage={coverage}"],
                "inspect": ["--since=none", "--run-tests", "--test-budget=0s", f"--save-coverage={coverage}"],
                "proof": [f"--since={fault['base']}", "--prove"],
            }
            (case / "options.json").write_text(json.dumps(options[arm]))
            (case / "fault.json").write_text(json.dumps(fault))


def result_of(work: Path, file: Path) -> Json:
    fault = json.loads((work / "cases" / file.stem / "fault.json").read_text())
    report = json.loads(file.read_text())["report"]
    first, calls = report["suspects"][0], report["runs"][0]["calls"]
    return {
        "is_first": first["path"] == fault["path"] and first["start_line"] <= fault["line"] <= first["end_line"],
        "tokens": report["usage"]["input_tokens"] + report["usage"]["output_tokens"],
        "calls": len(calls),
        "inspects": any(call["name"] == "inspect" for call in calls),
    }


def score(work: Path) -> None:
    played = {arm: sorted(work.glob(f"played/{arm}-*.json")) for arm in ARMS}
    results = {arm: {it.stem.split("-")[1]: result_of(work, it) for it in files} for arm, files in played.items()}
    print("| Run | Cases | First | Calls | Used `inspect` | Tokens | Against plain |\n" + "|---" * 7 + "|")
    for arm, own in ((arm, own) for arm, own in results.items() if own):
        tokens = sum(it["tokens"] for it in own.values())
        ratio = tokens / sum(results["plain"][number]["tokens"] for number in own)
        first, inspects = (sum(it[key] for it in own.values()) for key in ("is_first", "inspects"))
        calls = statistics.mean(it["calls"] for it in own.values())
        print(f"| {arm} | {len(own)} | {first} | {calls:.1f} | {inspects} | {tokens // len(own)} | {ratio:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=("make", "score"))
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--applications", type=Path, default=Path("/tmp/applications/clinic/cases"), metavar="CASES")
    arguments = parser.parse_args()
    if arguments.step == "make":
        make(arguments.work.resolve(), arguments.applications.resolve())
    else:
        score(arguments.work.resolve())


if __name__ == "__main__":
    main()
