#!/usr/bin/env bash
# Measures the time from a keystroke to its pixels, from outside the program. Geany, Zed and code-server (with Chromium)
# are measured too if they are on PATH. The arguments name the parts to run, out of peers, large and roslyn.
set -euo pipefail
program=$(mktemp -d)/editor
trap 'rm -r "$(dirname "$program")"' EXIT
go build -o "$program" ./bench/editor

# The other editors run only in a network namespace, where they can reach nothing but loopback.
if unshare --map-root-user --net ip link set lo up 2>/dev/null; then
  # shellcheck disable=SC2016 # for the inner shell to expand
  unshare --map-root-user --net sh -c 'ip link set lo up && exec "$0" -isolated "$@"' "$program" "$@"
else
  "$program" "$@"
fi
