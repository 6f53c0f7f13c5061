#!/usr/bin/env bash
# Keystroke to pixels, measured from outside, beside whichever of Geany, Zed and
# code-server (with Chromium) are on PATH. Arguments name the parts to run:
# peers, large, roslyn.
set -euo pipefail
program=$(mktemp -d)/editor
trap 'rm -r "$(dirname "$program")"' EXIT
go build -o "$program" ./bench/editor

# The peers run only where they can reach nothing but loopback.
if unshare --map-root-user --net ip link set lo up 2>/dev/null; then
  # shellcheck disable=SC2016 # for the inner shell to expand
  unshare --map-root-user --net sh -c 'ip link set lo up && exec "$0" -isolated "$@"' "$program" "$@"
else
  "$program" "$@"
fi
