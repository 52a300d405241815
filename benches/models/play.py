#!/usr/bin/env python3
"""Lets a model that has no API play one run of `locate`, a turn at a time. It shows only what AutoFL sends."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from conversation import Json, play

PROJECT = Path(__file__).resolve().parents[2]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--client", type=Path, default=PROJECT / "target/release/autofl-client")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "regressions")
    parser.add_argument("case")
    parser.add_argument("action", choices=("start", "rules", "call", "say"))
    parser.add_argument("words", nargs="*", help="call: tools, each with its argument or ''. say: the text")
    return parser.parse_args()


def turn_of(action: str, words: list[str], request: Json) -> Json:
    if action == "say":
        return {"text": " ".join(words)}
    if request.get("tool_choice") == "none" or not words or len(words) % 2:
        sys.exit("That turn was not sent: either no call is allowed now, or a tool lacks its argument.")
    keys = {tool["function"]["name"]: list(tool["function"]["parameters"]["properties"]) for tool in request["tools"]}
    pairs = zip(words[::2], words[1::2], strict=True)
    return {"calls": [[name, dict.fromkeys(keys.get(name, ()), argument)] for name, argument in pairs]}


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


def main() -> None:
    arguments = parse_arguments()
    file, case = arguments.work / "played" / f"{arguments.case}.json", arguments.work / "cases" / arguments.case
    file.parent.mkdir(exist_ok=True)
    state = json.loads(file.read_text()) if file.exists() else {"turns": []}
    if arguments.action in ("call", "say"):
        if not state.get("pending"):
            sys.exit("The run has not started, or is over.")
        state["turns"].append(turn_of(arguments.action, arguments.words, state["pending"]))
    state["pending"] = play(arguments.client, file.parent / "home", case, state["turns"]).pending
    file.write_text(json.dumps(state))
    print(
        f"===== {arguments.case}\n{rules(state['pending']) if arguments.action == 'rules' else news(state['pending'])}"
    )


if __name__ == "__main__":
    main()
