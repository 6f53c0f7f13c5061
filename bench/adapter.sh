#!/bin/sh
# The debug adapter's launch, step, evaluation, conditional hits, paging and memory. Needs bin/flightdeck.
set -eu
# Tests run without NETCOREDBG_PATH, so the peer travels under another name.
results=$(BENCH_PEER=${NETCOREDBG_PATH:-} go test ./dap/coreclr -run '^$' -bench . -benchtime 1x) || {
	echo "$results" >&2
	exit 1
}
echo "$results" | sed -n 's/^\(Benchmark[^=]*\)\{0,1\}= //p'
