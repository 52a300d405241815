"""Turns each fault into a case: a repository, the reports of its red build, and the right answer."""

import json
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from application import Application, BenchmarkError, Fault
from builder import Builder, failing_tests
from history import History, Place, Store


@dataclass(frozen=True)
class Case:
    """What case.json holds. It is written last, so a folder without it is unfinished."""

    id: str
    kind: str
    tree: str
    places: list[Place]
    histories: dict[str, History]
    failing_tests: list[str]

    @staticmethod
    def load(folder: Path) -> "Case | None":
        if not (folder / "case.json").exists():
            return None
        fields = json.loads((folder / "case.json").read_text())
        fields["places"] = [Place(**place) for place in fields["places"]]
        fields["histories"] = {branch: History(**history) for branch, history in fields["histories"].items()}
        return Case(**fields)

    def save(self, folder: Path) -> None:
        draft = folder / "case.json.part"
        draft.write_text(json.dumps(asdict(self), indent=2) + "\n")
        draft.replace(folder / "case.json")


def make(application: Application, work: Path) -> list[str]:
    """Goes on after a fault that gives no case, and returns the names of those."""
    home = work / application.name
    store = Store(application, home / "build")
    builder = Builder(store.folder)
    for tool in sorted({fault.tool for fault in application.faults}):
        require_green(tool, store.green_tree, builder, home / f"green-{tool}")
    broken = []
    for fault in application.faults:
        name, start = f"{application.name}/{fault.id}", time.monotonic()
        try:
            case = record(fault, store, builder, application.case_folder(fault, work))
            print(f"{name}: {len(case.failing_tests)} failing, {time.monotonic() - start:.0f} s", file=sys.stderr)
        except BenchmarkError as error:
            print(f"{name}: {error}", file=sys.stderr)
            broken.append(name)
    return broken


def require_green(tool: str, tree: str, builder: Builder, folder: Path) -> None:
    passed = folder / "tree"
    if passed.exists() and passed.read_text() == tree:
        return
    folder.mkdir(exist_ok=True)
    builder.test(tool, tree, folder / "reports", folder / "build.log")
    if failing := failing_tests(folder / "reports"):
        raise BenchmarkError(f"{failing[0]} fails with no fault; see {folder / 'build.log'}")
    passed.write_text(tree)


def record(fault: Fault, store: Store, builder: Builder, folder: Path) -> Case:
    """The build runs only if the faulty tree is not the one that the folder's reports came from."""
    earlier = Case.load(folder)
    tree, histories = store.apply(fault, store.green_tree), store.histories(fault)
    if earlier is None or earlier.histories != histories:
        (folder / "case.json").unlink(missing_ok=True)
        store.export(histories, folder / "repo")
        if earlier is None or earlier.tree != tree:
            builder.test(fault.tool, tree, folder / "reports", folder / "build.log")
        # Reports that are older than the source would look stale.
        for report in (folder / "reports").rglob("TEST-*.xml"):
            report.touch()
    failing = failing_tests(folder / "reports")
    if not failing:
        raise BenchmarkError("it fails no test")
    case = Case(fault.id, fault.kind, tree, store.places(tree), histories, failing)
    case.save(folder)
    return case
