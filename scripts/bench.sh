#!/usr/bin/env bash
# bench.sh [AREA]: runs bench/AREA.sh, or all of them one at a time, and prints one table of their rows.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh

output=$(mktemp)
trap 'rm -f "$output"' EXIT
status=0
table=$'| Measure | Flightdeck | Beside | Ratio | Target |\n|---|---|---|---|---|'
for script in bench/${1:-*}.sh; do
  area=$(basename "$script" .sh)
  printf '== %s\n' "$area" >&2
  "$script" >"$output" || status=1
  sed '/^| /d; /^$/d' "$output" >&2
  table+=$'\n'"| **$area** | | | | |"$'\n'$(sed -n '/^| /p' "$output")
done
printf '%s\n' "$table"
exit $status
