#!/usr/bin/env python3
"""Fits the ranker and measures its accuracy. See docs/accuracy.md.

fit      writes daemon/ranking/weights.json, and in WORK a copy fitted without each fold
edits    fits the weights of a change's edits into that file, and prints how they do on projects left out
lines    does the same for the lines to read first
score    runs the real binaries on Defects4J, each project with the weights fitted without it
frozen   runs them on the corpus's frozen projects, with the shipped weights
groups   counts how often one fault is split, and two are, for several values of least_kinship
ablate   fits again without each source of signals
"""

from __future__ import annotations

import argparse
import json
import pickle
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from cases import Case, Json, Outcome, read_case, read_lines, read_outcome
from edits import MOST_SUSPECTS, Edited, chance, fit_curve, fit_edits, read_edited
from regminer import TREES, RegMiner
from softmax import fit, rank, scores
from sources import AMONG_COMMITS, EVIDENCE, UNCOMMITTED, Applications, Corpus, Defects4J, Reports
from tables import HEADINGS, accuracy, lines_and_groups, row, share, summaries, summary
from training import FOLDS, MODEL_IMPORTANCE, PENALTY, SLIP_WITHOUT, Training, needs_passing_tests, with_slips_at

ROOT = Path(__file__).resolve().parents[2]
WEIGHTS = ROOT / "daemon/ranking/weights.json"
MODELS = ["gpt-4", "gpt-3.5", "qwen2.5-coder", "llama3.1", "gemma2"]
FLAGS = {"no-model": [], "failing-only": ["--failing-only"], **{model: ["--model", model] for model in MODELS}}
SOURCES = ["text", "trace", "calls", "coverage", "shape"]
# The suspects that come with the signals of their lines.
MOST_WITH_LINES = 50
KINSHIPS = (-1.0, 0.0, 1.0)
GROUPED_PROJECTS = ("cli", "jinjava", "jdbi", "validator")
# The corpus adds stack traces and small slips to the real regressions.
CHANGED_PROJECTS = ("cli",)
# Lines have few weights, for which these are enough.
SOME_PROJECTS = (*GROUPED_PROJECTS, "trino", "configuration", "jexl", "text")

# Runs one project's bugs with these weights, with or without their signals.
Runner = Callable[[str, Path | None, bool], Reports]
T = TypeVar("T")


def of_each(projects: Iterable[str], work: Callable[[str], Iterable[T]]) -> list[T]:
    with ThreadPoolExecutor(2) as pool:
        return [item for items in pool.map(lambda project: list(work(project)), projects) for item in items]


def outcomes(runner: Runner, projects: Iterable[str], weights: Callable[[str], Path]) -> list[Outcome]:
    def run(project: str) -> Iterable[Outcome]:
        return (read_outcome(bug, project, report) for bug, report in runner(project, weights(project), False))

    return of_each(projects, run)


