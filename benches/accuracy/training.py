"""Which bugs each table of weights is fitted on, and the folds that guide the design."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from cases import Case, Json
from chances import Scored, calibration
from softmax import Weights, fit, scores, shares, signal_names

FOLDS = 5
PENALTY = 3.0
# Against a real bug. With coverage there are enough of those, and without it there are only the undone methods.
SLIP_WITH_COVERAGE = 0.03
SLIP_WITHOUT = 0.3
# The weights for no coverage are pulled towards those for the failing tests' coverage, which have seen more real bugs.
NO_COVERAGE_PENALTY = 6.0
RUNS_PENALTY = 1.0
# The strongest recorded model sets the trust in votes. Two weak ones show when to withhold it; the rest are checks.
MODEL_IMPORTANCE = {"gpt-4": 1.0, "llama3.1": 0.5, "qwen2.5-coder": 0.5}
# What is asked of the first suspect, besides its share.
CHANCE_SIGNALS = ("trace.crashed_here", "text.name_like_test_name", "shape.own_part", "shape.callees")
CHANCE_SIGNALS_OF_RUNS = ("vote", "vote_with_care")


def needs_passing_tests(signal: str) -> bool:
    return signal.startswith("coverage.ochiai")


def with_slips_at(importance: float, cases: Sequence[Case]) -> list[Case]:
    return [case if case.is_real else replace(case, importance=importance) for case in cases]


@dataclass
class Training:
    """A fold of None holds nothing out."""

    defects4j: list[Case]
    corpus: list[Case]
    corpus_without_coverage: list[Case]
    names: list[str]

    def __post_init__(self) -> None:
        self.folds: dict[str, int] = {}
        for cases in (self.defects4j, self.corpus):
            # Defects4J's Lang is the corpus's lang.
            projects = sorted({case.project.lower() for case in cases} - set(self.folds))
            self.folds |= {project: place % FOLDS for place, project in enumerate(projects)}

    def fold_of(self, project: str) -> int:
        return self.folds[project.lower()]

    def without(self, fold: int | None, cases: Sequence[Case]) -> list[Case]:
        return [case for case in cases if self.fold_of(case.project) != fold]

    def cases(self, evidence: str) -> list[Case]:
        if evidence == "no_coverage":
            return with_slips_at(SLIP_WITHOUT, self.corpus_without_coverage)
        return self.defects4j + with_slips_at(SLIP_WITH_COVERAGE, self.corpus)

    def with_coverage(self, fold: int | None, names: Sequence[str]) -> Weights:
        return fit(self.without(fold, self.cases("spectrum")), names, PENALTY, {})

    def tables(self, fold: int | None) -> dict[str, Weights]:
        common = [name for name in self.names if not needs_passing_tests(name)]
        spectrum, failing_only = self.with_coverage(fold, self.names), self.with_coverage(fold, common)
        no_coverage = fit(self.without(fold, self.cases("no_coverage")), common, NO_COVERAGE_PENALTY, failing_only)
        return {"spectrum": spectrum, "failing_only": failing_only, "no_coverage": no_coverage}

    def scored(self, cases: Sequence[Case], weights: Mapping[int | None, Weights]) -> list[Scored]:
        """Each by the weights that have not seen its project."""
        listed = (case for case in cases if case.signals)
        return [Scored(case, shares(case, scores(case, weights[self.fold_of(case.project)]))) for case in listed]

    def evidence(self) -> dict[int | None, Json]:
        """For each fold, all of weights.json that needs no model. The curves are fitted once, over all folds."""
        tables = {fold: self.tables(fold) for fold in (*range(FOLDS), None)}
        scored = {}
        for name in tables[None]:
            cases = with_slips_at(SLIP_WITHOUT, self.cases(name))
            scored[name] = self.scored(cases, {fold: own[name] for fold, own in tables.items()})
        curves = {
            name: calibration([it.favouring("trace.crashed_here") for it in own], CHANCE_SIGNALS)
            for name, own in scored.items()
        }
        return {
            fold: {name: {"weights": own[name], "chance": curves[name]} for name in own} for fold, own in tables.items()
        }

    def runs(self, recordings: Mapping[str, list[Case]]) -> dict[int | None, Json]:
        """Each recording was ranked with evidence weights fitted without its project, as a new bug would be."""
        cases = [
            replace(case, importance=MODEL_IMPORTANCE[model])
            for model, recorded in recordings.items()
            for case in recorded
            if "vote" in case.signals
        ]
        names, folds = signal_names(cases), (*range(FOLDS), None)
        weights = {fold: fit(self.without(fold, cases), names, RUNS_PENALTY, {"evidence": 1.0}) for fold in folds}
        scored = [it.favouring("vote") for it in self.scored(cases, weights)]
        curve = calibration(scored, CHANCE_SIGNALS_OF_RUNS)
        return {fold: {"weights": own, "chance": curve} for fold, own in weights.items()}
