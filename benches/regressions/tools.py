"""Maven, the client, and the program that lists methods."""

import json
import os
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent.parent
JVM_OPTIONS = ("-Xmx1g", *(f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("lang", "util")))
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


@dataclass(frozen=True)
class Method:
    path: str
    signature: str
    start: int
    end: int
    header_hash: str
    body_hash: str


@dataclass(frozen=True)
class Span:
    """A method's lines."""

    path: str
    start_line: int
    end_line: int

    @staticmethod
    def of(method: dict[str, str]) -> "Span":
        return Span(method["path"], int(method["start_line"]), int(method["end_line"]))

    def holds(self, other: "Span") -> bool:
        return self.path == other.path and self.start_line <= other.start_line and other.end_line <= self.end_line


class Client:
    """The real client, with a new AUTOFL_HOME, and so with no coverage stored by an earlier step."""

    def __init__(self, program: Path) -> None:
        self.program = program
        self.home = tempfile.TemporaryDirectory()
        self.env = os.environ | {"AUTOFL_HOME": self.home.name}

    def ranking(self, repo: Path, *arguments: str) -> list[Span]:
        """Empty if there was no failure to locate."""
        command = [str(self.program), "locate", "--repo", str(repo), "--no-llm", "--format", "json", "--top", "0"]
        result = subprocess.run([*command, *arguments], env=self.env, capture_output=True, text=True, check=False)
        if result.returncode not in (0, 1):
            raise RuntimeError(f"locate failed in {repo}:\n{result.stderr}")
        return [Span.of(method) for method in json.loads(result.stdout)["ranking"]]

    def close(self) -> None:
        subprocess.run([self.program, "stop"], env=self.env, capture_output=True, check=True)
        self.home.cleanup()


def maven(folder: Path, *arguments: str, env: dict[str, str] | None = None) -> None:
    """Runs Maven. Red tests are no error."""
    command = ["mvn", "-B", "-q", "-Dmaven.test.failure.ignore=true", *arguments]
    result = subprocess.run(command, cwd=folder, env=os.environ | (env or {}), capture_output=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(f"Maven failed in {folder}:\n{result.stdout.decode(errors='replace')[-3000:]}")


def list_methods(folders: list[Path]) -> dict[Path, dict[str, Method]]:
    """Each folder's methods, by signature."""
    command = ["java", *QUICK_START, str(HERE / "java/Methods.java"), *map(str, folders)]
    methods: dict[Path, dict[str, Method]] = defaultdict(dict)
    for line in subprocess.check_output(command, text=True).splitlines():
        folder, path, signature, start, end, header, body = line.split("\t")
        methods[Path(folder)][signature] = Method(path, signature, int(start), int(end), header, body)
    return methods
