#!/usr/bin/env python3
"""Fits the ranker's weights and measures its accuracy. See docs/accuracy.md.

fit      writes daemon/ranking/weights.json, and in WORK a copy fitted without each project
score    runs the real binaries on each project with the weights fitted without it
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

from cases import Case, Defects4J, Regressions
from softmax import Weights, rank
from training import MODEL_IMPORTANCE, Training, fit_runs, needs_passing_tests

ROOT = Path(__file__).resolve().parents[2]
WEIGHTS = ROOT / "daemon/ranking/weights.json"
MODELS = ["gpt-4", "gpt-3.5", "qwen2.5-coder", "llama3.1", "gemma2"]
SOURCES = ["text", "trace", "calls", "coverage", "shape"]
BANDS = ["high", "medium", "low"]

# Runs one project's bugs with these weights, with or without their signals.
Runner = Callable[[str, Path | None, bool], list[Case]]


@dataclass
class Setting:
    projects: list[str]
    runner: Runner

    def run(self, weights: Callable[[str], Path | None], signals: bool) -> list[Case]:
        with ThreadPoolExecutor(2) as pool:
            results = pool.map(lambda project: self.runner(project, weights(project), signals), self.projects)
        return [case for cases in results for case in cases]


def settings(defects4j: Defects4J, regressions: Regressions) -> dict[str, Setting]:
    flags = {"no-model": [], "failing-only": ["--failing-only"], **{model: ["--model", model] for model in MODELS}}
    return {
        **{name: Setting(defects4j.projects(), partial(defects4j.run, given)) for name, given in flags.items()},
        "regressions": Setting(regressions.projects(), partial(regressions.run, True)),
        "regressions-no-coverage": Setting(regressions.projects(), partial(regressions.run, False)),
    }


def collect(chosen: dict[str, Setting], work: Path) -> Training:
    """The evidence's signals do not depend on the weights, so they are kept in WORK. Empty it when a signal changes."""

    def signals(name: str) -> list[Case]:
        kept = work / f"signals-{name}.pickle"
        if not kept.exists():
            kept.write_bytes(pickle.dumps(chosen[name].run(lambda _: None, signals=True)))
        return list(pickle.loads(kept.read_bytes()))

    return Training(signals("no-model"), signals("regressions"), signals("regressions-no-coverage"))


def fit(training: Training, chosen: dict[str, Setting], work: Path) -> None:
    projects = sorted({case.project for case in training.defects4j + training.regressions})
    targets: dict[str | None, Path] = {project: work / f"without-{project}.json" for project in projects}
    targets[None] = WEIGHTS
    tables = {held_out: training.tables(held_out) for held_out in targets}

    def write(runs: Callable[[str | None], Weights]) -> None:
        for held_out, path in targets.items():
            path.write_text(json.dumps(tables[held_out] | {"runs": runs(held_out)}, indent=2) + "\n")

    # One signal of the runs is the evidence's share, so the daemon measures them under the new weights.
    shipped = json.loads(WEIGHTS.read_text())["runs"]
    write(lambda _: shipped)
    recordings = {model: chosen[model].run(targets.get, signals=True) for model in MODEL_IMPORTANCE}
    write(lambda held_out: fit_runs(held_out, recordings))


def accuracy(ranks: Iterable[int | None], places: Sequence[int] = (1, 3, 5, 10)) -> list[str]:
    found = [place for place in ranks if place is not None]
    return [str(sum(place <= within for place in found)) for within in places]


def row(cells: Iterable[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def score(chosen: dict[str, Setting], work: Path) -> None:
    row(["setting", "bugs", "acc@1", "acc@3", "acc@5", "acc@10", *BANDS])
    for name, setting in chosen.items():
        cases = setting.run(lambda project: work / f"without-{project}.json", signals=False)
        banded = [[case.rank == 1 for case in cases if case.band == band] for band in BANDS]
        bands = [f"{sum(right)} of {len(right)}" for right in banded]
        row([name, str(len(cases)), *accuracy(case.rank for case in cases), *bands])


def ablate(training: Training) -> None:
    def figures(names: Sequence[str]) -> str:
        projects = {case.project for case in training.defects4j}
        weights = {project: training.with_coverage(project, names) for project in projects}
        return " / ".join(accuracy((rank(case, weights[case.project]) for case in training.defects4j), (1, 5)))

    names = training.signals()
    row(["source", "without it", "alone"])
    row(["(none)", figures(names), ""])
    row(["passing tests", figures([name for name in names if not needs_passing_tests(name)]), ""])
    for source in SOURCES:
        own = [name for name in names if name.startswith(f"{source}.")]
        row([source, figures([name for name in names if name not in own]), figures(own)])


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("step", choices=["fit", "score", "ablate"])
    cli.add_argument("--defects4j", type=Path, required=True, help="the folder with `evaluate` and `packs`")
    cli.add_argument("--regressions", type=Path, required=True, help="the work folder of benches/regressions")
    cli.add_argument("--work", type=Path, default=ROOT / "target/accuracy")
    cli.add_argument("--client", type=Path, default=ROOT / "target/release/autofl-client")
    cli.add_argument("--only", nargs="+", metavar="SETTING", help="score only these rows")
    args = cli.parse_args()

    args.work.mkdir(parents=True, exist_ok=True)
    client, work = args.client.resolve(), args.work.resolve()
    chosen = settings(Defects4J(args.defects4j.resolve(), client), Regressions(args.regressions.resolve(), client))
    if args.step == "fit":
        fit(collect(chosen, work), chosen, work)
    elif args.step == "ablate":
        ablate(collect(chosen, work))
    else:
        score({name: chosen[name] for name in args.only or chosen}, work)


if __name__ == "__main__":
    main()
