#!/usr/bin/env python3
"""Lets a model that has no API play one run of `locate`, a turn at a time. It shows only what AutoFL sends."""

import argparse
import json
import os
import sys
import tempfile
import time
from pathlib import Path

from conversation import Json, play

PROJECT = Path(__file__).resolve().parents[2]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--client", type=Path, default=PROJECT / "target/release/autofl-client")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "regressions")
    parser.add_argument("case")
    parser.add_argument("action", choices=("start", "rules", "call", "say"))
    parser.add_argument("words", nargs="*", help="call: tools, each with its argument, JSON or ''. say: the text")
    return parser.parse_args()


def turn_of(action: str, words: list[str], request: Json) -> Json:
    if action == "say":
        return {"text": " ".join(words)}
    if request.get("tool_choice") == "none" or not words or len(words) % 2:
        sys.exit("That turn was not sent: either no call is allowed now, or a tool lacks its argument.")
    keys = {tool["function"]["name"]: list(tool["function"]["parameters"]["properties"]) for tool in request["tools"]}
    pairs = zip(words[::2], words[1::2], strict=True)
    given = (
        [name, json.loads(argument) if argument.startswith("{") else dict.fromkeys(keys.get(name, [])[:1], argument)]
        for name, argument in pairs
    )
    return {"calls": list(given)}


def rules(request: Json) -> str:
    tools = (tool["function"] for tool in request["tools"])
    lines = (
        f"{tool['name']} {json.dumps(tool['parameters']['properties'])}\n    {tool['description']}" for tool in tools
    )
    return "\n".join([request["messages"][0]["content"], "", *lines])


def news(request: Json | None) -> str:
    """All that follows the model's last turn."""
    if request is None:
        return "The run is over."
    messages = request["messages"]
    last = max(at for at, message in enumerate(messages) if message["role"] in ("system", "assistant"))
    return "\n\n".join(message["content"] for message in messages[last + 1 :])


def put(file: Path, value: Json | None) -> None:
    draft = file.with_suffix(".draft")
    draft.write_text(json.dumps(value))
    draft.rename(file)


def awaited(file: Path) -> Json | None:
    while not file.exists():
        time.sleep(0.2)
    value: Json | None = json.loads(file.read_text())
    return value


def conduct(client: Path, case: Path, played: Path) -> None:
    """Leaves each request in a file for the player, and waits for the turn in another. The last request is null."""
    turns: list[Json | None] = []

    def player(request: Json) -> Json | None:
        put(case / "request.json", request)
        turns.append(awaited(case / "turn.json"))
        (case / "turn.json").unlink()
        return turns[-1]

    try:
        report = play(client, played / "home", case, player)
        put(played / f"{case.name}.json", {"turns": turns, "report": report})
    finally:
        put(case / "request.json", None)


def main() -> None:
    arguments = parse_arguments()
    played, case = arguments.work / "played", arguments.work / "cases" / arguments.case
    played.mkdir(exist_ok=True)
    if arguments.action == "start":
        (case / "request.json").unlink(missing_ok=True)
        if os.fork() == 0:
            log = os.open(case / "play.log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
            os.setsid()
            os.dup2(log, sys.stdout.fileno())
            os.dup2(log, sys.stderr.fileno())
            return conduct(arguments.client, case, played)
    elif not (case / "request.json").exists() or not (request := awaited(case / "request.json")):
        sys.exit("The run has not started, or is over.")
    elif arguments.action == "rules":
        return print(rules(request))
    else:
        turn = turn_of(arguments.action, arguments.words, request)
        (case / "request.json").unlink()
        put(case / "turn.json", turn)
    print(f"===== {arguments.case}\n{news(awaited(case / 'request.json'))}")


if __name__ == "__main__":
    main()
