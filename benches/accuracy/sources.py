"""Runs the real client over the known bugs of one project."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cases import Json

EVIDENCE = ("no_coverage", "failing_only", "spectrum")
Reports = Iterator[tuple[Json, Json]]
"""Each bug with its report."""


def environment(weights: Path | None, signals: bool) -> dict[str, str]:
    chosen = {"AUTOFL_WEIGHTS": str(weights)} if weights else {}
    return {**os.environ, **chosen, **({"AUTOFL_SIGNALS": "1"} if signals else {})}


@dataclass
class Defects4J:
    """The folder with the `evaluate` script and its packs of bugs."""

    folder: Path
    client: Path

    def projects(self) -> list[str]:
        return sorted(pack.name.split(".")[0] for pack in (self.folder / "packs").glob("*.jsonl.xz"))

    def run(self, flags: Sequence[str], project: str, weights: Path | None, signals: bool) -> Reports:
        with tempfile.NamedTemporaryFile("r") as dump:
            command = [self.folder / "evaluate", "--client", self.client, "--dump", dump.name]
            env = environment(weights, signals)
            subprocess.run([*map(str, command), *flags, project], env=env, check=True, stdout=subprocess.DEVNULL)
            for row in map(json.loads, dump):
                if row["report"] is None:
                    raise SystemExit(f"locate failed on {row['id']}")
                faulty = [{"path": it["path"], "end_line": it["end_line"]} for it in row["faulty"]]
                yield {"id": row["id"], "kind": "real", "faulty": faulty}, row["report"]


@dataclass
class Corpus:
    """The cases that benches/regressions/make_corpus.py made: whole source trees."""

    folder: Path
    client: Path

    def projects(self, frozen: bool) -> list[str]:
        files = sorted(self.folder.glob("*/project.json"))
        return [file.parent.name for file in files if json.loads(file.read_text())["is_frozen"] == frozen]

    def bugs(self, project: str) -> list[Json]:
        files = sorted((self.folder / project).glob("cases/*/case.json"))
        return [json.loads(it.read_text()) | {"id": f"{project}-{it.parent.name}", "folder": it.parent} for it in files]

    def run(self, evidence: str, project: str, weights: Path | None, signals: bool) -> Reports:
        with self.bench(project, environment(weights, signals)) as bench:
            for bug in self.bugs(project):
                yield bug, bench.locate([bug], evidence, top=0 if signals else 10)

    def run_pairs(self, project: str, weights: Path | None) -> Iterator[Json]:
        """Builds with two faults, in two files, and the reports of both."""
        bugs = self.bugs(project)
        with self.bench(project, environment(weights, signals=False)) as bench:
            for pair in zip(bugs[::4], bugs[1::4], strict=False):
                if len({bug["faulty"][0]["path"] for bug in pair}) == len(pair):
                    yield bench.locate(pair, "no_coverage", top=1)

    @contextmanager
    def bench(self, project: str, env: dict[str, str]) -> Iterator[Bench]:
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            bench = Bench(
                self.client, self.folder / project / "tree", Path(scratch), env | {"AUTOFL_HOME": f"{scratch}/home"}
            )
            shutil.copytree(bench.tree, bench.repo, copy_function=os.link, ignore=shutil.ignore_patterns("*.class"))
            try:
                yield bench
            finally:
                subprocess.run([self.client, "stop"], env=bench.env, check=False, capture_output=True)


@dataclass
class Bench:
    """A daemon and a copy of a project's tree, into which one fault after another is put."""

    client: Path
    tree: Path
    scratch: Path
    env: dict[str, str]

    @property
    def repo(self) -> Path:
        return self.scratch / "repo"

    def locate(self, bugs: Sequence[Json], evidence: str, top: int) -> Json:
        command = [str(self.client), "locate", "--no-llm", "--since=none", "--format=json", f"--top={top}"]
        for bug in bugs:
            self.put(bug, bug["folder"] / "changed.java")
            command += [f"--failures={bug['folder']}/reports", *self.coverage(bug["folder"] / "coverage", evidence)]
        done = subprocess.run([*command, f"--repo={self.repo}"], env=self.env, check=False, capture_output=True)
        for bug in bugs:
            self.put(bug, self.tree / bug["faulty"][0]["path"])
        if done.returncode != 0:
            raise SystemExit(f"locate failed on {bugs[0]['id']}: {done.stderr.decode()}")
        return dict(json.loads(done.stdout))

    def put(self, bug: Json, source: Path) -> None:
        """Writing through the hard link would put the fault into the tree too."""
        target = self.repo / bug["faulty"][0]["path"]
        target.unlink()
        shutil.copyfile(source, target)

    def coverage(self, folder: Path, evidence: str) -> list[str]:
        if evidence != "failing_only":
            return [f"--coverage={folder}"] if evidence == "spectrum" else []
        failing = Path(tempfile.mkdtemp(dir=self.scratch))
        for file in folder.glob("jvm-*.jsonl"):
            lines = file.read_text().split("\n")
            (failing / file.name).write_text("\n".join(line for line in lines if '"outcome":"passed"' not in line))
        return [f"--coverage={failing}"]
