"""Gradient-boosted trees on top of the weights, with the same loss. They are measured and not shipped."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import lightgbm
import numpy as np
from cases import Case, Floats
from softmax import Weights, scores

ROUNDS = 100
SETTINGS = {"learning_rate": 0.05, "num_leaves": 8, "min_sum_hessian_in_leaf": 3.0, "lambda_l2": 10.0}
SETTINGS |= {"feature_fraction": 0.5, "max_bin": 31, "num_threads": 1, "verbose": -1}


def boost(cases: Sequence[Case], weights: Weights) -> Callable[[Case], Floats]:
    """Gives a scorer."""
    cases, names = [case for case in cases if case.faulty.any()], list(weights)
    faulty = np.concatenate([case.faulty for case in cases])
    stands_for = np.concatenate([case.stands_for for case in cases])
    linear = np.concatenate([scores(case, weights) for case in cases])
    sizes = np.array([len(case.faulty) for case in cases])
    starts, counts = np.cumsum(sizes) - sizes, np.repeat([case.importance for case in cases], sizes)

    def gradients(added: Floats, _: lightgbm.Dataset) -> tuple[Floats, Floats]:
        masses = stands_for * np.exp(linear + added) + 1e-300
        shares = masses / np.repeat(np.add.reduceat(masses, starts), sizes)
        wanted = masses * faulty / np.repeat(np.add.reduceat(masses * faulty, starts), sizes)
        return counts * (shares - wanted), counts * shares * (1 - shares)

    rows = lightgbm.Dataset(np.concatenate([case.matrix(names) for case in cases]), faulty)
    booster = lightgbm.train({**SETTINGS, "objective": gradients}, rows, ROUNDS)
    return lambda case: scores(case, weights) + np.asarray(booster.predict(case.matrix(names), num_threads=1))
