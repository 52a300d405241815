"""A project's sources beside its released classes, and the lines that each of its green tests runs."""

import json
import random
import shutil
import tempfile
import time
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from release import MAIN, TEST, Release, compile_tests, is_test, unpack, write_pom
from tools import HERE, maven
from worker import Worker

from corpus.projects import Project

REPORTING = "org.junit.platform:junit-platform-reporting:1.14.4"
# Test classes are taken in a seeded order until this much is spent.
SUITE_CPU_SECONDS = 30
TEST_CPU_SECONDS = 4

Line = tuple[str, int]


@dataclass(frozen=True)
class Run:
    """One run of one test."""

    test: str
    """As Class#method."""
    outcome: str
    lines: list[Line]


def runs_in(files: Iterable[Path]) -> Iterator[Run]:
    for file in files:
        paths: dict[str, str] = {}
        # The last piece is empty, or cut short by a halt.
        for record in map(json.loads, file.read_text().split("\n")[:-1]):
            if "path" in record:
                paths[str(record["file"])] = record["path"]
            elif "outcome" in record:
                lines = [(paths[file], line) for file, lines in record["lines"].items() for line in lines]
                yield Run(f"{record['class']}#{record['method']}", record["outcome"], lines)


class Baseline:
    """What the green tests of the unchanged tree ran."""

    def __init__(self, release: Release) -> None:
        runs = list(runs_in(sorted((release.folder / "baseline").glob("*.jsonl"))))
        red = {run.test for run in runs if run.outcome == "failed"}
        self.lines: dict[str, set[Line]] = defaultdict(set)
        for run in runs:
            if run.outcome == "passed" and run.test not in red:
                self.lines[run.test].update(line for line in run.lines if not line[0].startswith(TEST))
        self.tests: dict[Line, list[str]] = defaultdict(list)
        for test, lines in self.lines.items():
            for line in lines:
                self.tests[line].append(test)

    def passing(self, lines: Iterable[Line], without: set[str]) -> Counter[Line]:
        return Counter({line: len(set(self.tests.get(line, ())) - without) for line in lines})


class ReportingWorker(Worker):
    """Its tests leave coverage in `folder`, and JUnit's reports in `reports`."""

    def __init__(self, release: Release) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        folder = Path(self.scratch.name)
        self.reports = folder / "reports"
        self.reports.mkdir()
        services = folder / "agent/META-INF/services"
        services.mkdir(parents=True)
        (services / "org.junit.platform.launcher.TestExecutionListener").write_text("Reports")
        super().__init__(release.tree, release.jars, folder, has_probes=True, cpu_seconds=TEST_CPU_SECONDS)
        self.command.insert(1, f"-Dreports={self.reports}")
        if not self.compiles(folder / "agent", ["-cp", release.jars, str(HERE / "java/Reports.java")]):
            raise RuntimeError((folder / "errors").read_text())

    def run(self, class_path: str, tests: list[str]) -> list[Path] | None:
        """The recordings, which last until the next run. None if the tests hung or ended the JVM."""
        for old in self.folder.glob("jvm-*"):
            old.unlink()
        shutil.rmtree(self.reports)
        self.reports.mkdir()
        answer = self.ask("test", str(self.folder), class_path, "PLATFORM", *sorted(tests))
        return None if answer is None else sorted(self.folder.glob("*.jsonl"))


def main_folders(project: Project) -> list[str]:
    return [MAIN, *(f"{module}/{MAIN}" for module in project.modules)]


def prepare(project: Project, work: Path) -> Release:
    release = Release(project.library, work / "corpus" / project.library.name)
    if not (release.folder / "baseline").exists():
        shutil.rmtree(release.folder, ignore_errors=True)
        download(project, release)
        compile_tests(release)
        record_baseline(release)
    return release


def download(project: Project, release: Release) -> None:
    library, jars = project.library, release.folder / "jars"
    (group, name), version = library.artifact.split(":"), library.version
    release.tree.mkdir(parents=True)
    (release.tree / ".gitignore").write_text("/target\n")
    more = [f"{group}:{module}:{version}:sources" for module in project.modules]
    write_pom(release, [], (f"{library.artifact}:{version}", REPORTING), more)
    listing = release.folder / "classpath.txt"
    goals = ("dependency:copy", "dependency:build-classpath")
    maven(release.tree, *goals, f"-DoutputDirectory={jars}", f"-Dmdep.outputFile={listing}")

    own = {f"{module}-{version}.jar" for module in (name, *project.modules)}
    class_path = [Path(jar) for jar in listing.read_text().split(":")]
    listing.write_text(":".join(str(jar) for jar in class_path if jar.name not in own))
    classes = release.tree / "target/classes"
    for path in (jar for jar in class_path if jar.name in own):
        with zipfile.ZipFile(path) as jar:
            jar.extractall(classes, [entry for entry in jar.namelist() if "module-info" not in entry])
    for module, folder in zip((name, *project.modules), main_folders(project), strict=True):
        unpack(jars / f"{module}-{version}-sources.jar", (release.tree / folder).parent, classes)
    unpack(jars / f"{name}-{version}-test-sources.jar", release.tree / "src/test", release.tree / "target/test-classes")
    for descriptor in list(release.tree.rglob("module-info.java")):
        descriptor.unlink()
    for earlier in library.earlier:
        with zipfile.ZipFile(jars / f"{name}-{earlier}-sources.jar") as jar:
            jar.extractall(release.sources_of(earlier))


def record_baseline(release: Release) -> None:
    names = (path.relative_to(release.tree / TEST) for path in (release.tree / TEST).rglob("*.java"))
    tests = sorted(".".join(path.with_suffix("").parts) for path in names if is_test(path.stem))
    random.Random(0).shuffle(tests)
    kept = release.folder / "baseline.partial"
    kept.mkdir()
    with closing(ReportingWorker(release)) as worker:
        # Tests that sleep spend no CPU.
        deadline = time.monotonic() + 5 * SUITE_CPU_SECONDS
        for test in tests:
            for file in worker.run(release.classes, [test]) or ():
                shutil.move(file, kept / f"{test}-{file.name}")
            if worker.spent > SUITE_CPU_SECONDS or time.monotonic() > deadline:
                break
    kept.rename(release.folder / "baseline")
