"""Fits weights so that a softmax over each bug's suspects puts its mass on the faulty ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from cases import Case, Floats
from scipy.optimize import minimize

Weights = dict[str, float]

# A method's shape says less about another project than its relation to the failure does.
SHAPE_PENALTY = 10.0


def is_shape(signal: str) -> bool:
    return signal.startswith("shape.")


def fit(cases: Sequence[Case], names: Sequence[str], penalty: float, prior: Mapping[str, float]) -> Weights:
    """An L2 penalty pulls each weight towards its prior, or 0. Only a shape's weight may be negative."""
    cases = [case for case in cases if case.faulty.any()]
    signals = np.concatenate([case.matrix(names) for case in cases])
    faulty = np.concatenate([case.faulty for case in cases])
    sizes = np.array([len(case.faulty) for case in cases])
    starts = np.cumsum(sizes) - sizes
    counts = np.array([case.importance for case in cases])
    centre = np.array([prior.get(name, 0.0) for name in names])
    penalties = np.array([penalty * (SHAPE_PENALTY if is_shape(name) else 1.0) for name in names])

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = signals @ weights
        masses = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-300
        total, on_fault = np.add.reduceat(masses, starts), np.add.reduceat(masses * faulty, starts)
        surplus = masses * (np.repeat(counts / total, sizes) - faulty * np.repeat(counts / on_fault, sizes))
        offset = weights - centre
        value = counts @ np.log(total / on_fault) + penalties @ offset**2 / 2
        return float(value), surplus @ signals + penalties * offset

    bounds = [(None if is_shape(name) else 0.0, None) for name in names]
    best = minimize(loss, centre, jac=True, method="L-BFGS-B", bounds=bounds)
    return {name: round(float(weight), 3) for name, weight in zip(names, best.x, strict=True)}


def log_shares(case: Case, weights: Weights) -> Floats:
    scores = case.matrix(list(weights)) @ np.array(list(weights.values()))
    return np.asarray(scores - np.logaddexp.reduce(scores), np.float64)


def rank(case: Case, weights: Weights) -> int | None:
    """The fault's place under these weights. It loses every tie."""
    if not case.faulty.any():
        return None
    scores = log_shares(case, weights)
    return int((scores[~case.faulty] >= scores[case.faulty].max()).sum()) + 1


def signal_names(cases: Sequence[Case]) -> list[str]:
    return sorted({name for case in cases for name in case.signals})
