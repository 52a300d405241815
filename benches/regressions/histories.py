"""Hides each fault among the real changes of later releases, as a Git history for benches/proofs."""

import json
import os
import random
import re
import shutil
import subprocess
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import faults
from faults import Fault
from release import MAIN, TEST, Release, compile_tree
from tools import Method, list_methods, maven
from worker import Worker


def make(release: Release, folder: Path) -> None:
    stages = with_later_code(release)
    methods = list_methods([stage.tree / MAIN for stage in stages])
    with closing(Worker(release.tree, release.jars, release.folder / "screening")) as worker:
        for fault in faults.find(release):
            case = folder / fault.id
            if (case / "case.json").exists():
                continue
            first_faulty = random.Random(fault.id).randrange(1, len(stages))
            places = {stage: methods[stage.tree / MAIN].get(fault.signature) for stage in stages[first_faulty:]}
            text = faulty_text(release, fault, methods[release.tree / MAIN][fault.signature])
            sources = {stage: with_text(stage, method, text) for stage, method in places.items() if method}
            red = [test for test in fault.red_classes if is_telling(test, fault, stages, sources, worker)]
            if (last := places[stages[-1]]) and len(sources) == len(places) and red:
                start = sources[stages[-1]].count(b"\n", 0, last.start) + 1
                place = {"path": fault.path, "start_line": start, "end_line": start + text.count(b"\n")}
                history = write_history(case / "repo", stages, fault.path, sources)
                maven(case / "repo", "test", f"-Dtest={','.join(red)}")
                shutil.copytree(case / "repo/target/surefire-reports", case / "reports", dirs_exist_ok=True)
                fields = {"id": fault.id, "kind": "method", "places": [place], "histories": {"hidden": history}}
                (case / "case.json").write_text(json.dumps(fields))
                print(f"{fault.id}: hidden in {stages[first_faulty].later_version}", flush=True)
            else:
                print(f"{fault.id}: dropped, since it or its tests do not fit the later releases", flush=True)


def with_later_code(release: Release) -> list[Release]:
    """The release and those after it, each with the first one's tests as far as they still compile."""
    stages = [release]
    for version in release.library.later:
        stage = replace(release, later_version=version)
        shutil.rmtree(stage.tree, ignore_errors=True)
        shutil.copytree(stages[-1].tree, stage.tree, ignore=shutil.ignore_patterns("*.class"))
        shutil.rmtree(stage.tree / MAIN)
        shutil.copytree(release.sources_of(version), stage.tree / MAIN, ignore=shutil.ignore_patterns("META-INF"))
        compile_tree(stage)
        stages.append(stage)
    return stages


def faulty_text(release: Release, fault: Fault, method: Method) -> bytes:
    after = (release.tree / fault.path).stat().st_size - method.end
    return (faults.folder_of(release, fault.id) / fault.path).read_bytes()[method.start : -after]


def with_text(stage: Release, method: Method, text: bytes) -> bytes:
    source = (stage.tree / MAIN / method.path).read_bytes()
    return source[: method.start] + text + source[method.end :]


def is_telling(test: str, fault: Fault, stages: list[Release], sources: dict[Release, bytes], worker: Worker) -> bool:
    """Whether the class is green in every release, and red in each that has the fault put in."""
    if not (stages[-1].tree / TEST / f"{test.replace('.', '/')}.java").exists():
        return False
    for stage, source in sources.items():
        scratch = stage.folder / "hiding"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        file = scratch / Path(fault.path).name
        file.write_bytes(source)
        if not worker.compiles(scratch, [*stage.javac_options, str(file)]):
            return False
        if worker.test(f"{scratch}:{stage.classes}", test) != "red":
            return False
    return all(worker.test(stage.classes, test) == "green" for stage in stages)


def write_history(repo: Path, stages: list[Release], path: str, sources: dict[Release, bytes]) -> dict[str, str]:
    """One commit for each release. The fault comes in with all the other changes of one of them."""

    def git(*arguments: str) -> str:
        person = ["-c", "user.name=Release", "-c", "user.email=release@example.com"]
        env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        return subprocess.check_output(["git", "-C", repo, *person, *arguments], env=env, text=True).strip()

    shutil.rmtree(repo, ignore_errors=True)
    shutil.copytree(stages[-1].tree, repo, ignore=shutil.ignore_patterns("target"))
    # Here Maven compiles, as in any project.
    pom = re.sub(r"<executions>.*?</executions>", "", (repo / "pom.xml").read_text(), flags=re.DOTALL)
    (repo / "pom.xml").write_text(pom)
    encoding = stages[0].encoding
    (repo / ".mvn/maven.config").write_text(f"-Dproject.build.sourceEncoding={encoding}")
    git("init", "--quiet", "--initial-branch=hidden")
    commits = {}
    for stage in stages:
        shutil.rmtree(repo / MAIN)
        shutil.copytree(stage.tree / MAIN, repo / MAIN, copy_function=shutil.copy)
        if stage in sources:
            (repo / path).write_bytes(sources[stage])
        git("add", "--all")
        git("commit", "--quiet", "--message", f"Release {stage.later_version or stage.library.version}")
        commits[stage] = git("rev-parse", "HEAD")
    return {"base": commits[stages[0]], "fault": commits[next(iter(sources))], "head": commits[stages[-1]]}
