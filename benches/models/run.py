#!/usr/bin/env python3
"""Replays the model-played conversations on the regressions, and compares the ranking with the model's own answer."""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from conversation import Json, in_home, play, replaying

HERE = Path(__file__).resolve().parent
CONVERSATIONS = HERE / "conversations.jsonl"
RANKERS = {"Evidence alone": ("--no-llm",), "`--ranker weighed`": ("--ranker", "weighed"), "The default": ()}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--client", type=Path, default=HERE.parents[1] / "target/release/autofl-client")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "regressions")
    parser.add_argument("--keep", action="store_true", help="first replace the conversations by those of play.py")
    return parser.parse_args()


def fault_of(case: Path) -> Json | None:
    file = case / "case.json"
    return json.loads(file.read_text())["faulty"][0] if file.exists() else None


def keep(work: Path) -> None:
    lines = []
    for file in sorted(work.glob("played/*.json")):
        state, fault = json.loads(file.read_text()), fault_of(work / "cases" / file.stem)
        if fault:
            lines.append(json.dumps({"case": file.stem, "fault": fault["signature"], "turns": state["turns"]}) + "\n")
    CONVERSATIONS.write_text("".join(lines))


def is_in(fault: Json, suspect: Json) -> bool:
    lines = range(fault["start_line"], fault["end_line"] + 1)
    return suspect["path"] == fault["path"] and suspect["start_line"] in lines and suspect["end_line"] in lines


def score(client: Path, home: Path, case: Path, fault: Json, turns: list[Json]) -> Counter[str]:
    counts: Counter[str] = Counter(cases=1)
    for name, arguments in RANKERS.items():
        report = play(client, home, case, replaying(turns), *arguments)
        is_right = [is_in(fault, suspect) for suspect in report["suspects"]]
        counts.update({f"{name} 1": any(is_right[:1]), f"{name} 5": any(is_right[:5])})
        is_high = report["confidence"]["band"] == "high"
        counts.update({f"{name} high": is_high, f"{name} high right": is_high and is_in(fault, report["ranking"][0])})
    run = report["runs"][0]
    named = {(it["name"], f"{it['path']}:{it['start_line']}"): it for it in report["suspects"]}
    first = [suspect for names, suspect in named.items() if run["named"][:1] and run["named"][0] in names]
    is_own_right = any(is_in(fault, suspect) for suspect in first)
    counts.update({"own": is_own_right, "judgements": run["doubt"] is None, "calls": len(run["calls"])})
    if run["doubt"] or not (is_own_right and is_right[0]):
        print(f"{case.name}: {fault['signature']}; the model named {run['named']}; {run['doubt'] or 'a judgement'}")
    return counts


def main() -> None:
    arguments = parse_arguments()
    if arguments.keep:
        keep(arguments.work)
    all_counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as home:
        try:
            for played in map(json.loads, CONVERSATIONS.read_text().splitlines()):
                case = arguments.work / "cases" / played["case"]
                if (fault := fault_of(case)) and fault["signature"] == played["fault"]:
                    all_counts += score(arguments.client, Path(home), case, fault, played["turns"])
                else:
                    print(f"{case.name}: left out, since {case} does not hold the fault that was played")
        finally:
            subprocess.run([arguments.client, "stop"], env=in_home(Path(home)), capture_output=True, check=False)
    print(f"\n{all_counts['cases']} cases, {all_counts['judgements']} judgements, {all_counts['calls']} calls\n")
    print("| Ranked by | First | First five | High confidence is right |\n|---|---|---|---|")
    print(f"| The model's own first name | {all_counts['own']} | | |")
    for name in RANKERS:
        first, five, right, high = (all_counts[f"{name} {what}"] for what in ("1", "5", "high right", "high"))
        print(f"| {name} | {first} | {five} | {right} of {high} |")


if __name__ == "__main__":
    main()
