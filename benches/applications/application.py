"""An application's folder and its faults. run.py gives the format."""

import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

APPS = Path(__file__).resolve().parent / "apps"
HALVES = ("tuning", "held-out")
KINDS = (
    "method",
    "constant",
    "enum",
    "annotation",
    "header",
    "bodiless",
    "deleted",
    "sql",
    "template",
    "property",
    "build",
    "test",
)


class BenchmarkError(Exception):
    """Something for the user to put right."""


@dataclass(frozen=True)
class Replace:
    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Rename:
    path: str
    to: str


@dataclass(frozen=True)
class Delete:
    path: str


Edit = Replace | Rename | Delete


@dataclass(frozen=True)
class Fault:
    id: str
    kind: str
    subject: str
    edits: tuple[Edit, ...]
    after: str | None
    tool: str


@dataclass(frozen=True)
class Application:
    name: str
    base: Path
    patches: list[Path]
    faults: list[Fault]

    @staticmethod
    def load(name: str, only: list[str], half: str | None) -> "Application":
        """With all the faults of that half, or of both, if `only` is empty."""
        folder = APPS / name
        patches = sorted(folder.glob("commits/*.patch"))
        if not patches:
            raise BenchmarkError(f"{name} has no commits/*.patch")
        tables = tomllib.loads((folder / "faults.toml").read_text(encoding="utf-8"))["fault"]
        faults = [parse_fault(table, {patch.stem for patch in patches}) for table in tables]
        if repeated := [key for key, count in Counter(fault.id for fault in faults).items() if count > 1]:
            raise BenchmarkError(f"{name} has several faults named {repeated[0]}")
        faults = faults[HALVES.index(half) :: 2] if half else faults
        return Application(name, folder / "base", patches, [fault for fault in faults if not only or fault.id in only])

    def case_folder(self, fault: Fault, work: Path) -> Path:
        return work / self.name / "cases" / fault.id


def parse_fault(table: dict[str, Any], commits: set[str]) -> Fault:
    if table.keys() - {"after", "tool"} != {"id", "kind", "subject", "edit"}:
        raise BenchmarkError(f"a fault has an id, a kind, a subject, edits and perhaps `after` and `tool`: {table}")
    edits = tuple(map(parse_edit, table["edit"]))
    fault = Fault(table["id"], table["kind"], table["subject"], edits, table.get("after"), table.get("tool", "maven"))
    if not fault.id.replace("-", "").isalnum():
        raise BenchmarkError(f"{fault.id!r}: an id is letters, digits and hyphens")
    if fault.kind not in KINDS:
        raise BenchmarkError(f"{fault.id}: the kind must be one of {', '.join(KINDS)}")
    if fault.tool not in ("maven", "gradle"):
        raise BenchmarkError(f"{fault.id}: the tool must be maven or gradle")
    if fault.after is not None and fault.after not in commits:
        raise BenchmarkError(f"{fault.id}: there is no commits/{fault.after}.patch")
    return fault


def parse_edit(table: dict[str, Any]) -> Edit:
    match table:
        case {"path": str(path), "old": str(old), "new": str(new)} if len(table) == 3:
            return Replace(path, old, new)
        case {"path": str(path), "rename": str(to)} if len(table) == 2:
            return Rename(path, to)
        case {"path": str(path), "delete": True} if len(table) == 2:
            return Delete(path)
    raise BenchmarkError(f"an edit has a path, and either old and new, or rename, or delete: {table}")
