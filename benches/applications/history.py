"""Replays an application's commits, and writes the histories that hold a fault."""

import random
import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from application import Application, BenchmarkError, Fault, Rename, Replace
from git import git

FIRST_COMMIT_TIME = 1_767_603_600  # 2026-01-05 09:00 UTC
SECONDS_BETWEEN_COMMITS = 7 * 3600
HUNK_HEADER = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


@dataclass(frozen=True)
class Commit:
    tree: str
    author: str
    email: str
    message: str


@dataclass(frozen=True)
class History:
    """Hashes: what to give as `--since`, the commit that brings the fault, and the last commit."""

    base: str
    fault: str
    head: str


@dataclass(frozen=True)
class Place:
    """Lines of the faulty tree. A file that was deleted or renamed has none."""

    path: str
    start_line: int | None = None
    end_line: int | None = None


class Store:
    """A scratch repository with all of one application's histories."""

    def __init__(self, application: Application, folder: Path) -> None:
        self.application = application
        self.folder = folder
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(application.base, folder, copy_function=shutil.copyfile)
        git(folder, "init", "--quiet")
        git(folder, "add", "--all")
        git(folder, "commit", "--author=Platform team <platform@example.com>", "-m", "Import the application")
        self.commits = [self.last_commit()]
        for patch in application.patches:
            git(folder, "am", "--keep-cr", "--whitespace=nowarn", patch)
            self.commits.append(self.last_commit())
        self.green_tree = self.commits[-1].tree

    def last_commit(self) -> Commit:
        return Commit(*git(self.folder, "log", "-1", "--format=format:%T%n%an%n%ae%n%B").split("\n", 3))

    def apply(self, fault: Fault, tree: str) -> str:
        """The tree with the fault in it. The work tree is left alone."""

        def in_index(*arguments: str) -> str:
            return git(self.folder, *arguments, env={"GIT_INDEX_FILE": str(self.folder / ".git/fault-index")})

        in_index("read-tree", tree)
        for edit in fault.edits:
            text = in_index("cat-file", "blob", f":{edit.path}")
            in_index("update-index", "--force-remove", edit.path)
            if isinstance(edit, Replace):
                if (count := text.count(edit.old)) != 1:
                    raise BenchmarkError(f"{edit.old!r} occurs {count} times in {edit.path}")
                path, text = edit.path, text.replace(edit.old, edit.new)
            elif isinstance(edit, Rename):
                path = edit.to
            else:
                continue
            blob = git(self.folder, "hash-object", "-w", "--stdin", stdin=text).strip()
            in_index("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
        return in_index("write-tree").strip()

    def histories(self, fault: Fault) -> dict[str, History]:
        """By the name of their branch."""
        faulty = self.faulty_trees(fault)
        chance = random.Random(f"{self.application.name}/{fault.id}")
        author = chance.choice(self.commits[1:])

        def insert_after(position: int) -> list[str]:
            culprit = replace(author, tree=faulty[position], message=f"{fault.subject}\n")
            later = [replace(self.commits[n], tree=faulty[n]) for n in range(position + 1, len(self.commits))]
            return self.write([*self.commits[: position + 1], culprit, *later])

        position = chance.choice(sorted(faulty))
        alone, hidden = insert_after(len(self.commits) - 1), insert_after(position)
        return {
            "alone": History(alone[-2], alone[-1], alone[-1]),
            "hidden": History(hidden[0], hidden[position + 1], hidden[-1]),
        }

    def faulty_trees(self, fault: Fault) -> dict[int, str]:
        """Goes back from the last commit while the edits change the same lines, so that no later commit owns them."""
        names = [patch.stem for patch in self.application.patches]
        earliest, last = names.index(fault.after) + 1 if fault.after else 0, len(names)
        trees = {last: self.apply(fault, self.green_tree)}
        change = self.changed_lines(self.green_tree, trees[last])
        for position in reversed(range(earliest, last)):
            green = self.commits[position].tree
            try:
                tree = self.apply(fault, green)
            except BenchmarkError:
                break
            if self.changed_lines(green, tree) != change:
                break
            trees[position] = tree
        return trees

    def changed_lines(self, old: str, new: str) -> list[str]:
        diff = git(self.folder, "diff", "--unified=0", "--find-renames", old, new)
        return [line for line in diff.splitlines() if line.startswith(("+", "-"))]

    def write(self, commits: list[Commit]) -> list[str]:
        """Chains the commits, and gives their hashes. A date depends only on the place in the chain."""
        hashes: list[str] = []
        for position, commit in enumerate(commits):
            date = f"{FIRST_COMMIT_TIME + position * SECONDS_BETWEEN_COMMITS} +0000"
            person = {"NAME": commit.author, "EMAIL": commit.email, "DATE": date}
            env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in person.items()}
            parent = ("-p", hashes[-1]) if hashes else ()
            hashes.append(git(self.folder, "commit-tree", *parent, commit.tree, stdin=commit.message, env=env).strip())
        return hashes

    def places(self, faulty_tree: str) -> list[Place]:
        """What the fault changed. A pure deletion counts as the lines on either side of it."""
        diff = ("diff", "--no-renames", self.green_tree, faulty_tree)
        words = git(self.folder, *diff, "--name-status", "-z").split("\0")[:-1]
        places = []
        for status, path in zip(words[::2], words[1::2], strict=True):
            if status != "M":
                places.append(Place(path))
                continue
            for first, length in HUNK_HEADER.findall(git(self.folder, *diff, "--unified=0", "--", path)):
                start, count = int(first), int(length or 1)
                places.append(Place(path, start, start + count - 1) if count else Place(path, max(start, 1), start + 1))
        return places

    def export(self, histories: dict[str, History], repo: Path) -> None:
        """Makes a repository that holds these branches and nothing else, with the first checked out."""
        shutil.rmtree(repo, ignore_errors=True)
        repo.mkdir(parents=True)
        git(repo, "init", "--quiet", "--template=")
        branches = [f"{history.head}:refs/heads/{branch}" for branch, history in histories.items()]
        git(self.folder, "push", "--quiet", repo, *branches)
        git(repo, "switch", "--quiet", next(iter(histories)))
