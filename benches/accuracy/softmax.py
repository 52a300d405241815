"""Fits weights so that a softmax over each bug's suspects puts its mass on the faulty ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from cases import Case, Floats
from scipy.optimize import minimize

Weights = dict[str, float]


def fit(
    cases: Sequence[Case],
    names: Sequence[str],
    penalty: float,
    prior: Mapping[str, float] | None = None,
    importance: Sequence[float] | None = None,
) -> Weights:
    """An L2 penalty pulls each weight towards its prior, or 0. Bugs whose fault is no suspect teach nothing."""
    usable = [index for index, case in enumerate(cases) if case.faulty.any()]
    centre = np.array([(prior or {}).get(name, 0.0) for name in names])
    if not usable:
        return dict(zip(names, centre.tolist()))
    signals = np.concatenate([cases[index].matrix(names) for index in usable])
    faulty = np.concatenate([cases[index].faulty for index in usable])
    sizes = np.array([len(cases[index].faulty) for index in usable])
    starts = np.cumsum(sizes) - sizes
    counts = np.array([importance[index] if importance else 1.0 for index in usable])

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = signals @ weights
        masses = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-300
        total, on_fault = np.add.reduceat(masses, starts), np.add.reduceat(masses * faulty, starts)
        surplus = masses * (np.repeat(counts / total, sizes) - faulty * np.repeat(counts / on_fault, sizes))
        offset = weights - centre
        value = counts @ np.log(total / on_fault) + penalty * offset @ offset / 2
        return float(value), surplus @ signals + penalty * offset

    best = minimize(loss, centre, jac=True, method="L-BFGS-B")
    return {name: round(float(weight), 4) for name, weight in zip(names, best.x)}


def rank(case: Case, weights: Weights) -> int | None:
    """The fault's place under these weights. It loses every tie."""
    if not case.faulty.any():
        return None
    scores = case.matrix(list(weights)) @ np.array(list(weights.values()))
    return int((scores[~case.faulty] >= scores[case.faulty].max()).sum()) + 1


def signal_names(cases: Sequence[Case]) -> list[str]:
    return sorted({name for case in cases for name in case.signals})
