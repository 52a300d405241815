"""Fits the power of the ties between an edit and a failure, and compares freer fits with that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from cases import Floats, Json, is_faulty, is_real
from numpy.typing import NDArray
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, logit
from softmax import Weights

# As in daemon/ranking/rules.rs.
NONE_OF_THESE = 0.08
ODDS_OF_A_CHANGE = 3.0
PENALTY = 4.0
# Freer fits learn that the corpus's faults are methods, and do worse on an application.
SHIPPED = "one power"


def neutral(names: Sequence[str]) -> Weights:
    """Each tie as the rules give it, and odds of 9 to 1 for the change. The fit is pulled towards these."""
    return {name: round(float(np.log(9)), 3) if name == "changed" else 1.0 for name in names}


@dataclass
class Edited:
    """One bug's suspects under the neutral weights. Each array has an entry for each."""

    project: str
    is_real: bool
    faulty: NDArray[np.bool_]
    of_edits: Floats
    besides: Floats
    signals: Floats
    share_of_changed: float
    """In `ranking`."""
    is_in_change: bool

    def odds(self, offsets: Floats) -> tuple[Floats, float]:
        """Each suspect's that come from its edits, and the sum of all odds."""
        of_edits = self.of_edits * np.exp(self.signals @ offsets)
        return of_edits, float((1 + NONE_OF_THESE) * of_edits.sum() + self.besides.sum())

    def outcome(self, offsets: Floats) -> tuple[int | None, float]:
        """The fault's rank, and the first suspect's chance."""
        of_edits, whole = self.odds(offsets)
        odds = of_edits + self.besides
        rank = int((odds[~self.faulty] >= odds[self.faulty].max()).sum()) + 1 if self.faulty.any() else None
        return rank, float(odds.max() / whole)


def read_edited(bug: Json, project: str, report: Json, names: Sequence[str]) -> Edited:
    suspects, ranking = report["suspects"], report["ranking"]
    table = np.array(
        [[it["signals"].get(name, 0) for name in ("odds.of_edits", "odds.besides", *names)] for it in suspects]
    )
    faulty = np.array([is_faulty(bug, it) for it in suspects])
    changed = sum(it["score"] for it in ranking if it["changed"]) / (sum(it["score"] for it in ranking) or 1)
    is_in_change = any(it["changed"] and is_faulty(bug, it) for it in suspects)
    return Edited(project, is_real(bug), faulty, table[:, 0], table[:, 1], table[:, 2:], changed, is_in_change)


def freedoms(count: int) -> dict[str, Floats]:
    """Ways to fit that many weights, the odds of a change first. Each column is a direction in which they may move."""
    each = np.eye(count)
    ties = each[:, 1:]
    return {SHIPPED: ties.sum(axis=1, keepdims=True), "a power for each tie": ties, "and the odds": each}


def fit_offsets(cases: Sequence[Edited], slip_importance: float, directions: Floats) -> Floats:
    """From the neutral weights."""

    def loss(steps: Floats) -> tuple[float, Floats]:
        offsets = directions @ steps
        value, slope = PENALTY * offsets @ offsets / 2, PENALTY * offsets
        for case in (it for it in cases if it.faulty.any()):
            (of_edits, whole), importance = case.odds(offsets), 1.0 if case.is_real else slip_importance
            on_fault = (of_edits + case.besides)[case.faulty].sum() + 1e-12
            value += importance * np.log(whole / on_fault)
            slope += importance * (of_edits * ((1 + NONE_OF_THESE) / whole - case.faulty / on_fault)) @ case.signals
        return float(value), slope @ directions

    return np.asarray(directions @ minimize(loss, np.zeros(directions.shape[1]), jac=True, method="L-BFGS-B").x)


def odds_in_ranking(cases: Sequence[Edited]) -> float:
    """The likeliest value of ODDS_OF_A_CHANGE."""
    cases = [it for it in cases if 0 < it.share_of_changed < 1]
    odds, inside = logit([it.share_of_changed for it in cases]), np.array([it.is_in_change for it in cases])
    best = minimize_scalar(lambda shift: -np.log(expit(np.where(inside, odds + shift, -odds - shift))).sum())
    return float(ODDS_OF_A_CHANGE * np.exp(best.x))
