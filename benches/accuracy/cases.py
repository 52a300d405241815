"""Runs the real client over known bugs, and reads its reports as cases to fit and score."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass
class Case:
    """One bug's ranking. Each array has an entry for each suspect, in the report's order."""

    id: str
    project: str
    faulty: NDArray[np.bool_]
    signals: dict[str, NDArray[np.float32]]
    band: str
    importance: float = 1.0

    @property
    def rank(self) -> int | None:
        return int(self.faulty.argmax()) + 1 if self.faulty.any() else None

    def matrix(self, names: Sequence[str]) -> Floats:
        absent = np.zeros(len(self.faulty), np.float32)
        return np.stack([self.signals.get(name, absent) for name in names], axis=1).astype(np.float64)


def read_case(bug: dict[str, Any], project: str, report: dict[str, Any] | None) -> Case:
    if report is None:
        raise SystemExit(f"locate failed on {bug['id']}")
    ranking = report["ranking"]
    faults = {(method["path"], method["end_line"]) for method in bug["faulty"]}
    names = report.get("feature_names", [])
    # The scorer is linear, so the mean of the failures' scores is the score of their mean.
    rows = [
        np.array(suspect["features"], np.float32).reshape(-1, len(names)).mean(axis=0) for suspect in ranking if names
    ]
    signals = dict(zip(names, np.array(rows).T, strict=True))
    faulty = np.array([(suspect["path"], suspect["end_line"]) in faults for suspect in ranking], np.bool_)
    band = (report.get("confidence") or {}).get("band", "low")
    return Case(bug["id"], project, faulty, signals, band)


def environment(weights: Path | None, signals: bool) -> dict[str, str]:
    chosen = {"AUTOFL_WEIGHTS": str(weights)} if weights else {}
    return {**os.environ, **chosen, **({"AUTOFL_SIGNALS": "1"} if signals else {})}


@dataclass
class Defects4J:
    """The folder with the `evaluate` script and its packs of bugs."""

    folder: Path
    client: Path

    def projects(self) -> list[str]:
        return sorted(pack.name.split(".")[0] for pack in (self.folder / "packs").glob("*.jsonl.xz"))

    def run(self, flags: Sequence[str], project: str, weights: Path | None, signals: bool) -> list[Case]:
        with tempfile.NamedTemporaryFile("r") as dump:
            command = [self.folder / "evaluate", "--client", self.client, "--dump", dump.name]
            env = environment(weights, signals)
            subprocess.run([*map(str, command), *flags, project], env=env, check=True, stdout=subprocess.DEVNULL)
            return [read_case(row, project, row["report"]) for row in map(json.loads, dump)]


@dataclass
class Regressions:
    """The cases that benches/regressions made: whole source trees."""

    folder: Path
    client: Path

    def bugs(self) -> Iterator[tuple[Path, dict[str, Any]]]:
        for path in sorted(self.folder.glob("cases/*/case.json")):
            yield path.parent, json.loads(path.read_text())

    def projects(self) -> list[str]:
        return sorted({project_of(bug) for _, bug in self.bugs()})

    def run(self, coverage: bool, project: str, weights: Path | None, signals: bool) -> list[Case]:
        with tempfile.TemporaryDirectory() as home:
            env = {**environment(weights, signals), "AUTOFL_HOME": home}
            try:
                bugs = [(folder, bug) for folder, bug in self.bugs() if project_of(bug) == project]
                return [read_case(bug, project, self.locate(folder, coverage, env)) for folder, bug in bugs]
            finally:
                subprocess.run([self.client, "stop"], env=env, check=False, capture_output=True)

    def locate(self, folder: Path, coverage: bool, env: dict[str, str]) -> dict[str, Any] | None:
        command = [str(self.client), "locate", "--no-llm", "--format", "json", "--top", "0"]
        command += ["--repo", str(folder / "repo"), "--failures", str(folder / "reports")]
        command += ["--coverage", str(folder / "coverage")] if coverage else []
        done = subprocess.run(command, env=env, check=False, capture_output=True)
        return json.loads(done.stdout) if done.returncode == 0 else None


def project_of(bug: dict[str, Any]) -> str:
    """`commons-lang3` is Defects4J's `Lang`, so the two are always held out together."""
    return str(bug["library"]).removeprefix("commons-").rstrip("0123456789").capitalize()
