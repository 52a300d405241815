#!/usr/bin/env python3
"""Runs one release's tests on the next release's code, and proves the failures, which come from real changes.

A case is one failing test, the first of its class. A proof is right if the real build passes it with the patch applied.
"""

import re
import shutil
import time
import zipfile
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

from common import Json, Repo, measure_all, print_table, spread

FOR_TESTS = [
    "org.junit.jupiter:junit-jupiter:5.14.4",
    "org.junit.vintage:junit-vintage-engine:5.14.4",
    "org.apache.commons:commons-lang3:3.17.0",
    "commons-io:commons-io:2.17.0",
]
DIGESTER = ["commons-digester:commons-digester:2.1", "commons-beanutils:commons-beanutils:1.9.4"]
LIBRARIES = {
    "cli": ("commons-cli:commons-cli", ["1.4", "1.5.0", "1.6.0", "1.7.0", "1.8.0", "1.9.0", "1.10.0"], []),
    "csv": ("org.apache.commons:commons-csv", ["1.5", "1.6", "1.7", "1.8", "1.9.0", "1.10.0"], []),
    "text": ("org.apache.commons:commons-text", ["1.8", "1.9", "1.10.0"], ["org.assertj:assertj-core:3.26.3"]),
    "validator": ("commons-validator:commons-validator", ["1.6", "1.7", "1.8.0"], DIGESTER),
}
PAIRS = {
    f"{name}-{new}": (library, old, new, needs)
    for name, (library, versions, needs) in LIBRARIES.items()
    for old, new in pairwise(versions)
}
CASES_A_PAIR = 2


def unpack(repo: Repo, library: str, version: str, source_set: str) -> None:
    kind, jars = "sources" if source_set == "main" else "test-sources", repo.folder.parent / "jars"
    copy = ["dependency:copy", f"-Dartifact={library}:{version}:jar:{kind}", f"-DoutputDirectory={jars}"]
    repo.maven(*copy).check_returncode()
    shutil.rmtree(repo.folder / "src" / source_set, ignore_errors=True)
    with zipfile.ZipFile(jars / f"{library.split(':')[1]}-{version}-{kind}.jar") as jar:
        for name in (name for name in jar.namelist() if not name.startswith("META-INF")):
            jar.extract(name, repo.folder / "src" / source_set / ("java" if name.endswith(".java") else "resources"))


def red_tests(repo: Repo, *arguments: str) -> list[str]:
    """From clean. Test files that do not compile, as those that need more libraries, are removed first."""
    while True:
        shutil.rmtree(repo.folder / "target", ignore_errors=True)
        broken = set(re.findall(r"(?m)^\[ERROR\] (/\S+/src/test/\S+\.java):\[", repo.maven("test", *arguments).stdout))
        if not broken:
            break
        for path in broken:
            Path(path).unlink()
    reports = sorted(repo.folder.glob("target/surefire-reports/TEST-*.xml"))
    cases = (case for report in reports for case in ElementTree.parse(report).iter("testcase"))
    red = (case for case in cases if case.find("failure") is not None or case.find("error") is not None)
    names = (f"{case.get('classname')}#{case.get('name')}" for case in red)
    return list(dict.fromkeys(re.split(r"[(\[{]", name)[0] for name in names))


def measure(name: str, folder: Path, client: Path) -> list[Json]:
    (library, old, new, needs), repo = PAIRS[name], Repo(folder / "repo")
    repo.write_pom(FOR_TESTS + needs, [])
    unpack(repo, library, old, "test")
    unpack(repo, library, new, "main")
    if not (failing := red_tests(repo)):
        return []
    unpack(repo, library, old, "main")
    failing_before = red_tests(repo, f"-Dtest={','.join({test.split('#')[0] for test in failing})}")
    repo.commit(old)
    unpack(repo, library, new, "main")
    repo.commit(new)
    firsts = {test.split("#")[0]: test for test in reversed(failing) if test not in failing_before}
    return [measure_test(repo, test, client) for test in sorted(firsts.values())[:CASES_A_PAIR]]


def measure_test(repo: Repo, test: str, client: Path) -> Json:
    start, patch = time.monotonic(), repo.folder.parent / "undo.patch"
    if red_tests(repo, f"-Dtest={test}") != [test]:
        raise RuntimeError(f"{test} does not fail alone")
    cold = time.monotonic() - start
    report, seconds = repo.prove(client, "--output", patch)
    verdicts = {proof["verdict"] for proof in report["proofs"]}
    shutil.rmtree(repo.folder / "target")
    mends = repo.run("git", "apply", patch).returncode == 0 and repo.maven("test", f"-Dtest={test}").returncode == 0
    repo.git("reset", "--hard")
    repo.git("clean", "--force", "-d")
    return {
        "test": test,
        "hunks": report["change"]["hunks"],
        "is_proven": verdicts == {"change"} and mends,
        "is_wrong": bool(verdicts - {"change", "unknown"}) or verdicts == {"change"} and not mends,
        "trials": sum(proof["trials"] for proof in report["proofs"]),
        "builds": seconds / cold,
    }


def main() -> None:
    results = measure_all(__doc__, list(PAIRS), measure)
    print_table(
        {
            "Cases": len(results),
            "Hunks": spread([it["hunks"] for it in results]),
            "Proven": sum(it["is_proven"] for it in results),
            "Wrong": sum(it["is_wrong"] for it in results),
            "Trials": spread([it["trials"] for it in results]),
            "Cold builds": spread([it["builds"] for it in results]),
        }
    )


if __name__ == "__main__":
    main()
