"""Gives the daemon a frame for each line of each compiled method, and compares its answer with the compiler's."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import grpc

# grpcio-tools compiles the protos as they are imported, and looks for them on sys.path.
sys.path.append(str(Path(__file__).resolve().parents[2] / "proto"))
common: Any = grpc.protos("autofl/v1/common.proto")
sessions: Any = grpc.protos("autofl/v1/session.proto")
service: Any = grpc.services("autofl/v1/service.proto")

FRAMES_PER_SESSION = 1000
MEMBER_NAME = re.compile(r"(?:`([^`]+)`|([^.(]+))(?:\(.*\))?$")


@dataclass
class Tally:
    methods: set[str] = field(default_factory=set)
    missed_methods: set[str] = field(default_factory=set)
    frames: int = 0
    misses: list[str] = field(default_factory=list)
    wrong: int = 0
    """The misses that name another declaration, and not none."""

    @property
    def share(self) -> float:
        """Of the methods, those whose every line is right."""
        return 1 - len(self.missed_methods) / len(self.methods)


def check(socket: Path, repo: Path, declarations: list[str]) -> Tally:
    rows = [line.split("\t") for line in declarations]
    tally = Tally(frames=len(rows))
    answers = members(socket, repo, [row[1] for row in rows])
    for (method, frame, *places), member in zip(rows, answers, strict=True):
        tally.methods.add(method)
        if not any(is_at(member, place) for place in places):
            tally.missed_methods.add(method)
            tally.wrong += bool(member.signature)
            tally.misses.append(f"{frame}: {member.signature or 'nothing'}, not {places[0]}")
    return tally


def is_at(member: Any, place: str) -> bool:
    path, name, line, last = place.split("|")
    found = MEMBER_NAME.search(member.signature)
    fits = member.path == path and member.start_line <= int(line) <= member.end_line
    return fits and found is not None and name in found.groups() and int(last) in (0, member.end_line)


def members(socket: Path, repo: Path, frames: list[str]) -> Iterator[Any]:
    with grpc.insecure_channel(f"unix:{socket}", [("grpc.default_authority", "localhost")]) as channel:
        daemon = service.AutoflServiceStub(channel)
        for start in range(0, len(frames), FRAMES_PER_SESSION):
            some = enumerate(frames[start : start + FRAMES_PER_SESSION])
            log = "".join(f"--- a.Check::t{number}\njava.lang.Error\n\tat {frame}\n" for number, frame in some)
            failures = [common.Input(name="frames.txt", content=log.encode())]
            opened = daemon.OpenSession(sessions.OpenSessionRequest(repo=str(repo), failures=failures))
            page = common.Page(size=FRAMES_PER_SESSION)
            listed = daemon.ListFailures(sessions.ListFailuresRequest(session_id=opened.session_id, page=page))
            yield from (failure.top_frame.member for failure in listed.failures)
            daemon.CloseSession(sessions.CloseSessionRequest(session_id=opened.session_id))
