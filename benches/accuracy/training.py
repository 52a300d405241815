"""Which bugs each table of weights is fitted on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cases import Case
from softmax import Weights, fit, signal_names

PENALTY = 3.0
# The regressions are few, so they only adjust the weights fitted with coverage.
NO_COVERAGE_PENALTY = 6.0
RUNS_PENALTY = 1.0
# The strongest recorded model sets the trust in votes. Two weak ones show when to withhold it; the rest are checks.
MODEL_IMPORTANCE = {"gpt-4": 1.0, "llama3.1": 0.5, "qwen2.5-coder": 0.5}


def needs_passing_tests(signal: str) -> bool:
    return signal.startswith("coverage.ochiai")


def without(project: str | None, cases: Sequence[Case]) -> list[Case]:
    return [case for case in cases if case.project != project]


@dataclass
class Training:
    defects4j: list[Case]
    regressions: list[Case]
    regressions_without_coverage: list[Case]

    def with_coverage(self, held_out: str | None, names: Sequence[str]) -> Weights:
        return fit(without(held_out, self.defects4j + self.regressions), names, PENALTY, {})

    def signals(self) -> list[str]:
        return signal_names(self.defects4j + self.regressions + self.regressions_without_coverage)

    def tables(self, held_out: str | None) -> dict[str, Weights]:
        """The evidence's weights, fitted without one project."""
        names = self.signals()
        common = [name for name in names if not needs_passing_tests(name)]
        spectrum, failing_only = self.with_coverage(held_out, names), self.with_coverage(held_out, common)
        whole_trees = without(held_out, self.regressions_without_coverage)
        return {
            "spectrum": spectrum,
            "failing_only": failing_only,
            "no_coverage": fit(whole_trees, common, NO_COVERAGE_PENALTY, failing_only),
        }


def fit_runs(held_out: str | None, recordings: dict[str, list[Case]]) -> Weights:
    """Each recording was ranked with evidence weights fitted without its project, as a new bug would be."""
    cases = [
        replace(case, importance=MODEL_IMPORTANCE[model])
        for model, recorded in recordings.items()
        for case in without(held_out, recorded)
        if "vote" in case.signals
    ]
    return fit(cases, signal_names(cases), RUNS_PENALTY, {"evidence": 1.0})
