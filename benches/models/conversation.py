"""Runs `locate` on a case against a loopback server that gives a player's turns."""

import json
import os
import subprocess
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
# Gives the turn that answers a request, as {"text": ...} or {"calls": [[name, arguments], ...]}, if it has one.
Player = Callable[[Json], Json | None]


def replaying(turns: list[Json]) -> Player:
    left = iter(turns)
    return lambda _: next(left, None)


def as_message(turn: Json, number: int) -> Json:
    calls = [
        {"id": f"call_{number}_{at}", "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
        for at, (name, given) in enumerate(turn.get("calls", ()))
    ]
    return {"role": "assistant", "content": turn.get("text")} | ({"tool_calls": calls} if calls else {})


def play(client: Path, home: Path, case: Path, player: Player, *arguments: str) -> Json:
    """Gives the report. A case may list options of its own in `options.json`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            answer: Json = {"error": {"message": "the recording ends here"}}
            if turn := player(request):
                message = as_message(turn, len(request["messages"]))
                answer = {"choices": [{"message": message, "finish_reason": "stop"}]}
            self.send_response(400 if "error" in answer else 200)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_: object) -> None:
            pass

    own = case / "options.json"
    options = [*(json.loads(own.read_text()) if own.exists() else ["--since=none"]), *arguments]
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        model = (f"--base-url=http://127.0.0.1:{server.server_port}/v1", "--model=played", "--model-timeout=3600")
        evidence = (f"--repo={case}/repo", f"--failures={case}/reports")
        command = [str(client), "locate", "--format=json", "--top=0", "--runs=1", *evidence, *model, *options]
        result = subprocess.run(command, env=in_home(home), capture_output=True, text=True, check=False)
        server.shutdown()
    if result.returncode != 0:
        raise RuntimeError(f"locate failed for {case.name}:\n{result.stderr}")
    return dict(json.loads(result.stdout))


def in_home(home: Path) -> dict[str, str]:
    return os.environ | {"AUTOFL_HOME": str(home)}
