"""Turns a release's jars into a green Maven project, and learns which test classes run each line."""

import json
import re
import shutil
import subprocess
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from string import Template

from libraries import TEST_DEPENDENCIES, Library
from tools import HERE, JVM_OPTIONS, QUICK_START, maven
from worker import Worker

MAIN = "src/main/java"
TEST = "src/test/java"


@dataclass(frozen=True)
class Release:
    library: Library
    folder: Path
    later_version: str = ""
    """If it is set, the tree has that release's code with this one's tests."""

    @property
    def tree(self) -> Path:
        return self.folder / f"tree{self.later_version}"

    @property
    def jars(self) -> str:
        return (self.folder / "classpath.txt").read_text()

    @property
    def classes(self) -> str:
        return f"{self.tree}/target/test-classes:{self.tree}/target/classes"

    @cached_property
    def encoding(self) -> str:
        is_utf8 = all("\ufffd" not in path.read_text("utf-8", "replace") for path in self.tree.rglob("*.java"))
        return "UTF-8" if is_utf8 else "ISO-8859-1"

    @property
    def javac_options(self) -> list[str]:
        return ["-g", "-nowarn", "-proc:none", "-encoding", self.encoding, "-cp", f"{self.classes}:{self.jars}"]

    def sources_of(self, version: str) -> Path:
        return self.folder / "sources" / version

    def green_classes(self) -> set[str]:
        return set(json.loads((self.folder / "green.json").read_text()))

    def classes_by_line(self) -> dict[tuple[str, int], set[str]]:
        green = self.green_classes()
        found: dict[tuple[str, int], set[str]] = defaultdict(set)
        for recording in (self.folder / "recordings").glob("*.jsonl"):
            paths: dict[str, str] = {}
            # The last piece is empty, or cut short by a halt.
            for record in map(json.loads, recording.read_text().split("\n")[:-1]):
                if "path" in record:
                    paths[str(record["file"])] = record["path"]
                elif (test := record.get("class", "").split("$")[0]) in green:
                    for file, lines in record.get("lines", {}).items():
                        for line in lines:
                            found[paths[file], line].add(test)
        return found


def prepare(library: Library, work: Path) -> Release:
    release = Release(library, work / "releases" / library.name)
    if not (release.folder / "green.json").exists():
        shutil.rmtree(release.folder, ignore_errors=True)
        download(release)
        compile_tree(release)
        set_aside_unusable_tests(release)
    return release


def download(release: Release) -> None:
    library, jars = release.library, release.folder / "jars"
    (release.tree / ".mvn").mkdir(parents=True)
    (release.tree / ".mvn/jvm.config").write_text(" ".join(QUICK_START))
    (release.tree / ".gitignore").write_text("/target\n")
    write_pom(release, [])
    places = [f"-DoutputDirectory={jars}", f"-Dmdep.outputFile={release.folder}/classpath.txt"]
    maven(release.tree, "dependency:copy", "dependency:build-classpath", *places)
    name = library.artifact.split(":")[1]
    for version in library.earlier + library.later:
        with zipfile.ZipFile(jars / f"{name}-{version}-sources.jar") as jar:
            jar.extractall(release.sources_of(version))
    unpack(jars / f"{name}-{library.version}-sources.jar", release.tree / "src/main", release.tree / "target/classes")
    tests = jars / f"{name}-{library.version}-test-sources.jar"
    unpack(tests, release.tree / "src/test", release.tree / "target/test-classes")


def unpack(path: Path, sources: Path, classes: Path) -> None:
    with zipfile.ZipFile(path) as jar:
        for name in jar.namelist():
            if name.endswith(".java"):
                jar.extract(name, sources / "java")
            elif not name.endswith("/"):
                jar.extract(name, sources / "resources")
                jar.extract(name, classes)


def write_pom(release: Release, excluded: list[str], needs: Sequence[str] = (), jars: Sequence[str] = ()) -> None:
    """`needs` and `jars` are dependencies and downloads beyond the library's."""

    def element(tag: str, coordinates: str) -> str:
        parts = zip(("groupId", "artifactId", "version", "classifier"), coordinates.split(":"), strict=False)
        return f"\n<{tag}>{''.join(f'<{name}>{value}</{name}>' for name, value in parts)}</{tag}>"

    library = release.library
    downloads = [f"{version}:sources" for version in (library.version, *library.earlier, *library.later)]
    downloads.append(f"{library.version}:test-sources")
    items = [*(f"{library.artifact}:{each}" for each in downloads), *jars]
    dependencies = (*TEST_DEPENDENCIES, *library.dependencies, *needs)
    pom = Template((HERE / "pom.template.xml").read_text()).substitute(
        name=library.name,
        dependencies="".join(element("dependency", each) for each in dependencies),
        jvm_options=" ".join(JVM_OPTIONS),
        excludes="".join(f"\n<exclude>{name.replace('.', '/')}.java</exclude>" for name in excluded),
        downloads="".join(element("artifactItem", each) for each in items),
    )
    (release.tree / "pom.xml").write_text(pom)


def javac(release: Release, sources: str, classes: str) -> subprocess.CompletedProcess[str]:
    options = [*(f"-J{option}" for option in QUICK_START), *release.javac_options, "-Xmaxerrs", "9999"]
    files = map(str, (release.tree / sources).rglob("*.java"))
    # Without the policy, javac tells of one kind of error at a time.
    command = ["javac", *options, "-XDshould-stop.ifError=FLOW", "-d", str(release.tree / classes), *files]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def compile_tree(release: Release) -> None:
    javac(release, MAIN, "target/classes").check_returncode()
    compile_tests(release)


def compile_tests(release: Release) -> None:
    """Removes the test files that need more than the listed dependencies, such as JMH benchmarks."""
    while (result := javac(release, TEST, "target/test-classes")).returncode != 0:
        broken = set(re.findall(r"^(.+\.java):\d+: error", result.stderr, re.MULTILINE))
        if not broken:
            raise RuntimeError(result.stderr)
        for path in broken:
            Path(path).unlink()


def set_aside_unusable_tests(release: Release) -> None:
    """Excludes the test classes that are red or slow before any fault is put in."""
    names = (path.relative_to(release.tree / TEST) for path in (release.tree / TEST).rglob("*.java"))
    tests = sorted(".".join(path.with_suffix("").parts) for path in names if is_test(path.stem))
    with closing(Worker(release.tree, release.jars, release.folder / "recordings", has_probes=True)) as worker:
        green = [test for test in tests if worker.test(release.classes, test) == "green"]
    write_pom(release, [test for test in tests if test not in green])
    (release.folder / "green.json").write_text(json.dumps(green))
    print(f"{release.library.name}: {len(green)} of {len(tests)} test classes are usable", flush=True)


def is_test(name: str) -> bool:
    """Surefire's default rule."""
    return name.startswith("Test") or name.endswith(("Test", "Tests", "TestCase"))
