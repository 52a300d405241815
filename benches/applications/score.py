"""Scores the recorded cases in each mode. It starts no JVM."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from application import KINDS, Application, BenchmarkError
from cases import Case
from git import git
from history import Place

TOP = 10
DEPTHS = (1, 3)


@dataclass(frozen=True)
class Mode:
    title: str
    branch: str
    knows_base: bool
    has_commits: bool


MODES = (
    Mode("Alone", "alone", True, True),
    Mode("Hidden", "hidden", True, True),
    Mode("Hidden, uncommitted", "hidden", True, False),
    Mode("`--since none`", "alone", False, False),
)


@dataclass(frozen=True)
class Suspect:
    name: str
    path: str
    start_line: int
    end_line: int
    score: float
    commit: str | None

    def is_at(self, place: Place) -> bool:
        if self.path != place.path:
            return False
        if place.start_line is None or place.end_line is None:
            return True
        return self.start_line <= place.end_line and place.start_line <= self.end_line


@dataclass(frozen=True)
class Outcome:
    case: Case
    mode: Mode
    suspects: list[Suspect]

    @property
    def rank(self) -> int | None:
        """Of the first suspect that is the cause, from 1."""
        ranks = (rank for rank, suspect in enumerate(self.suspects, 1) if any(map(suspect.is_at, self.case.places)))
        return next(ranks, None)

    @property
    def names_commit(self) -> bool:
        return bool(self.suspects) and self.suspects[0].commit == self.case.histories[self.mode.branch].fault

    def within(self, depth: int) -> bool:
        return self.rank is not None and self.rank <= depth


class Client:
    """The real client, with a new AUTOFL_HOME."""

    def __init__(self, program: Path) -> None:
        self.program = program
        self.home = tempfile.TemporaryDirectory()
        self.env = os.environ | {"AUTOFL_HOME": self.home.name}

    def suspects(self, repo: Path, reports: Path, since: str) -> list[Suspect]:
        command = [str(self.program), "locate", "--repo", str(repo), "--no-llm", "--failures", str(reports)]
        command += ["--since", since, "--format", "json", "--top", str(TOP)]
        result = subprocess.run(command, env=self.env, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            raise BenchmarkError(f"locate exited with {result.returncode} in {repo}:\n{result.stderr}")
        report = json.loads(result.stdout)
        if "suspects" not in report:
            raise BenchmarkError(f"{self.program} reports no `suspects`; it is too old")
        keys = ("name", "path", "start_line", "end_line", "score")
        return [
            Suspect(**{key: it[key] for key in keys}, commit=it["commit"] and it["commit"]["id"])
            for it in report["suspects"]
        ]

    def close(self) -> None:
        subprocess.run([self.program, "stop"], env=self.env, capture_output=True, check=False)
        self.home.cleanup()


def measure(application: Application, work: Path, client: Client) -> list[Outcome]:
    outcomes = []
    for fault in application.faults:
        folder = application.case_folder(fault, work)
        case = Case.load(folder)
        if case is None:
            raise BenchmarkError(f"{folder} holds no case; run the step make")
        for mode in MODES:
            git(folder / "repo", "checkout", "--quiet", "--force", "--detach", mode.branch)
            since = case.histories[mode.branch].base if mode.knows_base else "none"
            if mode.knows_base and not mode.has_commits:
                git(folder / "repo", "reset", "--soft", since)
            outcomes.append(Outcome(case, mode, client.suspects(folder / "repo", folder / "reports", since)))
    return outcomes


def confidence(outcomes: list[Outcome]) -> str:
    own = [it for it in outcomes if it.mode.branch == "hidden" and it.suspects]
    bands = {"high": (0.8, 2.0), "medium": (0.3, 0.8), "low": (0.0, 0.3)}
    rights = {
        name: [it.within(1) for it in own if low <= it.suspects[0].score < high] for name, (low, high) in bands.items()
    }
    return "Hidden, the first is right: " + ", ".join(f"{name} {sum(it)} of {len(it)}" for name, it in rights.items())


def table(outcomes: list[Outcome]) -> str:
    titles = ["Kind", "Cases"]
    for mode in MODES:
        titles += [mode.title, "Its commit"] if mode.has_commits else [mode.title]
    rows = {kind: [outcome for outcome in outcomes if outcome.case.kind == kind] for kind in KINDS} | {"all": outcomes}
    lines = [f"| {' | '.join(titles)} |", "|---" * len(titles) + "|"]
    for kind, row in rows.items():
        if row:
            lines.append(f"| {kind} | {len(row) // len(MODES)} | {' | '.join(cells(row, shares=False))} |")
    lines.append(f"| share | | {' | '.join(cells(outcomes, shares=True))} |")
    return "\n".join(lines)


def cells(outcomes: list[Outcome], shares: bool) -> list[str]:
    def count(hits: list[bool]) -> str:
        return f"{sum(hits) / len(hits):.0%}" if shares else str(sum(hits))

    texts = []
    for mode in MODES:
        own = [outcome for outcome in outcomes if outcome.mode == mode]
        texts.append(" / ".join(count([outcome.within(depth) for outcome in own]) for depth in DEPTHS))
        if mode.has_commits:
            texts.append(count([outcome.names_commit for outcome in own]))
    return texts


def misses(outcomes: list[Outcome]) -> str:
    """Each outcome whose first suspect is not the cause, or has the wrong commit."""
    lines = []
    for outcome in outcomes:
        case, mode = outcome.case, outcome.mode
        wrong_commit = mode.has_commits and not outcome.names_commit
        if outcome.rank == 1 and not wrong_commit:
            continue
        rank = f"rank {outcome.rank}" if outcome.rank else f"not among {TOP}"
        lines.append(f"- {case.id} ({case.kind}), {mode.title}: {rank}{', wrong commit' if wrong_commit else ''}")
        lines.append(f"  cause: {', '.join(map(location, case.places))}")
        for number, suspect in enumerate(outcome.suspects[: max(DEPTHS)], 1):
            lines.append(f"  {number}. {suspect.score:.2f} {suspect.name} at {location(suspect)}")
    return "\n".join(lines) + "\n"


def location(of: Place | Suspect) -> str:
    return of.path if of.start_line is None else f"{of.path}:{of.start_line}-{of.end_line}"
