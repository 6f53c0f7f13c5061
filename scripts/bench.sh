#!/usr/bin/env bash
# bench.sh [AREA]: runs bench/AREA.sh, or all of them, one at a time.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh

status=0
for script in bench/${1:-*}.sh; do
  printf '\n== %s\n' "$(basename "$script" .sh)"
  "$script" || status=1
done
exit $status