@dataclass
class Steps:
    defects4j: Defects4J
    corpus: Corpus
    applications: Applications
    regminer: RegMiner
    work: Path
    only: list[str] | None

    def kept(self, name: str, projects: Iterable[str], measure: Callable[[str], Iterable[T]]) -> list[T]:
        """They are kept in WORK. Empty it when a signal changes, and of the models' and edits' when the weights do."""

        def run(project: str) -> list[T]:
            kept = self.work / f"signals-{name}-{project}.pickle"
            if not kept.exists():
                kept.write_bytes(pickle.dumps(list(measure(project))))
            return list(pickle.loads(kept.read_bytes()))

        return of_each(projects, run)

    def signals(self, name: str, runner: Runner, projects: list[str], weights: Callable[[str], Path]) -> list[Case]:
        return self.kept(
            name, projects, lambda it: (read_case(bug, it, own) for bug, own in runner(it, weights(it), True))
        )

    def training(self) -> Training:
        defects4j = self.signals("defects4j", partial(self.defects4j.run, []), self.defects4j.projects(), shipped)
        covered, uncovered = (
            self.signals(name, partial(self.corpus.run, name), self.corpus.projects(frozen=False), shipped)
            for name in ("spectrum", "no_coverage")
        )
        return Training(defects4j, covered, uncovered, list(json.loads(WEIGHTS.read_text())["spectrum"]["weights"]))

    def held_out(self, training: Training) -> Callable[[str], Path]:
        return lambda project: self.work / f"without-fold-{training.fold_of(project)}.json"

    def fit(self) -> None:
        training, before = self.training(), json.loads(WEIGHTS.read_text())
        evidence = training.evidence()

        def write(runs: Callable[[int | None], Json]) -> None:
            for fold, tables in evidence.items():
                path = WEIGHTS if fold is None else self.work / f"without-fold-{fold}.json"
                path.write_text(json.dumps(before | tables | {"runs": runs(fold)}, indent=2) + "\n")

        # One signal of the runs is the evidence's share, so the daemon measures them under the new weights.
        write(lambda _: before["runs"])
        projects, weights = self.defects4j.projects(), self.held_out(training)
        runners = {model: partial(self.defects4j.run, FLAGS[model]) for model in MODEL_IMPORTANCE}
        runs = training.runs({model: self.signals(model, run, projects, weights) for model, run in runners.items()})
        write(lambda fold: runs[fold])

    def edits(self) -> None:
        before = json.loads(WEIGHTS.read_text())["edits"]["weights"]
        sets: dict[str, tuple[Runner, Iterable[str]]] = {
            **{it: (partial(self.regminer.run, it, top=MOST_SUSPECTS), self.regminer.projects()) for it in TREES},
            "corpus": (partial(self.corpus.run, "change", top=MOST_SUSPECTS), CHANGED_PROJECTS),
            **{
                it: (partial(self.applications.run, it, top=MOST_SUSPECTS), self.applications.projects())
                for it in (AMONG_COMMITS, UNCOMMITTED)
            },
        }

        def measure(kind: str, project: str) -> Iterable[Edited]:
            reports = sets[kind][0](project, WEIGHTS, True)
            return (read_edited(bug, project, kind, report, before, SLIP_WITHOUT) for bug, report in reports)

        cases = [it for kind, own in sets.items() for it in self.kept(f"edits-{kind}", own[1], partial(measure, kind))]
        names, projects = list(before), {it.project for it in cases}
        without = {name: fit_edits([it for it in cases if it.project != name], names) for name in projects}
        found = [it.outcome(without[it.project]) for it in cases]
        curve = fit_curve(cases, found)
        row(["cases", *HEADINGS])
        scored = zip(cases, found, strict=True)
        seen = [Outcome(it.project, it.kind, rank, chance(curve, share), 0, None) for it, (rank, share) in scored]
        summaries("left out", seen, lambda it: it.kind)
        of_applications = [it for it in seen if it.kind in (AMONG_COMMITS, UNCOMMITTED)]
        summaries("left out", of_applications, lambda it: f"{it.project}, {it.kind}")
        weights = {name: round(float(weight), 3) for name, weight in zip(names, fit_edits(cases, names), strict=True)}
        ship("edits", {"weights": weights, "chance": curve})

    def lines(self) -> None:
        def measure(evidence: str, project: str) -> Iterable[Case]:
            reports = self.corpus.run(evidence, project, WEIGHTS, True, top=MOST_WITH_LINES)
            return (read_lines(bug, project, report) for bug, report in reports)

        names, kinds = list(json.loads(WEIGHTS.read_text())["lines"]), ("no_coverage", "spectrum")
        of_kinds = {name: self.kept(f"lines-{name}", SOME_PROJECTS, partial(measure, name)) for name in kinds}
        cases = with_slips_at(SLIP_WITHOUT, [case for own in of_kinds.values() for case in own])
        without = {it: fit([case for case in cases if case.project != it], names, PENALTY, {}) for it in SOME_PROJECTS}
        row(["evidence", "methods", "a wrong line is first / among three"])
        for name, own in of_kinds.items():
            ranks = [rank(it, scores(it, without[it.project])) for it in own if it.faulty.any()]
            row([name, str(len(ranks)), " / ".join(accuracy(ranks, (1, 3)))])
        ship("lines", fit(cases, names, PENALTY, {}))

    def score(self) -> None:
        row(["setting", *HEADINGS])
        weights = self.held_out(self.training())
        for name in self.only or FLAGS:
            summary(name, outcomes(partial(self.defects4j.run, FLAGS[name]), self.defects4j.projects(), weights))

    def frozen(self) -> None:
        row(["evidence", *HEADINGS])
        notes = []
        for name in self.only or EVIDENCE:
            found = outcomes(partial(self.corpus.run, name), self.corpus.projects(frozen=True), shipped)
            summary(name, found)
            summaries(name, found, lambda it: it.kind if it.kind in ("undone", "field") else "slip")
            summaries(name, found, lambda it: it.project)
            notes += lines_and_groups(name, found)
        print("", *notes, sep="\n")

    def groups(self) -> None:
        row(["least_kinship", "one fault is split", "two faults are"])
        weights = self.work / "grouping.json"
        for kinship in map(float, self.only or KINSHIPS):
            weights.write_text(json.dumps(json.loads(WEIGHTS.read_text()) | {"least_kinship": kinship}))
            one = outcomes(partial(self.corpus.run, "no_coverage"), GROUPED_PROJECTS, lambda _: weights)
            two = of_each(GROUPED_PROJECTS, partial(self.corpus.run_pairs, weights=weights))
            row([str(kinship), share([it.groups > 1 for it in one]), share([bool(it["groups"]) for it in two])])

    def ablate(self) -> None:
        training = self.training()

        def figures(names: Sequence[str]) -> str:
            weights = [training.with_coverage(fold, names) for fold in range(FOLDS)]
            ranks = (rank(it, scores(it, weights[training.fold_of(it.project)])) for it in training.defects4j)
            return " / ".join(accuracy(ranks, (1, 5)))

        names = training.names
        row(["source", "without it", "alone"])
        row(["(none)", figures(names), ""])
        row(["passing tests", figures([name for name in names if not needs_passing_tests(name)]), ""])
        for source in SOURCES:
            own = [name for name in names if name.startswith(f"{source}.")]
            row([source, figures([name for name in names if name not in own]), figures(own)])


