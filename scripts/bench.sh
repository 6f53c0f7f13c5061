#!/usr/bin/env bash
# bench.sh [AREA] runs bench/AREA.sh, or every area in turn, and prints one table of their figures.
# It fails if a benchmark fails or reports no figure. A missed target is only marked in the table.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh

if [ -n "${1:-}" ] && [ ! -f "bench/$1.sh" ]; then
  echo "There is no benchmark named $1. Choose from: $(basename -a -s .sh bench/*.sh | xargs)." >&2
  exit 2
fi

output=$(mktemp)
trap 'rm -f "$output"' EXIT
failed=()
table=$'| Measure | Flightdeck | Beside | Ratio | Target |\n|---|---|---|---|---|'
for script in bench/${1:-*}.sh; do
  area=$(basename "$script" .sh)
  printf '== %s\n' "$area" >&2
  note=
  "$script" >"$output" || note="**failed**"
  rows=$(sed -n '/^| /p' "$output")
  [ -n "$rows" ] || note="**failed**"
  [ -z "$note" ] || failed+=("$area")
  sed '/^| /d; /^$/d' "$output" >&2
  table+=$'\n'"| **$area** |${note:+ $note} | | | |"${rows:+$'\n'$rows}
done
printf '%s\n' "$table"
if [ ${#failed[@]} -gt 0 ]; then
  echo "These benchmarks could not measure: ${failed[*]}." >&2
  exit 1
fi
