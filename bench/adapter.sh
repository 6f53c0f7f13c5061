#!/bin/sh
# The debug adapter's launch, step, locals, evaluation, conditions and exceptions, and then its paging and memory.
# NETCOREDBG_PATH adds netcoredbg as a peer. FLIGHTDECK_BASELINE adds another Flightdeck: a binary or a git revision.
set -eu
go run ./bench/adapter "$@"
go test ./dap/coreclr -run '^$' -bench . -benchtime 1x
