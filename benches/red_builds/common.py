"""A Maven project in Git, the client, and results that are kept so that a run can be resumed."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]
PROJECT = Path(__file__).resolve().parents[2]
POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
<modelVersion>4.0.0</modelVersion>
<groupId>bench</groupId><artifactId>case</artifactId><version>1</version>
<properties>
<maven.compiler.release>17</maven.compiler.release>
<project.build.sourceEncoding>ISO-8859-1</project.build.sourceEncoding>
</properties>
<dependencyManagement><dependencies>
{managed}
</dependencies></dependencyManagement>
<dependencies>
{dependencies}
</dependencies>
<build><plugins>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.14.1</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.4</version></plugin>
</plugins></build>
</project>
"""


@dataclass(frozen=True)
class Repo:
    folder: Path

    def write(self, path: str, text: str) -> None:
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text)

    def write_pom(self, dependencies: list[str], managed: list[str]) -> None:
        """Each is `group:artifact:version`, with an empty version if it is managed. A BOM's name ends in `-bom`."""

        def element(coordinates: str) -> str:
            group, artifact, version = coordinates.split(":")
            rest = f"<version>{version}</version>" if version else ""
            rest += "<type>pom</type><scope>import</scope>" if artifact.endswith("-bom") else ""
            return f"<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId>{rest}</dependency>"

        lists = {"dependencies": dependencies, "managed": managed}
        self.write("pom.xml", POM.format(**{name: "\n".join(map(element, each)) for name, each in lists.items()}))

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, errors="replace", check=False)

    def git(self, *arguments: str | Path) -> None:
        self.run("git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", *arguments).check_returncode()

    def commit(self, subject: str) -> None:
        self.write(".gitignore", "target/\n")
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", subject)

    def maven(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return self.run("mvn", "--batch-mode", *arguments)

    def prove(self, client: Path, *arguments: str | Path) -> tuple[Json, float]:
        """The report, and the seconds that it took."""
        start = time.monotonic()
        done = self.run(client, "locate", "--prove", "--no-llm", "--format=json", *arguments)
        (self.folder.parent / "proof.log").write_text(done.stderr + done.stdout)
        done.check_returncode()
        return json.loads(done.stdout), time.monotonic() - start


def measure_all(about: str | None, names: list[str], measure: Callable[[str, Path, Path], list[Json]]) -> list[Json]:
    """`measure` gets a name, a folder of its own and the client."""
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, required=True, help="results that lie here are used again")
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="NAME")
    parser.add_argument("--client", type=Path, default=PROJECT / "target/release/autofl-client")
    arguments = parser.parse_args()
    work, client, results = arguments.work.resolve(), arguments.client.resolve(), []
    os.environ.setdefault("AUTOFL_HOME", str(work / "home"))
    for name in arguments.only:
        kept = work / name / "results.json"
        if not kept.exists():
            subprocess.run(["rm", "-rf", kept.parent], check=True)
            (kept.parent / "repo").mkdir(parents=True)
            kept.write_text(json.dumps(measure(name, kept.parent, client)))
        results += json.loads(kept.read_text())
        print(name, kept.read_text(), file=sys.stderr, flush=True)
    subprocess.run([client, "stop"], capture_output=True, check=False)
    return results


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.1f} / {max(values):.1f}" if values else ""


def print_table(columns: dict[str, object]) -> None:
    for cells in (columns, ["---"] * len(columns), columns.values()):
        print(f"| {' | '.join(map(str, cells))} |")
