#!/bin/sh
# Measures panning the solution map with 2,000 nodes open, beside an empty frame, in real windows under Xvfb.
set -eu
work=$(mktemp -d)
Xvfb -displayfd 3 -screen 0 1280x900x24 -nolisten tcp -noreset 3>"$work/display" 2>/dev/null &
server=$!
trap 'kill "$server"; rm -rf "$work"' EXIT
go build -o "$work/maps" ./bench/maps
until [ -s "$work/display" ]; do kill -0 "$server" && sleep 0.1; done
DISPLAY=:$(cat "$work/display") LANG=en_US.UTF-8 XDG_CONFIG_HOME=$work/config XDG_CACHE_HOME=$work/cache "$work/maps" "$work"
