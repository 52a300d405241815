"""Maven, the client, the agent and the benchmark's two Java programs."""

import contextlib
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

    def __init__(self, program: Path, weights: Path | None = None) -> None:
        self.program = program
        self.home = tempfile.TemporaryDirectory()
        self.env = os.environ | {"AUTOFL_HOME": self.home.name} | ({"AUTOFL_WEIGHTS": str(weights)} if weights else {})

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


def agent_option(tree: Path, recordings: Path) -> str:
    """Builds the agent, and gives the JVM option with which it records the tree's tests into a folder."""
    classes, jar = recordings / "agent", recordings / "autofl-agent.jar"
    classes.mkdir(parents=True, exist_ok=True)
    subprocess.run(["javac", "--release", "8", "-d", classes, *(PROJECT / "agent").rglob("*.java")], check=True)
    subprocess.run(["jar", "cfm", jar, PROJECT / "agent/MANIFEST.MF", "-C", classes, "."], check=True)
    sources = [str(path.relative_to(tree)) for path in tree.rglob("*.java")]
    (recordings / "sources.txt").write_text("\n".join([str(tree), *sources]))
    return f"-javaagent:{jar}={recordings}"


class Screen:
    """Talks to java/Screen.java, and starts it again whenever a test has ended it."""

    def __init__(self, tree: Path, jars: str, *options: str) -> None:
        self.tree = tree
        self.command = ["java", *JVM_OPTIONS, *QUICK_START, *options, "-cp", jars, str(HERE / "java/Screen.java")]
        self.process: subprocess.Popen[bytes] | None = None

    def ask(self, *words: str) -> str:
        """Answers green, red or halted."""
        if self.process is None:
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(
                self.command, cwd=self.tree, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=0
            )
        assert self.process.stdin and self.process.stdout
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write("\t".join(words).encode() + b"\n")
        for line in self.process.stdout:
            if line.startswith(b"answer "):
                return line.split()[1].decode()
        self.close()
        return "halted"

    def close(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None
