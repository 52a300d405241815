#!/usr/bin/env python3
"""Opens a session on a running daemon, reads some code and ranks the suspects, using only proto/.

usage: locate.py SOCKET REPO REPORT [COVERAGE]
"""

import sys
from pathlib import Path
from typing import Any

import grpc

# grpcio-tools compiles the protos as they are imported, and looks for them on sys.path.
sys.path.append(str(Path(__file__).resolve().parents[2] / "proto"))
common: Any = grpc.protos("autofl/v1/common.proto")
navigation: Any = grpc.protos("autofl/v1/navigation.proto")
ranking: Any = grpc.protos("autofl/v1/ranking.proto")
sessions: Any = grpc.protos("autofl/v1/session.proto")
service: Any = grpc.services("autofl/v1/service.proto")


def read_input(path: str) -> Any:
    return common.Input(name=path, content=Path(path).read_bytes())


def investigate(daemon: Any, session_id: str) -> None:
    for failure in daemon.ListFailures(sessions.ListFailuresRequest(session_id=session_id)).failures:
        print(f"failed: {failure.class_name}#{failure.method}: {failure.root_cause}")

    classes = daemon.GetCoveredClasses(navigation.GetCoveredClassesRequest(session_id=session_id))
    print("covered:", *classes.class_names)

    # A caller with a model of its own would add each of its answers here, as runs=[ranking.Run(answer=...)].
    ranked = daemon.Rank(ranking.RankRequest(session_id=session_id, page=common.Page(size=3)))
    for place, suspect in enumerate(ranked.ranking, 1):
        print(f"{place}. {suspect.method.signature}: {'; '.join(suspect.reasons)}")

    for top in ranked.ranking[:1]:
        scope = common.Scope(session_id=session_id)
        snippet = daemon.GetCodeSnippet(navigation.GetCodeSnippetRequest(scope=scope, signature=top.method.signature))
        for line in snippet.lines:
            print(f"{line.number:5} {line.text}")


def main(socket: str, repo: str, report: str, coverage: list[str]) -> None:
    # Python would send the socket's path as the authority, which HTTP/2 does not allow.
    with grpc.insecure_channel(f"unix:{socket}", [("grpc.default_authority", "localhost")]) as channel:
        daemon = service.AutoflServiceStub(channel)
        request = sessions.OpenSessionRequest(
            repo=str(Path(repo).resolve()), failures=[read_input(report)], coverage=map(read_input, coverage)
        )
        opened = daemon.OpenSession(request)
        for warning in opened.warnings:
            print("warning:", warning, file=sys.stderr)
        try:
            investigate(daemon, opened.session_id)
        finally:
            daemon.CloseSession(sessions.CloseSessionRequest(session_id=opened.session_id))


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    try:
        main(sys.argv[1], sys.argv[2], sys.argv[3], sys.argv[4:])
    except grpc.RpcError as error:
        sys.exit(f"{error.code().name}: {error.details()}")
