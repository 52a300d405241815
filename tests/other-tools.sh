#!/usr/bin/env bash
# Checks the API as other tools see it: buf on the protos, then grpcurl and Python against a real daemon.
# usage: tests/other-tools.sh DAEMON
# Needs buf, grpcurl, jq, and a python3 with examples/grpc/requirements.txt.
set -euo pipefail
daemon=$(realpath "$1")
cd "$(dirname "$0")/.."

buf lint
buf breaking --against proto/released.json

AUTOFL_HOME=$(mktemp -d)
export AUTOFL_HOME
socket=$AUTOFL_HOME/run/daemon.sock
"$daemon" --log-level warn &
pid=$!
trap 'kill "$pid"; wait "$pid"; rm -rf "$AUTOFL_HOME"' EXIT
for _ in {1..300}; do
  [[ -S $socket ]] || sleep 0.1
done

# usage: expect OUTPUT TEXT...
expect() {
  for text in "${@:2}"; do
    [[ $1 == *"$text"* ]] || { printf 'no "%s" in:\n%s\n' "$text" "$1" >&2; return 1; }
  done
}

repo=$PWD/examples/rentals
output=$(examples/grpc/grpcurl.sh "$socket" "$repo" "$repo/evidence/report.xml")
expect "$output" autofl.v1.AutoflService SERVING RentalDesk.book "suspect: "
output=$(python3 examples/grpc/locate.py "$socket" "$repo" "$repo/evidence/report.xml" "$repo/evidence/coverage.csv")
expect "$output" "failed: " "rentals.Period" "1. com.example.rentals."
echo "buf, grpcurl and the Python example agree with the daemon"
