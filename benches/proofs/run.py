#!/usr/bin/env python3
"""Runs `locate --prove` on faults that are hidden in a history, beside a cold build and `git bisect run`.

Each FOLDER holds cases as benches/applications and benches/regressions make them: ID/repo with the branch `hidden`,
ID/reports and ID/case.json. A result is kept beside its case, and is used again unless --again is given.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from measure import Result, measure

PROJECT = Path(__file__).resolve().parents[2]
MOST_BUILDS = 5


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--only", nargs="+", metavar="ID", help="these cases only")
    parser.add_argument("--bisect-every", type=int, default=1, metavar="N", help="bisect each Nth case; 0 for none")
    parser.add_argument("--budget", default="5m", metavar="TIME", help="for each proof (default: %(default)s)")
    parser.add_argument("--untimed", action="store_true", help="judge the verdicts, with no cold build and no bisect")
    parser.add_argument("--again", action="store_true", help="measure anew")
    parser.add_argument("--client", type=Path, default=PROJECT / "target/release/autofl-client")
    arguments = parser.parse_args()
    if not arguments.client.is_file():
        parser.error(f"{arguments.client} is missing; run cargo build --release")
    return arguments


def results_in(folder: Path, arguments: argparse.Namespace) -> list[Result]:
    results = []
    for number, case in enumerate(sorted(file.parent for file in folder.glob("*/case.json"))):
        if arguments.only and case.name not in arguments.only:
            continue
        kept = case / "proof.json"
        if arguments.again or not kept.exists():
            bisects = arguments.bisect_every > 0 and number % arguments.bisect_every == 0
            client = arguments.client.resolve()
            result = measure(case.resolve(), client, arguments.budget, not arguments.untimed, bisects)
            kept.write_text(json.dumps(asdict(result)))
        results.append(Result(**json.loads(kept.read_text())))
        print(results[-1], file=sys.stderr, flush=True)
    return results


def spread(values: list[float], digits: int) -> str:
    return f"{statistics.median(values):.{digits}f} / {max(values):.{digits}f}" if values else ""


def row(title: str, results: list[Result]) -> list[str]:
    """A build file as the cause takes the real build for each trial, so it is left out of the times."""
    builds = [result.builds for result in results if result.kind != "build" and result.builds is not None]
    bisected = [result for result in results if result.bisect_builds is not None]
    return [
        title,
        str(len(results)),
        spread([result.hunks for result in results], 0),
        str(sum(result.is_proven for result in results)),
        str(sum(result.is_wrong for result in results)),
        str(sum(result.parts_at_fault for result in results)),
        spread([result.trials for result in results], 0),
        spread(builds, 1),
        f"{sum(each <= MOST_BUILDS for each in builds)} of {len(builds)}",
        spread([result.bisect_builds or 0 for result in bisected], 1),
        f"{sum(result.bisect_is_right for result in bisected)} of {len(bisected)}",
    ]


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as home:
        os.environ["AUTOFL_HOME"] = home
        try:
            groups = {folder.resolve().parent.name: results_in(folder, arguments) for folder in arguments.folders}
        finally:
            subprocess.run([arguments.client, "stop"], capture_output=True, check=False)
    groups["all"] = [result for results in groups.values() for result in results]
    titles = ["Project", "Cases", "Hunks", "Proven", "Wrong", "Part there", "Trials", "Time", f"Within {MOST_BUILDS}"]
    titles += ["Bisect's time", "Bisect right"]
    print("Pairs are the median / the worst. Times are in cold builds of the failing test.\n")
    rows = [row(title, results) for title, results in groups.items()]
    for cells in [titles, ["---"] * len(titles), *rows]:
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
