"""Scores the recorded cases in three modes. It starts no JVM."""

import json
import math
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from tools import Client, Span

MODES = ("Reports only", "`--run-tests`", "Ochiai")
DEPTHS = (1, 5)


@dataclass(frozen=True)
class Place:
    """Where the fault stands: after `ahead` methods, among `tied` equal ones."""

    ahead: float
    tied: int = 1

    def chance_within(self, depth: int) -> float:
        """Ties are taken to fall in random order."""
        return min(1, max(0, (depth - self.ahead) / self.tied))


def table(work: Path, program: Path) -> str:
    cases_of: dict[str, list[tuple[Path, Span]]] = defaultdict(list)
    for file in sorted(work.glob("cases/*/case.json")):
        case = json.loads(file.read_text())
        cases_of[case["library"]].append((file.parent, Span.of(case["faulty"][0])))
    rows: dict[str, list[list[Place]]] = {}
    for library, faults in cases_of.items():
        with closing(Client(program)) as client:
            rows[library] = [places(folder, fault, client) for folder, fault in faults]
    rows["all"] = [case for cases in rows.values() for case in cases]
    lines = [f"| Library | Cases | {' | '.join(MODES)} |", "|---" * (2 + len(MODES)) + "|"]
    for library, cases in rows.items():
        cells = (
            " / ".join(f"{round(sum(place.chance_within(depth) for place in mode), 1):g}" for depth in DEPTHS)
            for mode in zip(*cases, strict=True)
        )
        lines.append(f"| {library} | {len(cases)} | {' | '.join(cells)} |")
    return "\n".join(lines)


def places(case: Path, fault: Span, client: Client) -> list[Place]:
    """One for each mode."""
    coverage = case / "coverage/coverage.jsonl"
    failures = ("--failures", str(case / "reports"))
    from_reports = client.ranking(case / "repo", *failures)
    from_coverage = client.ranking(case / "repo", *failures, "--coverage", str(coverage))
    return [place_in(from_reports, fault), place_in(from_coverage, fault), by_ochiai(coverage, from_coverage, fault)]


def place_in(ranking: list[Span], fault: Span) -> Place:
    return Place(next((ahead for ahead, method in enumerate(ranking) if fault.holds(method)), math.inf))


def by_ochiai(coverage: Path, methods: list[Span], fault: Span) -> Place:
    """A method scores as its most suspicious line does."""
    lines = ochiai_by_line(coverage)

    def score(method: Span) -> float:
        return max(lines.get((method.path, line), 0) for line in range(method.start_line, method.end_line + 1))

    own = score(fault)
    rivals = [score(method) for method in methods if not fault.holds(method)]
    return Place(sum(rival > own for rival in rivals), rivals.count(own) + 1) if own else Place(math.inf)


def ochiai_by_line(coverage: Path) -> dict[tuple[str, int], float]:
    """Saved coverage lists the failing tests one by one, and counts the passing ones by line."""
    paths: dict[str, str] = {}
    tests: dict[str, Counter[tuple[str, int]]] = defaultdict(Counter)
    failing_tests = 0
    for record in map(json.loads, coverage.read_bytes().splitlines()):
        if "path" in record:
            paths[str(record["file"])] = record["path"]
            tests["passed"].update({(record["path"], line): passing for line, _, passing in record.get("counts", ())})
        elif "outcome" in record:
            failing_tests += record["outcome"] == "failed"
            tests[record["outcome"]].update((paths[file], n) for file, lines in record["lines"].items() for n in lines)
    return {
        line: round(failing / math.sqrt(failing_tests * (failing + tests["passed"][line])), 12)
        for line, failing in tests["failed"].items()
    }
