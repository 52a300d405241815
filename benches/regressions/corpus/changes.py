"""The changes that might make a project's tests fail: its fixes undone, and slips."""

import base64
import random
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from faults import candidates
from release import MAIN, Release
from tools import HERE, QUICK_START

from corpus.tree import Baseline

UNDONE = "undone"
MOST_TESTS = 12
# A real bug has got past the suite, so it mostly lies where few tests go. This share of the other slips is tried.
WIDE_SLIPS = 0.25
FIELD_EVERY = 10


@dataclass(frozen=True)
class Change:
    kind: str
    path: str
    member: range
    """Bytes, as `replaced` is."""
    replaced: range
    text: bytes
    tests: list[str]
    """Those that may notice it, the likeliest first."""


@cache
def source_of(file: Path) -> bytes:
    return file.read_bytes()


def line_at(source: bytes, offset: int) -> int:
    return source.count(b"\n", 0, offset) + 1


def is_generated(source: bytes) -> bool:
    return re.search(rb"(?i)generated (by|from)|@generated", source[:1500]) is not None


def tests_of(baseline: Baseline, path: str, lines: list[int]) -> list[str]:
    """Those of the rarest line first."""
    tests: list[str] = []
    for own in sorted((baseline.tests.get((path, line), []) for line in lines), key=len):
        tests += random.Random(0).sample(own, len(own))
    return list(dict.fromkeys(tests))


def undone(release: Release, baseline: Baseline) -> Iterator[Change]:
    for candidate in candidates(release):
        method, earlier, path = candidate.method, candidate.earlier, f"{MAIN}/{candidate.method.path}"
        source = source_of(release.tree / path)
        text = source_of(release.sources_of(candidate.version) / earlier.path)[earlier.start : earlier.end]
        old = {bare(line) for line in text.split(b"\n")}
        lines = list(enumerate(source[method.start : method.end].split(b"\n"), line_at(source, method.start)))
        tests = tests_of(baseline, path, [number for number, line in lines if bare(line) not in old])
        if tests and not is_generated(source):
            member = range(method.start, method.end)
            yield Change(UNDONE, path, member, member, text, tests)


def bare(line: bytes) -> bytes:
    return re.sub(rb"\bfinal |\s", b"", line)


def slips(release: Release, folders: list[str], baseline: Baseline) -> Iterator[Change]:
    """In a seeded order, with those in fields spread among the others."""
    command = ["java", *QUICK_START, str(HERE / "java/Slips.java"), *(str(release.tree / it) for it in folders)]
    rows = sorted(line.split("\t") for line in subprocess.check_output(command, text=True).splitlines())
    random.Random(0).shuffle(rows)
    in_fields = noticeable(release, [row for row in rows if row[2]], baseline)
    for number, change in enumerate(noticeable(release, [row for row in rows if not row[2]], baseline)):
        yield change
        if number % FIELD_EVERY == 0 and (in_field := next(in_fields, None)):
            yield in_field


def noticeable(release: Release, rows: list[list[str]], baseline: Baseline) -> Iterator[Change]:
    chance = random.Random(0)
    for file, kind, field, *offsets, text in rows:
        first, end, start, stop, trigger = map(int, offsets)
        path, source = str(Path(file).relative_to(release.tree)), source_of(Path(file))
        uses = re.finditer(rb"\b%s\b" % re.escape(field.encode()), source) if field else ()
        lines = [line_at(source, use.start()) for use in uses if not first <= use.start() < end]
        tests = tests_of(baseline, path, lines if field else [line_at(source, trigger)])
        is_wanted = len(tests) <= MOST_TESTS or field or chance.random() < WIDE_SLIPS
        if tests and is_wanted and 0 <= start < stop and not is_generated(source):
            member, replaced = range(first, end), range(start, stop)
            yield Change("field" if field else kind, path, member, replaced, base64.b64decode(text), tests)
