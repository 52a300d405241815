"""Drives AutoFL's own warm JVM, which spares starting two JVMs for each candidate."""

import contextlib
import json
import os
import select
import subprocess
import time
from pathlib import Path

from tools import JVM_OPTIONS, PROJECT, QUICK_START

# CPU time judges a test the same way however busy the machine is.
CPU_SECONDS = 6
WALL_PER_CPU = 8
ANSWER = b"autofl-answer "


def build_agent(folder: Path, probed_tree: Path | None) -> str:
    """Leaves the classes in `folder`/agent, and gives the JVM option with which it records tests into `folder`."""
    classes, agent = folder / "agent", folder / "autofl-agent.jar"
    classes.mkdir(parents=True, exist_ok=True)
    subprocess.run(["javac", "--release", "8", "-d", classes, *(PROJECT / "agent").rglob("*.java")], check=True)
    subprocess.run(["jar", "cfm", agent, PROJECT / "agent/MANIFEST.MF", "-C", classes, "autofl/agent"], check=True)
    if probed_tree:
        sources = [str(path.relative_to(probed_tree)) for path in probed_tree.rglob("*.java")]
        (folder / "sources.txt").write_text("\n".join([str(probed_tree), *sources]))
    return f"-javaagent:{agent}={folder}"


class Worker:
    """It is started again whenever a test has ended it. With `has_probes`, `folder` gets the tests' coverage."""

    def __init__(
        self, tree: Path, jars: str, folder: Path, has_probes: bool = False, cpu_seconds: int = CPU_SECONDS
    ) -> None:
        self.tree, self.folder, self.limit = tree, folder, cpu_seconds
        self.spent = 0.0
        """CPU seconds, over all its lives."""
        options = [*JVM_OPTIONS, *QUICK_START, build_agent(folder, tree if has_probes else None)]
        self.command = ["java", *options, "-cp", f"{jars}:{folder}/agent", "autofl.worker.Worker"]
        self.process: subprocess.Popen[bytes] | None = None

    def compiles(self, output: Path, arguments: list[str]) -> bool:
        output.mkdir(parents=True, exist_ok=True)
        answer = self.ask("compile", str(self.folder / "errors"), str(output), str(output), *arguments)
        return answer is not None and answer.startswith("done")

    def test(self, class_path: str, name: str) -> str:
        """Answers green, red or halted."""
        earlier = set(self.folder.glob("*.jsonl"))
        if self.ask("test", str(self.folder), class_path, "PLATFORM", name) is None:
            return "halted"
        lines = (line for file in set(self.folder.glob("*.jsonl")) - earlier for line in file.read_text().splitlines())
        return "red" if any(json.loads(line).get("outcome") == "failed" for line in lines) else "green"

    def ask(self, *words: str) -> str | None:
        if self.process is None:
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(
                self.command, cwd=self.tree, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=0
            )
        assert self.process.stdin and self.process.stdout
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write("".join(f"{word}\0" for word in (len(words), *words)).encode())
        before, deadline = self.cpu_seconds(), time.monotonic() + WALL_PER_CPU * self.limit
        while words[0] != "test" or (self.cpu_seconds() < before + self.limit and time.monotonic() < deadline):
            if select.select([self.process.stdout], [], [], 0.5)[0]:
                line = self.process.stdout.readline()
                if line.startswith(ANSWER):
                    self.spent += self.cpu_seconds() - before
                    return line.removeprefix(ANSWER).decode()
                if not line:
                    break
        self.spent += self.cpu_seconds() - before
        self.close()
        return None

    def cpu_seconds(self) -> float:
        assert self.process
        user, system = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def close(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None
