"""Tries changes until a project has its cases. Each case is a folder: the changed file, the reports and the coverage."""

import json
import re
import shutil
from collections import Counter, defaultdict
from contextlib import closing
from itertools import islice
from pathlib import Path

from release import Release

from corpus import changes
from corpus.changes import MOST_TESTS, Change, line_at, source_of
from corpus.projects import Project
from corpus.tree import Baseline, Line, ReportingWorker, main_folders, prepare, runs_in

CASES = 64
CASES_PER_FILE = 5
UNDONE_TRIES = 90
SLIP_TRIES = 220
MOST_CLASSES = 3


def make(project: Project, work: Path) -> None:
    release = prepare(project, work)
    if (release.folder / "project.json").exists():
        return
    shutil.rmtree(release.folder / "cases", ignore_errors=True)
    baseline = Baseline(release)
    kept: list[Change] = []

    def is_new(change: Change) -> bool:
        of_file = [other.member for other in kept if other.path == change.path]
        return change.member not in of_file and len(of_file) < CASES_PER_FILE

    with closing(ReportingWorker(release)) as worker:
        undone = islice(filter(is_new, changes.undone(release, baseline)), UNDONE_TRIES)
        slips = islice(filter(is_new, changes.slips(release, main_folders(project), baseline)), SLIP_TRIES)
        for source in (undone, slips):
            while len(kept) < CASES and (change := next(source, None)):
                if try_out(release, worker, baseline, change, release.folder / f"cases/{len(kept) + 1:03}"):
                    kept.append(change)
    (release.folder / "project.json").write_text(json.dumps({"is_frozen": project.is_frozen}))
    print(f"{project.library.name}: {len(kept)} cases, {dict(Counter(it.kind for it in kept))}", flush=True)


def try_out(release: Release, worker: ReportingWorker, baseline: Baseline, change: Change, case: Path) -> bool:
    source = source_of(release.tree / change.path)
    changed = source[: change.replaced.start] + change.text + source[change.replaced.stop :]
    file, classes = worker.folder / Path(change.path).name, worker.folder / "classes"
    file.write_bytes(changed)
    shutil.rmtree(classes, ignore_errors=True)
    if not worker.compiles(classes, [*release.javac_options, "-implicit:none", str(file)]):
        return False
    names = list(dict.fromkeys(test.partition("#")[0] for test in change.tests))[:MOST_CLASSES]
    tests = [test for test in change.tests if test.partition("#")[0] in names][:MOST_TESTS]
    recordings = worker.run(f"{classes}:{release.classes}", tests) or []
    red = [run for run in runs_in(recordings) if run.outcome == "failed"]
    # JUnit's report calls a TestNG class whose set-up failed skipped.
    if not red or not any(re.search(b"<(failure|error)", it.read_bytes()) for it in worker.reports.rglob("*.xml")):
        return False

    shutil.rmtree(case, ignore_errors=True)
    shutil.copytree(worker.reports, case / "reports")
    (case / "coverage").mkdir()
    for recording in recordings:
        shutil.copy(recording, case / "coverage")
    # A test may be green only after others of its class.
    unchanged = worker.run(release.classes, list({run.test for run in red} & set(tests)) or tests)
    if unchanged is None or any(run.outcome == "failed" for run in runs_in(unchanged)):
        shutil.rmtree(case)
        return False

    ran = {line for run in red for line in run.lines}
    (case / "coverage/others.jsonl").write_text(other_tests(baseline, change, source, ran))
    (case / "changed.java").write_bytes(changed)
    end = change.member.stop + len(changed) - len(source)
    lines = {"start_line": line_at(changed, change.member.start), "end_line": line_at(changed, end - 1)}
    fault = {"path": change.path, **lines, "line": line_at(changed, change.replaced.start)}
    (case / "case.json").write_text(json.dumps({"kind": change.kind, "faulty": [fault]}))
    return True


def other_tests(baseline: Baseline, change: Change, source: bytes, ran: set[Line]) -> str:
    """Tests that never get to the change run the same lines with it, so their coverage is the baseline's."""
    first, last = line_at(source, change.replaced.start), line_at(source, change.replaced.stop)
    shift = first + change.text.count(b"\n") - last
    before = {
        (path, line): (path, line if path != change.path or line <= first else line - shift)
        for path, line in ran
        if path != change.path or not first < line <= last + shift
    }
    passing = baseline.passing(before.values(), without=set(change.tests))
    counts = defaultdict(list)
    for (path, line), old in sorted(before.items()):
        if passing[old]:
            counts[path].append([line, 0, passing[old]])
    header = {"autofl_coverage": 1, "kind": "spectrum", "passing_tests": len(baseline.lines) - len(change.tests)}
    files = [{"file": number, "path": path, "counts": own} for number, (path, own) in enumerate(counts.items())]
    return "".join(json.dumps(record) + "\n" for record in [header, *files])
