#!/usr/bin/env python3
"""Checks the layers of docs/architecture.md: who may import whom, and what only one folder may know."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Name = tuple[str, ...]

LAYERS = {
    "daemon": "error cache roots options frameworks languages words inputs index project graph session names"
    " ranking tools service server",
    "client": "proof terminal templates network history daemon processes conditions jvm builds repository trials"
    " experiments llm investigation report config commands",
}
# In the client: what it is, how it shows in code, and the modules that may have it.
KEPT_IN = [
    ("Maven", r"(?i)maven|surefire|failsafe|\bmvn|pom\.xml", ["builds::maven", "builds::tools"]),
    ("Gradle", r"(?i)gradle", ["builds::gradle", "builds::tools"]),
    ("Bazel", r"(?i)bazel", ["builds::bazel", "builds::tools"]),
    ("Git's program", r'"git"', ["history"]),
    ("a build's log", r"\blog_rules\b", ["builds"]),
]
IMPURE = re.compile(r"\b(fs|io|process|env|net|thread|tokio|Instant|SystemTime)::|\b(Instant|SystemTime|Command)\b")
ROOT = Path(__file__).resolve().parents[1]
PATH = re.compile(r"(?<![\w:])((?:\w+::)+)(\{[^;]*\}(?=;)|\w+)")


def modules_of(program: Path) -> dict[Name, str]:
    """Each module's code, without comments and unit tests."""
    modules = {}
    for file in program.rglob("*.rs"):
        name = tuple(part for part in file.relative_to(program).with_suffix("").parts if part not in ("mod", "main"))
        modules[name] = re.sub(r"(?m)^\s*//.*", "", file.read_text().split("#[cfg(test)]\nmod tests {")[0])
    return modules


def paths_in(code: str, module: Name) -> Iterator[Name]:
    """The paths that a module's code names, from the program's root."""
    for prefix, rest in PATH.findall(code):
        for last in re.findall(r"[\w:]+", rest):
            path = module
            for part in (prefix + last).split("::"):
                path = () if part == "crate" else path[:-1] if part == "super" else (*path, part)
            yield path


def definer(path: Name, modules: dict[Name, str]) -> Name:
    """The module that defines an item, through any re-export."""
    module = next(path[:length] for length in range(len(path), -1, -1) if path[:length] in modules)
    imports = "".join(re.findall(r"(?m)^(?:pub )?use [^;]*;", modules[module]))
    for imported in paths_in(imports, module):
        if path[len(module) :][:1] == imported[-1:] and imported[: len(module) + 1] in modules.keys() - {module}:
            return definer(imported, modules)
    return module


def problems(program: str, order: list[str]) -> Iterator[str]:
    modules = modules_of(ROOT / program)
    imports: dict[Name, set[Name]] = defaultdict(set)
    for module, code in modules.items():
        for target in {definer(path, modules) for path in paths_in(code, module)}:
            fork = next((at + 1 for at, (a, b) in enumerate(zip(module, target, strict=False)) if a != b), None)
            if fork:
                imports[module[:fork]].add(target[:fork])
    for name in sorted(module[0] for module in modules if len(module) == 1):
        earlier = order[: order.index(name)] if name in order else []
        yield from (f"{name} imports {later}" for (later,) in sorted(imports[name,]) if later not in earlier)
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as circle:
        yield "a circle: " + " <- ".join("::".join(module) for module in circle.args[1])


def leaks() -> Iterator[str]:
    for module, code in modules_of(ROOT / "client").items():
        name, code = "::".join(module), re.sub(r"(?m)^mod \w+;", "", code)
        for subject, signs, keepers in KEPT_IN:
            if re.search(signs, code) and not any(f"{name}::".startswith(f"{keeper}::") for keeper in keepers):
                yield f"{name} names {subject}, which belongs in {keepers[0]}"
        if module[:1] == ("proof",) and "tests" not in module and (impure := IMPURE.search(code)):
            yield f"{name} must be pure, but uses {impure[0]}"


if __name__ == "__main__":
    found = [f"{program}: {it}" for program, order in LAYERS.items() for it in problems(program, order.split())]
    found += [f"client: {it}" for it in leaks()]
    sys.exit("\n".join(found) or None)
