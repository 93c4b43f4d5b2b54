#!/usr/bin/env bash
# With Redis or Valkey running: bash examples/workers.sh redis://127.0.0.1:6379 --model openai:gpt-4o-mini
set -euo pipefail
here=$(dirname "$0")
cli="$here/../dist/cli/main.js"

trap 'kill $(jobs -p); wait' EXIT
node "$cli" worker --queue "$@" &
node "$cli" worker --queue "$@" &

node "$cli" score "$here/new-tickets.csv" --labels billing,shipping,returns,account --queue "$@"
