#!/usr/bin/env python3
"""Puts ordinary mistakes into whole applications, and scores how often AutoFL names the cause and its commit.

An application is a Maven project, which may have a Gradle build too, in apps/NAME:

    base/                  the tree at the first commit
    commits/NN-name.patch  harmless commits, in order, as `git format-patch` writes them; their dates are ignored
    faults.toml            the mistakes, each written against the last commit

Every commit must be green. A fault must compile and fail a test. It has one or more edits:

    [[fault]]
    id = "senior-age"
    kind = "constant"
    subject = "Tidy the discounts"
    after = "02-child-discount"   # optional: never hide it before this commit
    tool = "gradle"               # optional: what builds it, if not Maven

    [[fault.edit]]
    path = "billing/src/main/java/AgeDiscount.java"
    old = "SENIOR_AGE = 65"       # occurs exactly once in the file
    new = "SENIOR_AGE = 66"       # or, in place of old and new: rename = "new/path", or delete = true

The kinds are method, constant (or field), enum (an argument), annotation, header (or import), bodiless (a method with
no body), deleted (or renamed), sql, template, property (or YAML, or a message bundle), build and test.

`make` leaves each fault's repo/, reports/ and case.json in WORK/NAME/cases/ID, and redoes only what has changed. The
repository has two branches that end in the same tree. On `alone` the fault is the last commit, and the only change
since the base. On `hidden` it is at a seeded random place from which on its edits change the same lines, and the base
is the first commit. Use `after` if it would not compile, or fail no test, that early.

`score` starts no JVM. It switches each repository's branch, so run one at a time in a work folder.
"""

import argparse
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import cases
import score
from application import APPS, HALVES, Application, BenchmarkError
from builder import TOOLS

STEPS = ("make", "score")
PROJECT = Path(__file__).resolve().parents[2]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    names = sorted(file.parent.name for file in APPS.glob("*/faults.toml"))
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS, help="default: all")
    parser.add_argument("--apps", nargs="+", choices=names, default=names, help="default: all")
    parser.add_argument("--only", nargs="+", metavar="ID", default=[], help="these faults only")
    parser.add_argument("--tool", choices=TOOLS, help="only the faults that this builds")
    parser.add_argument("--half", choices=HALVES, help="every other fault; the odds were set on the first half")
    parser.add_argument("--client", type=Path, default=PROJECT / "target/release/autofl-client")
    work = Path(tempfile.gettempdir()) / "applications"
    parser.add_argument("--work", type=Path, default=work, help="where all is cached (default: %(default)s)")
    parser.add_argument("--verbose", action="store_true", help="list each miss")
    arguments = parser.parse_args()
    if "score" in arguments.steps and not arguments.client.is_file():
        parser.error(f"{arguments.client} is missing; run cargo build --release")
    return arguments


def chosen(names: list[str], only: list[str], half: str | None, tool: str | None) -> list[Application]:
    applications = [Application.load(name, only, half) for name in names]
    if unknown := set(only) - {fault.id for application in applications for fault in application.faults}:
        raise BenchmarkError(f"no such fault: {', '.join(sorted(unknown))}")
    for application in applications:
        application.faults[:] = [fault for fault in application.faults if tool in (None, fault.tool)]
    return [application for application in applications if application.faults]


def main() -> None:
    arguments = parse_arguments()
    work = arguments.work.resolve()
    applications = chosen(arguments.apps, arguments.only, arguments.half, arguments.tool)
    if "make" in arguments.steps:
        broken = [name for application in applications for name in cases.make(application, work)]
        if broken:
            raise BenchmarkError(f"these faults gave no case: {', '.join(broken)}")
    if "score" in arguments.steps:
        with closing(score.Client(arguments.client.resolve())) as client:
            for application in applications:
                outcomes = score.measure(application, work, client)
                print(f"{application.name}: the cause first / among the first three\n\n{score.table(outcomes)}\n")
                print(score.confidence(outcomes))
                if arguments.verbose:
                    print(score.misses(outcomes))


if __name__ == "__main__":
    try:
        main()
    except BenchmarkError as error:
        sys.exit(f"error: {error}")
