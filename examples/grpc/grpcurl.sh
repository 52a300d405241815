#!/usr/bin/env bash
# A whole job with grpcurl and jq. grpcurl learns the API by reflection.
# usage: grpcurl.sh SOCKET REPO REPORT   (absolute paths)
set -euo pipefail
socket=$1 repo=$2 report=$3

call() { grpcurl -plaintext -authority localhost -d @ "unix://$socket" "autofl.v1.AutoflService/$1"; }

grpcurl -plaintext -authority localhost "unix://$socket" list
grpcurl -plaintext -authority localhost "unix://$socket" grpc.health.v1.Health/Check

id=$(jq -n --arg repo "$repo" --arg path "$report" '{$repo, failures: [{$path}]}' | call OpenSession | jq -r .sessionId)
call DescribeFailure <<<"{\"session_id\": \"$id\"}" | jq -r .trace
call Rank <<<"{\"session_id\": \"$id\", \"page\": {\"size\": 3}}" | jq -r '"suspect: " + .ranking[].method.signature'
call CloseSession <<<"{\"session_id\": \"$id\"}" >/dev/null
