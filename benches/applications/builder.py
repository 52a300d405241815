"""Runs a tree's whole suite, in one folder that keeps the output of unchanged modules."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from application import BenchmarkError
from git import git

QUICK_START = {
    "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    " -Dkotest.framework.classpath.scanning.autoscan.disable=true"
}


@dataclass(frozen=True)
class Tool:
    command: tuple[str, ...]
    reports: str
    """Their folder, below a module."""


# One that no other build shares, and that ends by itself.
OWN_DAEMON = (
    f"-Dorg.gradle.daemon.registry.base={Path(tempfile.gettempdir()) / 'applications-gradle'}",
    "-Dorg.gradle.daemon.idletimeout=240000",
)
TOOLS = {
    "maven": Tool(
        ("mvn", "--batch-mode", "--no-transfer-progress", "-Dmaven.test.failure.ignore=true", "test"),
        "target/surefire-reports",
    ),
    "gradle": Tool(
        (
            "gradle",
            *OWN_DAEMON,
            "--console=plain",
            "--init-script",
            str(Path(__file__).with_name("red.gradle")),
            "test",
        ),
        "build/test-results/test",
    ),
}


class Builder:
    """Builds in the work tree of a repository that has no build output yet."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def test(self, tool: str, tree: str, reports: Path, log: Path) -> None:
        """Copies each module's reports into a folder of its name. Red tests are no error."""
        self.check_out(tree)
        command, reports_in = TOOLS[tool].command, TOOLS[tool].reports
        with log.open("wb") as output:
            result = subprocess.run(
                command, cwd=self.folder, env=QUICK_START | os.environ, stdout=output, stderr=output, check=False
            )
        if result.returncode != 0:
            git(self.folder, "clean", "-dfx")
            raise BenchmarkError(f"{tool} failed; see {log}")
        shutil.rmtree(reports, ignore_errors=True)
        for written in list(self.folder.glob(f"**/{reports_in}")):
            module = reports / written.parents[reports_in.count("/")].relative_to(self.folder)
            module.mkdir(parents=True, exist_ok=True)
            for report in written.glob("TEST-*.xml"):
                shutil.copy(report, module)
            shutil.rmtree(written)
        if not reports.exists():
            raise BenchmarkError(f"{tool} ran no test; see {log}")

    def check_out(self, tree: str) -> None:
        """Maven would keep deleted resources and overlook new compiler flags, so a changed module starts afresh.

        It recompiles by itself the modules that depend on one which it has just compiled.
        """
        changed = git(self.folder, "diff", "--cached", "--name-only", "--no-renames", "-z", tree).split("\0")[:-1]
        for module in {self.module_of(path) for path in changed}:
            git(self.folder, "clean", "-dfx", "--", module)
        git(self.folder, "read-tree", "--reset", "-u", tree)

    def module_of(self, path: str) -> Path:
        return next(folder for folder in Path(path).parents if (self.folder / folder / "pom.xml").is_file())


def failing_tests(reports: Path) -> list[str]:
    """As Class#method."""
    return sorted(
        f"{test.get('classname')}#{test.get('name')}"
        for report in reports.rglob("TEST-*.xml")
        for test in ElementTree.parse(report).iter("testcase")
        if test.find("failure") is not None or test.find("error") is not None
    )
