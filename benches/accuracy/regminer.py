"""Real regressions with the real commits around them, from RegMiner4APR. Their code is only read, never built."""

from __future__ import annotations

import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

from cases import Json
from sources import GIT, Reports, environment

# Each kind of change ends at one of the data set's trees. Both begin at the last one that works.
BREAKING_COMMIT = "breaking commit"
UP_TO_THE_FIX = "up to the fix"
TREES = {BREAKING_COMMIT: "BIC", UP_TO_THE_FIX: "BUGGY"}
BUGS_WITH_TREES = 95
# What the data set added to the projects' own files.
ADDED = re.compile(r"meta-data-commit|generated-dependencies|\.jar$")


def git(repo: Path, *arguments: str, given: str = "") -> str:
    command = [*GIT, "-C", str(repo), *arguments]
    done = subprocess.run(command, input=given.encode(), capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def changed_lines(diff: str, text_of: dict[str, list[str]]) -> dict[str, set[int]]:
    """The lines of the new files that a minimal diff adds, and the one before each deletion.

    The diffs were cut down by their authors and keep their old headers, so lines are found by their text.
    """
    found = defaultdict(set)
    for path, body in re.findall(r"(?ms)^\+\+\+ \S*?/BIC/(\S+).*?\n(.*?)(?=^diff |^--- \S*/WORKING/|\Z)", diff):
        text = [line.strip() for line in text_of.get(path, [])]
        for start, count, hunk in re.findall(r"(?ms)^@@ \S+ \+(\d+),?(\d*) @@.*?\n(.*?)(?=^@@ |\Z)", body):
            lines = [line for line in hunk.splitlines() if not line.startswith("\\")]
            kept, first = [line[1:].strip() for line in lines if not line.startswith("-")], max(int(start) - 1, 0)
            places = alike_lines(kept, text[first : first + max(int(count or 1), len(kept))])
            at = 0
            for line in lines:
                own = at - 1 if line.startswith("-") else at
                if line.startswith(("+", "-")) and is_code(line[1:]) and own in places:
                    found[path].add(first + places[own] + 1)
                at += not line.startswith("-")
    return found


def is_code(line: str) -> bool:
    return re.match(r"\s*(?!/[/*]|\*|import |package )\S.*\w", line) is not None


def alike_lines(old: list[str], new: list[str]) -> dict[int, int]:
    """From 0: where each old line is in the new text. A line that was rewritten is where its replacement is."""
    places: dict[int, int] = {}
    for _, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        places |= {at: min(new_start + at - start, new_end - 1) for at in range(start, end) if new_start < new_end}
    return places


@dataclass
class RegMiner:
    """Clones of brojackvn/RegMiner4APR-Benchmark and -Framework. The numbers that divide by 3 are kept back."""

    trees: Path
    framework: Path
    work: Path
    client: Path

    @cached_property
    def bugs(self) -> dict[int, Json]:
        listed = json.loads(git(self.framework, "show", "HEAD:regressionbug4apr.json"))
        return {int(key): bug for key, bug in listed.items() if int(key) % 3 and int(key) <= BUGS_WITH_TREES}

    def projects(self) -> list[str]:
        return sorted({project_of(bug) for bug in self.bugs.values()})

    def run(self, change: str, project: str, weights: Path | None, signals: bool, top: int) -> Reports:
        env = environment(weights, signals) | {"AUTOFL_HOME": str(self.work / "homes" / project)}
        try:
            for case in self.cases(change, project):
                bug = json.loads((case / "case.json").read_text())
                command = [str(self.client), "locate", "--no-llm", "--since=HEAD~", "--format=json"]
                command += [f"--top={top}", f"--repo={case}/repo", f"--failures={case}/failures.txt"]
                if bug["faulty"]:
                    yield bug, json.loads(subprocess.run(command, env=env, check=True, capture_output=True).stdout)
        finally:
            subprocess.run([self.client, "stop"], env=env, check=False, capture_output=True)

    def cases(self, change: str, project: str) -> Iterator[Path]:
        for number in (number for number, bug in self.bugs.items() if project_of(bug) == project):
            case = self.work / f"{number}-{TREES[change]}"
            if not (case / "case.json").exists():
                self.make(number, change, case)
            yield case

    def make(self, number: int, change: str, case: Path) -> None:
        """The whole change is one commit, so that a commit's size does not give the breaking one away."""
        repo = case / "repo"
        repo.mkdir(parents=True, exist_ok=True)
        git(repo, "init", "--quiet")
        objects = git(self.trees, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        (repo / ".git/objects/info/alternates").write_text(objects)
        for tree in ("WORKING", TREES[change]):
            git(repo, "read-tree", "--empty")
            git(repo, "update-index", "-z", "--index-info", given=self.entries(number, tree))
            git(repo, "commit", "--quiet", "--allow-empty", "--no-verify", f"--message={tree}")
        git(repo, "checkout-index", "--all", "--force", "--index")

        tests = self.bugs[number]["failing_tests"].items()
        thrown = ((test.replace("#", "::"), own[0]["type"].rstrip(":"), own[0]["message"]) for test, own in tests)
        failures = (f"--- {test}\n{kind}: {message.removeprefix(': ')}\n" for test, kind, message in thrown)
        (case / "failures.txt").write_text("".join(failures))
        faulty = self.faulty(number, TREES[change])
        (case / "case.json").write_text(json.dumps({"id": str(number), "kind": "regression", "faulty": faulty}))

    def entries(self, number: int, tree: str) -> str:
        """A partial clone lacks the largest files."""
        listed = git(self.trees, "ls-tree", "-r", "-z", f"RegressionBug-{number}:{tree}").split("\0")[:-1]
        hashes = "".join(f"{entry.split()[2]}\n" for entry in listed)
        states = git(self.trees, "cat-file", "--batch-check", given=hashes).splitlines()
        own = (entry for entry, state in zip(listed, states, strict=True) if " blob " in state)
        return "".join(f"{entry}\0" for entry in own if not ADDED.search(entry))

    def faulty(self, number: int, tree: str) -> list[Json]:
        """The lines of the minimal breaking change, as far as they are still in that tree."""
        name = f"HEAD:diff/RegressionBug-{number}/3-minimal/minimal-bug-inducing-changes.diff"
        diff = git(self.framework, "show", name)
        paths = re.findall(r"(?m)^\+\+\+ \S*?/BIC/(\S+)", diff)
        broken, now = ({path: self.lines(number, own, path) for path in paths} for own in ("BIC", tree))
        faulty = []
        for path, lines in changed_lines(diff, broken).items():
            places = alike_lines(*([line.strip() for line in text[path]] for text in (broken, now)))
            faulty += [{"path": path, "line": places[line - 1] + 1} for line in sorted(lines) if line - 1 in places]
        return faulty

    def lines(self, number: int, tree: str, path: str) -> list[str]:
        found = git(self.trees, "cat-file", "--batch", given=f"RegressionBug-{number}:{tree}/{path}\n")
        return found.split("\n")[1:]


def project_of(bug: Json) -> str:
    return str(bug["github_repository"].split("/")[1])
