"""Fits the curve from a share to a chance."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from cases import Case, Floats, Json
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit

# As in daemon/ranking/chances.rs.
SUREST_SHARE = 0.98
# As in daemon/ranking/rules.rs.
SHARE_OF_A_SITE = 0.5
PENALTY = 2.0


@dataclass
class Scored:
    """A case with the shares that weights gave it which have not seen its project."""

    case: Case
    shares: Floats

    def favouring(self, signal: str) -> Scored:
        """Gives half the suspicion to the method for which the signal is 1 in every failure or run."""
        site = self.case.signals[signal] > 0.999
        return (
            Scored(self.case, (1 - SHARE_OF_A_SITE) * self.shares + SHARE_OF_A_SITE * site) if site.sum() == 1 else self
        )


def calibration(scored: Sequence[Scored], signals: Sequence[str]) -> Json:
    """A logistic regression of whether the first suspect is at fault."""
    firsts = [(it, int(it.shares.argmax())) for it in scored]
    rows = np.array(
        [
            [1, logit(min(it.shares[at], SUREST_SHARE)), *(it.case.signals[name][at] for name in signals)]
            for it, at in firsts
        ]
    )
    right = np.array([it.case.faulty[at] for it, at in firsts])
    bias, log_odds, *lifts = logistic(rows, right, [it.case.importance for it in scored])
    among_others = np.mean([it.case.faulty.any() for it, at in firsts if not it.case.faulty[at]])
    lifted = dict(zip(signals, lifts, strict=True))
    return {"bias": bias, "log_odds": log_odds, "signals": lifted, "among_others": round(float(among_others), 3)}


def logistic(rows: Floats, right: NDArray[np.bool_], importances: Sequence[float]) -> list[float]:
    """A row has 1, a share's log odds, and any signals. The fit is pulled towards taking the share for the chance."""
    counts, centre = np.array(importances), np.eye(rows.shape[1])[1]

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds, offset = rows @ weights, weights - centre
        value = counts @ (np.logaddexp(0, odds) - right * odds) + PENALTY * offset @ offset / 2
        return float(value), (counts * (expit(odds) - right)) @ rows + PENALTY * offset

    return [round(float(weight), 3) for weight in minimize(loss, centre, jac=True).x]
