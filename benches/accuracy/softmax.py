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
    stands_for = np.concatenate([case.stands_for for case in cases])
    sizes = np.array([len(case.faulty) for case in cases])
    starts = np.cumsum(sizes) - sizes
    counts = np.array([case.importance for case in cases])
    centre = np.array([prior.get(name, 0.0) for name in names])
    penalties = np.array([penalty * (SHAPE_PENALTY if is_shape(name) else 1.0) for name in names])
    # The search needs fewer steps with all signals on one scale.
    scale = signals[::7].std(axis=0).astype(np.float64) + 0.1

    def loss(scaled: Floats) -> tuple[float, Floats]:
        weights = scaled / scale
        scores = (signals @ weights.astype(np.float32)).astype(np.float64)
        masses = stands_for * np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-300
        total, on_fault = np.add.reduceat(masses, starts), np.add.reduceat(masses * faulty, starts)
        surplus = masses * (np.repeat(counts / total, sizes) - faulty * np.repeat(counts / on_fault, sizes))
        offset = weights - centre
        value = counts @ np.log(total / on_fault) + penalties @ offset**2 / 2
        return float(value), (surplus.astype(np.float32) @ signals + penalties * offset) / scale

    bounds = [(None if is_shape(name) else 0.0, None) for name in names]
    best = minimize(loss, centre * scale, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-6})
    return {name: round(float(weight), 3) for name, weight in zip(names, best.x / scale, strict=True)}


def scores(case: Case, weights: Weights) -> Floats:
    return np.asarray(case.matrix(list(weights)) @ np.array(list(weights.values())), np.float64)


def shares(case: Case, scored: Floats) -> Floats:
    masses = np.exp(scored - scored.max())
    return np.asarray(masses / (masses @ case.stands_for), np.float64)


def rank(case: Case, scored: Floats) -> int | None:
    """The fault's place by these scores. It loses every tie."""
    if not case.faulty.any():
        return None
    return int(case.stands_for[~case.faulty & (scored >= scored[case.faulty].max())].sum()) + 1


def signal_names(cases: Sequence[Case]) -> list[str]:
    return sorted({name for case in cases for name in case.signals})
