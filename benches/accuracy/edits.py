"""Fits the weights of a change's edits, and the curve from the first suspect's share to its chance."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from cases import Floats, Json, is_faulty, is_real
from chances import SUREST_SHARE, logistic
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit
from softmax import Weights

# As in daemon/ranking/rules.rs.
NONE_OF_THESE = 0.08
PENALTY = 2.0
# Against a regression. An application's faults are planted, but only they lie outside Java's methods and fields.
APPLICATION = 0.5
# A fault whose lines nothing could find, such as a wrong label, must not decide the fit.
LEAST_CHANCE = 0.002
# Below these, suspects hold next to none of the odds, and take long to list.
MOST_SUSPECTS = 200


def neutral(name: str) -> float:
    """Each tie as the rules give it, and odds of 9 to 1 for the change. The fit is pulled towards these."""
    if name in ("method", "method.size", "method.logic", "method.slip"):
        return 0.0
    return float(np.log(9)) if name == "changed" else 1.0


def directions(names: Sequence[str]) -> Floats:
    """A column for each way in which the weights may move.

    Few cases tell of any one tie of other places than methods, so those share one power. Every regression lies in its
    change, so the odds of a change are not fitted.
    """
    shared = [name != "changed" and not name.startswith("method") for name in names]
    own = [[name == other for other in names] for name in names if name.startswith("method")]
    return np.array([shared, *own], np.float64).T


@dataclass
class Edited:
    """One bug's suspects. Each array has an entry for each."""

    project: str
    kind: str
    """The set of cases that it belongs to."""
    importance: float
    faulty: NDArray[np.bool_]
    of_edits: Floats
    """With every weight at 0."""
    besides: Floats
    signals: Floats

    def odds(self, weights: Floats) -> tuple[Floats, float]:
        """Each suspect's that come from its edits, and the sum of all odds."""
        of_edits = self.of_edits * np.exp(self.signals @ weights)
        return of_edits, float((1 + NONE_OF_THESE) * of_edits.sum() + max(self.besides.sum(), 1))

    def outcome(self, weights: Floats) -> tuple[int | None, float]:
        """The fault's rank, and the first suspect's share."""
        of_edits, whole = self.odds(weights)
        odds = of_edits + self.besides
        rank = int((odds[~self.faulty] >= odds[self.faulty].max()).sum()) + 1 if self.faulty.any() else None
        return rank, float(odds.max() / whole)


def read_edited(bug: Json, project: str, kind: str, report: Json, weights: Weights, of_a_slip: float) -> Edited:
    """The report was made with these weights."""
    suspects, names = report["suspects"], ("odds.of_edits", "odds.besides", *weights)
    table = np.array([[it["signals"].get(name, 0) for name in names] for it in suspects], np.float64)
    faulty, signals = np.array([is_faulty(bug, it) for it in suspects]), table[:, 2:]
    of_edits = table[:, 0] / np.exp(signals @ np.array(list(weights.values())))
    importance = APPLICATION if bug["kind"] == "application" else 1.0 if is_real(bug) else of_a_slip
    return Edited(project, kind, importance, faulty, of_edits, table[:, 1], signals)


def fit_edits(cases: Sequence[Edited], names: Sequence[str]) -> Floats:
    start, ways = np.array([neutral(name) for name in names]), directions(names)

    def loss(steps: Floats) -> tuple[float, Floats]:
        value, slope = 0.0, np.zeros(len(names))
        for case in (it for it in cases if it.faulty.any()):
            of_edits, whole = case.odds(start + ways @ steps)
            chance = (of_edits + case.besides)[case.faulty].sum() / whole
            value -= case.importance * np.log(chance + LEAST_CHANCE)
            gains = of_edits * (case.faulty - chance * (1 + NONE_OF_THESE)) / whole
            slope -= case.importance * gains @ case.signals / (chance + LEAST_CHANCE)
        return float(value + PENALTY * steps @ steps / 2), slope @ ways + PENALTY * steps

    return np.asarray(start + ways @ minimize(loss, np.zeros(ways.shape[1]), jac=True, method="L-BFGS-B").x)


def fit_curve(cases: Sequence[Edited], outcomes: Sequence[tuple[int | None, float]]) -> Json:
    rows = np.array([[1, logit(min(share, SUREST_SHARE))] for _, share in outcomes])
    bias, log_odds = logistic(rows, np.array([rank == 1 for rank, _ in outcomes]), [it.importance for it in cases])
    among_others = np.mean([rank is not None for rank, _ in outcomes if rank != 1])
    return {"bias": bias, "log_odds": log_odds, "signals": {}, "among_others": round(float(among_others), 3)}


def chance(curve: Json, share: float) -> float:
    """As in daemon/ranking/chances.rs."""
    return min(share, float(expit(curve["bias"] + curve["log_odds"] * logit(min(share, SUREST_SHARE)))))
