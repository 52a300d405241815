"""Runs the real client over the known bugs of one project."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cases import Json
from history import base_of

EVIDENCE = ("no_coverage", "failing_only", "spectrum", "change")
AMONG_COMMITS, UNCOMMITTED = "among commits", "uncommitted"
MOST_WRONG_LINES = 3
GIT = ("git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0")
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
class Applications:
    """Faults hidden among an application's commits, as benches/applications/run.py leaves them: NAME/cases/ID."""

    folder: Path
    client: Path

    def projects(self) -> list[str]:
        return sorted(cases.parent.name for cases in self.folder.glob("*/cases") if self.cases(cases.parent.name))

    def cases(self, project: str) -> list[Path]:
        """Of the applications that come with this repository, only the clinic's first half is for fitting."""
        made = sorted(file.parent for file in (self.folder / project).glob("cases/*/case.json"))
        listing = Path(__file__).parents[1] / "applications/apps" / project / "faults.toml"
        if not listing.exists():
            return made
        tuning = [fault["id"] for fault in tomllib.loads(listing.read_text())["fault"][::2]]
        return [case for case in made if project == "clinic" and case.name in tuning]

    def run(self, change: str, project: str, weights: Path | None, signals: bool, top: int) -> Reports:
        with tempfile.TemporaryDirectory() as home:
            env = environment(weights, signals) | {"AUTOFL_HOME": home}
            try:
                for case in self.cases(project):
                    bug = json.loads((case / "case.json").read_text())
                    git, base = [*GIT, "-C", str(case / "repo")], bug["histories"]["hidden"]["base"]
                    subprocess.run([*git, "checkout", "--quiet", "--force", "--detach", "hidden"], check=True)
                    if change == UNCOMMITTED:
                        subprocess.run([*git, "reset", "--soft", base], check=True)
                    command = [str(self.client), "locate", "--no-llm", f"--since={base}", "--format=json"]
                    command += [f"--top={top}", f"--repo={case}/repo", f"--failures={case}/reports"]
                    done = subprocess.run(command, env=env, check=True, capture_output=True)
                    yield bug | {"kind": "application"}, json.loads(done.stdout)
            finally:
                subprocess.run([self.client, "stop"], env=env, check=False, capture_output=True)


def wrong_lines(bug: Json, tree: Path) -> list[int]:
    """None for a slip that takes a statement away, or for an undone method that differs in many."""
    fault = bug["faulty"][0]
    if bug["kind"] != "undone":
        return [fault["line"]] if bug["kind"] in ("literal", "boundary", "arithmetic", "missing condition") else []
    right, faulty = (
        re.sub(rb"\bfinal |[^\S\n]", b"", file.read_bytes()).split(b"\n")
        for file in (tree / fault["path"], bug["folder"] / "changed.java")
    )
    within = range(fault["start_line"], fault["end_line"] + 1)
    own = right[fault["start_line"] - 1 : fault["end_line"] + len(right) - len(faulty)]
    wrong = [line for line in within if faulty[line - 1] not in own and re.match(rb"(?!/|\*).*\w", faulty[line - 1])]
    return wrong if len(wrong) <= MOST_WRONG_LINES else []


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
        bugs = [json.loads(it.read_text()) | {"id": f"{project}-{it.parent.name}", "folder": it.parent} for it in files]
        return [bug | {"wrong_lines": wrong_lines(bug, self.folder / project / "tree")} for bug in bugs]

    def run(self, evidence: str, project: str, weights: Path | None, signals: bool, top: int = 0) -> Reports:
        with self.bench(project, environment(weights, signals)) as bench:
            for bug in self.bugs(project):
                if evidence == "change":
                    bench.commit(base_of(bug, self.folder / project))
                yield bug, bench.locate([bug], evidence, top if signals else 10)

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

    def commit(self, files: dict[str, Path]) -> None:
        """Makes HEAD the tree with these files in place of its own. The work tree stays as it is."""
        for path, source in files.items():
            self.put(path, source)
        for step in (["init", "-q"], ["add", "--all"], ["commit", "-q", "--allow-empty", "--message=Green"]):
            subprocess.run([*GIT, *step], cwd=self.repo, check=True)
        for path in files:
            self.put(path, self.tree / path)

    def locate(self, bugs: Sequence[Json], evidence: str, top: int) -> Json:
        since = "HEAD" if evidence == "change" else "none"
        command = [str(self.client), "locate", "--no-llm", f"--since={since}", "--format=json", f"--top={top}"]
        paths = [bug["faulty"][0]["path"] for bug in bugs]
        for bug, path in zip(bugs, paths, strict=True):
            self.put(path, bug["folder"] / "changed.java")
            command += [f"--failures={bug['folder']}/reports", *self.coverage(bug["folder"] / "coverage", evidence)]
        done = subprocess.run([*command, f"--repo={self.repo}"], env=self.env, check=False, capture_output=True)
        for path in paths:
            self.put(path, self.tree / path)
        if done.returncode != 0:
            raise SystemExit(f"locate failed on {bugs[0]['id']}: {done.stderr.decode()}")
        return dict(json.loads(done.stdout))

    def put(self, path: str, source: Path) -> None:
        """Writing through the hard link would put the fault into the tree too."""
        (self.repo / path).unlink()
        shutil.copyfile(source, self.repo / path)

    def coverage(self, folder: Path, evidence: str) -> list[str]:
        if evidence != "failing_only":
            return [f"--coverage={folder}"] if evidence == "spectrum" else []
        failing = Path(tempfile.mkdtemp(dir=self.scratch))
        for file in folder.glob("jvm-*.jsonl"):
            lines = file.read_text().split("\n")
            (failing / file.name).write_text("\n".join(line for line in lines if '"outcome":"passed"' not in line))
        return [f"--coverage={failing}"]
