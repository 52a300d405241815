"""Times each release's green suite with and without the agent, and checks that every test ends the same way."""

import os
import shutil
import statistics
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from release import Release
from tools import maven
from worker import build_agent

ROUNDS = 3


@dataclass(frozen=True)
class Measurement:
    wall: float
    cpu: float
    outcomes: Counter[tuple[str, str]]
    """How many tests of each class passed, failed or were skipped."""


def table(releases: list[Release]) -> str:
    lines = ["| Library | Tests | Plain, wall | Wall ratio | CPU ratio | Changed outcomes |", "|---" * 6 + "|"]
    for release in releases:
        with tempfile.TemporaryDirectory(dir=release.folder) as scratch:
            lines.append(row(release, Path(scratch)))
    return "\n".join(lines)


def row(release: Release, scratch: Path) -> str:
    tree = scratch / "tree"
    shutil.copytree(release.tree, tree, copy_function=os.link)
    agent = build_agent(scratch / "recordings", tree)
    # Alternating spreads any other load on the machine over both kinds of run.
    pairs = [(measure(tree, ""), measure(tree, agent)) for _ in range(ROUNDS)]
    plain_wall = statistics.median(plain.wall for plain, _ in pairs)
    wall = statistics.median(recorded.wall / plain.wall for plain, recorded in pairs)
    cpu = statistics.median(recorded.cpu / plain.cpu for plain, recorded in pairs)
    changed = max((plain.outcomes - recorded.outcomes).total() for plain, recorded in pairs)
    tests = pairs[0][0].outcomes.total()
    return f"| {release.library.name} | {tests:,} | {plain_wall:.0f} s | {wall:.2f} | {cpu:.2f} | {changed} |"


def measure(tree: Path, jvm_option: str) -> Measurement:
    reports = tree / "target/surefire-reports"
    shutil.rmtree(reports, ignore_errors=True)
    wall, cpu = time.monotonic(), children_cpu()
    maven(tree, "test", env={"JAVA_TOOL_OPTIONS": jvm_option})
    wall, cpu = time.monotonic() - wall, children_cpu() - cpu
    tests = (test for report in reports.glob("TEST-*.xml") for test in ElementTree.parse(report).iter("testcase"))
    return Measurement(wall, cpu, Counter((test.get("classname", ""), outcome_of(test)) for test in tests))


def children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def outcome_of(test: ElementTree.Element) -> str:
    return next((child.tag for child in test if child.tag in ("failure", "error", "skipped")), "passed")
