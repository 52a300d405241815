"""The daemon's CPU time for a cold index of each language."""

import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from libraries import LIBRARIES, jar, unpacked

JAVA_LIBRARIES = ["com.google.guava:guava:33.4.0-jre", "org.jsoup:jsoup:1.18.1"]
COPIES = 6
ROUNDS = 5


@contextmanager
def daemon(client: Path) -> Iterator[tuple[Path, dict[str, str], int]]:
    """A daemon with a new home: its socket, the client's environment and its process id."""
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"AUTOFL_HOME": home}
        with subprocess.Popen([client.with_name("autofl-daemon")], env=env, stderr=subprocess.DEVNULL) as process:
            try:
                while process.poll() is None and not (sockets := list(Path(home).rglob("*.sock"))):
                    time.sleep(0.05)
                yield sockets[0], env, process.pid
            finally:
                process.terminate()


def corpus(work: Path, extension: str) -> Path:
    """Copies of the libraries, each with packages of its own so that no content repeats."""
    folder = work / f"corpus-{extension}"
    shutil.rmtree(folder, ignore_errors=True)
    if extension == "kt":
        texts = [(file.name, file.read_bytes()) for name in LIBRARIES for file in unpacked(work, name).rglob("*.kt")]
    else:
        jars = [zipfile.ZipFile(jar(work, coordinates, "sources")) for coordinates in JAVA_LIBRARIES]
        texts = [(Path(name).name, it.read(name)) for it in jars for name in it.namelist() if name.endswith(".java")]
    for copy in range(COPIES):
        for number, (name, text) in enumerate(texts):
            file = folder / f"{copy}/{number // 20}/{number}{name}"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(re.sub(rb"(?m)^package ", b"package c%d." % copy, text))
    return folder


def cpu_seconds(client: Path, repo: Path) -> float:
    with daemon(client) as (_, env, pid):
        subprocess.run([client, "index", "--repo", repo], env=env, capture_output=True, check=True)
        user, system = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(client: Path, work: Path) -> dict[str, tuple[float, float]]:
    """Each language's megabytes and median seconds. The two take turns."""
    folders = {extension: corpus(work, extension) for extension in ("java", "kt")}
    rounds = [{name: cpu_seconds(client, folder) for name, folder in folders.items()} for _ in range(ROUNDS)]
    sizes = {name: sum(it.stat().st_size for it in folder.rglob(f"*.{name}")) / 1e6 for name, folder in folders.items()}
    return {name: (sizes[name], statistics.median(times[name] for times in rounds)) for name in folders}
