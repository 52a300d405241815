#!/usr/bin/env python3
"""Makes regressions from released libraries, scores AutoFL on them, and measures the agent's overhead."""

import argparse
import tempfile
from contextlib import closing
from pathlib import Path

import cases
import faults
import histories
import overhead
import score
from libraries import LIBRARIES
from release import prepare
from tools import PROJECT, Client

STEPS = ("make", "score", "overhead", "histories")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [library.name for library in LIBRARIES]
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS, help="default: all")
    parser.add_argument("--libraries", nargs="+", choices=names, default=names, help="for all steps but score")
    parser.add_argument("--client", type=Path, default=PROJECT / "target/release/autofl-client")
    work = Path(tempfile.gettempdir()) / "regressions"
    parser.add_argument("--work", type=Path, default=work, help="where all is cached (default: %(default)s)")
    arguments = parser.parse_args()
    if not arguments.client.is_file():
        parser.error(f"{arguments.client} is missing; run cargo build --release")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    work, program = arguments.work.resolve(), arguments.client.resolve()
    libraries = [library for library in LIBRARIES if library.name in arguments.libraries]
    if "make" in arguments.steps:
        for library in libraries:
            release = prepare(library, work)
            with closing(Client(program)) as client:
                for fault in faults.find(release):
                    cases.record(release, fault, work, client)
    if "score" in arguments.steps:
        table = score.table(work, program)
        print(f"Faults found first / among the first five\n\n{table}\n")
    if "overhead" in arguments.steps:
        print(f"The agent's overhead\n\n{overhead.table([prepare(library, work) for library in libraries])}")
    if "histories" in arguments.steps:
        for library in (library for library in libraries if library.later):
            histories.make(prepare(library, work), work / "histories" / library.name / "cases")


if __name__ == "__main__":
    main()
