"""Runs `locate` on a case against a loopback server that gives some recorded turns."""

import json
import os
import subprocess
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Played:
    report: Json
    # The first request that the turns did not answer.
    pending: Json | None


def as_message(turn: Json, number: int) -> Json:
    """A turn is {"text": ...} or {"calls": [[name, arguments], ...]}."""
    calls = [
        {"id": f"call_{number}_{at}", "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
        for at, (name, given) in enumerate(turn.get("calls", ()))
    ]
    return {"role": "assistant", "content": turn.get("text")} | ({"tool_calls": calls} if calls else {})


def play(client: Path, home: Path, case: Path, turns: list[Json], *arguments: str) -> Played:
    requests: list[Json] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            number = len(requests)
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            answer: Json = {"error": {"message": "the recording ends here"}}
            if number < len(turns):
                answer = {"choices": [{"message": as_message(turns[number], number), "finish_reason": "stop"}]}
            self.send_response(400 if "error" in answer else 200)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        model = ("--base-url", f"http://127.0.0.1:{server.server_port}/v1", "--model", "played", "--runs", "1")
        evidence = ("--repo", case / "repo", "--failures", case / "reports", "--since", "none")
        command: list[str | Path] = [client, "locate", "--format", "json", "--top", "0", *evidence, *model, *arguments]
        result = subprocess.run(command, env=in_home(home), capture_output=True, text=True, check=False)
        server.shutdown()
    if result.returncode != 0:
        raise RuntimeError(f"locate failed for {case.name}:\n{result.stderr}")
    return Played(json.loads(result.stdout), next(iter(requests[len(turns) :]), None))


def in_home(home: Path) -> dict[str, str]:
    return os.environ | {"AUTOFL_HOME": str(home)}
