"""Reads the client's reports on known bugs as cases to fit and score."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Json = dict[str, Any]

# Of a long ranking, the first so many are kept for fitting, and as many again stand for the rest.
KEPT = 150


@dataclass
class Case:
    """One bug's ranking. Each array has an entry for each method that is kept, in the report's order."""

    id: str
    project: str
    is_real: bool
    faulty: NDArray[np.bool_]
    stands_for: Floats
    """How many methods."""
    signals: dict[str, NDArray[np.float32]] = field(repr=False)
    importance: float = 1.0

    def matrix(self, names: Sequence[str]) -> NDArray[np.float32]:
        absent = np.zeros(len(self.faulty), np.float32)
        return np.stack([self.signals.get(name, absent) for name in names], axis=1)


@dataclass(frozen=True)
class Outcome:
    """What a reader of one report gets."""

    project: str
    kind: str
    rank: int | None
    chance: float
    """Of the first suspect."""
    groups: int
    lines: list[bool] | None
    """Whether each of the lines to read first is wrong. `None` if the wrong ones or the suspect are not known."""


def is_real(bug: Json) -> bool:
    """Whether it is more than a seeded slip in a method or field."""
    return bug["kind"] in ("real", "regression", "undone", "application")


def is_faulty(bug: Json, suspect: Json) -> bool:
    """The suspect may lie inside the faulty member, as an anonymous class's method does."""
    if bug["kind"] == "application":
        # A file that was deleted or renamed has no lines.
        return any(
            it["path"] == suspect["path"]
            and (
                not it["end_line"]
                or suspect["start_line"] <= it["end_line"]
                and it["start_line"] <= suspect["end_line"]
            )
            for it in bug["places"]
        )
    if bug["kind"] == "regression":
        lines = range(suspect["start_line"], suspect["end_line"] + 1)
        return any(fault["path"] == suspect["path"] and fault["line"] in lines for fault in bug["faulty"])
    return any(
        fault["path"] == suspect["path"]
        and fault.get("start_line", fault["end_line"]) <= suspect["end_line"] <= fault["end_line"]
        for fault in bug["faulty"]
    )


def read_case(bug: Json, project: str, report: Json) -> Case:
    ranking, names = report["ranking"], report.get("feature_names", [])
    faulty = np.array([is_faulty(bug, suspect) for suspect in ranking], np.bool_)
    step = max(1, (len(ranking) - KEPT) // KEPT)
    kept = [at for at in range(len(ranking)) if at < KEPT or at % step == 0 or faulty[at]]
    stands_for = np.array([1.0 if at < KEPT or faulty[at] else step for at in kept])
    # The scorer is linear, so the mean of the failures' scores is the score of their mean.
    rows = [np.array(ranking[at]["features"], np.float32).reshape(-1, len(names)).mean(axis=0) for at in kept if names]
    signals = dict(zip(names, np.array(rows).T, strict=True)) if rows else {}
    return Case(bug["id"], project, is_real(bug), faulty[kept], stands_for, signals)


def read_outcome(bug: Json, project: str, report: Json) -> Outcome:
    """Defects4J's labels are methods, so its bugs are looked for in `ranking`, as the paper's are."""
    listed = report["ranking" if bug["kind"] == "real" else "suspects"]
    rank = next((rank for rank, suspect in enumerate(listed, 1) if is_faulty(bug, suspect)), None)
    chance = listed[0]["score"] if listed else 0.0
    wrong = bug.get("wrong_lines")
    lines = [line in wrong for line in listed[rank - 1]["focus_lines"]] if rank and wrong else None
    return Outcome(project, bug["kind"], rank, chance, len(report["groups"]), lines)


def read_lines(bug: Json, project: str, report: Json) -> Case:
    """The faulty method's lines, in the place of a ranking's methods. It has none if the method is not listed."""
    suspect: Json = next((it for it in report["suspects"] if is_faulty(bug, it)), {"signals": {}})
    columns: dict[str, dict[int, float]] = defaultdict(dict)
    for key, value in suspect["signals"].items():
        name, _, line = key.partition("@")
        if line:
            columns[name][int(line)] = value
    lines = sorted({line for column in columns.values() for line in column})
    signals = {name: np.array([column[line] for line in lines], np.float32) for name, column in columns.items()}
    wrong = np.array([line in bug["wrong_lines"] for line in lines], np.bool_)
    return Case(bug["id"], project, is_real(bug), wrong, np.ones(len(lines)), signals)
