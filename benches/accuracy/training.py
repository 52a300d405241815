"""Which bugs each table of weights is fitted on."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from cases import Case
from softmax import Weights, fit, log_shares, signal_names

PENALTY = 3.0
# The regressions are few, so they only adjust the weights fitted with coverage.
NO_COVERAGE_PENALTY = 6.0
RUNS_PENALTY = 1.0
# The strongest recorded model sets the trust in votes. Two weak ones show when to withhold it; the rest are checks.
MODEL_IMPORTANCE = {"gpt-4": 1.0, "llama3.1": 0.5, "qwen2.5-coder": 0.5}
# As in daemon/ranking/model/fused.rs.
LEAST_SHARE_OF_NAMED = 0.002
# Suspects that are further down, and that no run named, change no fit.
MOST_SUSPECTS_WITH_RUNS = 100


def needs_passing_tests(signal: str) -> bool:
    return signal.startswith("coverage.ochiai")


def without(project: str | None, cases: Sequence[Case]) -> list[Case]:
    return [case for case in cases if case.project != project]


@dataclass
class Training:
    defects4j: list[Case]
    regressions: list[Case]
    regressions_without_coverage: list[Case]
    recordings: dict[str, list[Case]]

    def with_coverage(self, held_out: str | None, names: Sequence[str]) -> Weights:
        return fit(without(held_out, self.defects4j + self.regressions), names, PENALTY, {})

    def signals(self) -> list[str]:
        return signal_names(self.defects4j + self.regressions + self.regressions_without_coverage)

    def tables(self, held_out: str | None) -> dict[str, Weights]:
        """All that weights.json holds, fitted without one project."""
        names = self.signals()
        common = [name for name in names if not needs_passing_tests(name)]
        spectrum, failing_only = self.with_coverage(held_out, names), self.with_coverage(held_out, common)
        whole_trees = without(held_out, self.regressions_without_coverage)
        return {
            "spectrum": spectrum,
            "failing_only": failing_only,
            "no_coverage": fit(whole_trees, common, NO_COVERAGE_PENALTY, failing_only),
            "runs": self.runs(held_out, spectrum),
        }

    def runs(self, held_out: str | None, spectrum: Weights) -> Weights:
        evidence = {
            case.id: dict(zip(case.suspects, log_shares(case, spectrum), strict=True))
            for case in self.defects4j
            if case.suspects
        }
        cases = [
            with_evidence(replace(case, importance=MODEL_IMPORTANCE[model]), evidence[case.id])
            for model, recorded in self.recordings.items()
            for case in without(held_out, recorded)
            if "vote" in case.signals
        ]
        return fit(cases, signal_names(cases), RUNS_PENALTY, {"evidence": 1.0})


def with_evidence(case: Case, shares: dict[tuple[str, int, str], float]) -> Case:
    """Puts the evidence under the new weights in place of the one that the daemon reported."""
    evidence = np.array([shares.get(suspect, -math.inf) for suspect in case.suspects], np.float32)
    named = case.signals["vote"] > 0
    evidence = np.where(named, np.maximum(evidence, math.log(LEAST_SHARE_OF_NAMED)), evidence)
    kept = named | case.faulty | (evidence >= np.sort(evidence)[-MOST_SUSPECTS_WITH_RUNS:][0])
    signals = {name: values[kept] for name, values in {**case.signals, "evidence": evidence}.items()}
    return replace(case, faulty=case.faulty[kept], signals=signals)