def ship(table: str, weights: Json) -> None:
    WEIGHTS.write_text(json.dumps(json.loads(WEIGHTS.read_text()) | {table: weights}, indent=2) + "\n")


def shipped(_project: str) -> Path:
    return WEIGHTS


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("step", choices=["fit", "edits", "lines", "score", "frozen", "groups", "ablate"])
    cli.add_argument("--defects4j", type=Path, default=Path(), help="the folder with `evaluate` and `packs`")
    cli.add_argument("--corpus", type=Path, required=True, help="the work folder of make_corpus.py")
    cli.add_argument("--applications", type=Path, default=Path(), help="the work folder of applications/run.py")
    cli.add_argument(
        "--regminer", type=Path, nargs=2, metavar=("BENCHMARK", "FRAMEWORK"), help="clones of RegMiner4APR"
    )
    cli.add_argument("--work", type=Path, default=ROOT / "target/accuracy")
    cli.add_argument("--client", type=Path, default=ROOT / "target/release/autofl-client")
    cli.add_argument("--only", nargs="+", metavar="ROW", help="only these rows")
    args = cli.parse_args()
    if args.step in ("fit", "score", "ablate") and not (args.defects4j / "packs").is_dir():
        cli.error(f"{args.step} needs --defects4j, the folder with `evaluate` and `packs`")

    if args.step == "edits" and not (args.regminer and (args.applications / "clinic").is_dir()):
        cli.error(
            "edits needs --regminer, and --applications, where benches/applications/run.py has made the clinic's cases"
        )

    args.work.mkdir(parents=True, exist_ok=True)
    client, work = args.client.resolve(), args.work.resolve()
    trees, framework = (it.resolve() for it in args.regminer or [Path(), Path()])
    sources = Defects4J(args.defects4j.resolve(), client), Corpus(args.corpus.resolve() / "corpus", client)
    changed = Applications(args.applications.resolve(), client), RegMiner(trees, framework, work / "regminer", client)
    getattr(Steps(*sources, *changed, work, args.only), args.step)()


if __name__ == "__main__":
    main()
