#!/usr/bin/env python3
"""Checks Kotlin's frames against its compiler on real libraries, and its indexing time against Java's.

It needs Linux, Maven, JDK 17 and the packages of examples/grpc/requirements.txt. It exits with 1 if a bound is missed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import frames
import speed
from libraries import LIBRARIES, declarations, unpacked

STEPS = ("frames", "speed")
LEAST_SHARE = 0.98
MOST_TIMES_JAVA = 3


def check_frames(client: Path, work: Path, names: list[str], verbose: bool) -> bool:
    print(
        "| Library | Methods | Right on every line | Frames | Another declaration | None |\n|---|---|---|---|---|---|"
    )
    shares = []
    with speed.daemon(client) as (socket, _, _):
        for name in names:
            tally = frames.check(socket, unpacked(work, name), declarations(work, name))
            counts = f"{tally.frames:,} | {tally.wrong} | {len(tally.misses) - tally.wrong}"
            print(f"| {name} | {len(tally.methods):,} | {tally.share:.2%} | {counts} |", flush=True)
            if verbose:
                print(*tally.misses, sep="\n", file=sys.stderr)
            shares.append(tally.share)
    return min(shares) >= LEAST_SHARE


def check_speed(client: Path, work: Path) -> bool:
    costs = {}
    for extension, (megabytes, seconds) in speed.measure(client, work).items():
        costs[extension] = seconds / megabytes
        print(f".{extension}: {megabytes:.1f} MB in {seconds:.2f} s of CPU, {1000 * costs[extension]:.0f} ms a MB")
    print(f"Kotlin takes {costs['kt'] / costs['java']:.2f} times as long for each byte")
    return costs["kt"] <= MOST_TIMES_JAVA * costs["java"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS, help="default: all")
    parser.add_argument("--libraries", nargs="+", choices=LIBRARIES, default=list(LIBRARIES), help="default: all")
    client = Path(__file__).resolve().parents[2] / "target/release/autofl-client"
    parser.add_argument("--client", type=Path, default=client)
    work = Path(tempfile.gettempdir()) / "kotlin"
    parser.add_argument("--work", type=Path, default=work, help="where all is cached (default: %(default)s)")
    parser.add_argument("--verbose", action="store_true", help="list each frame that is missed")
    arguments = parser.parse_args()
    if not arguments.client.is_file():
        parser.error(f"{arguments.client} is missing; run cargo build --release")
    client, work = arguments.client.resolve(), arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    held = ["frames" not in arguments.steps or check_frames(client, work, arguments.libraries, arguments.verbose)]
    held.append("speed" not in arguments.steps or check_speed(client, work))
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
