#!/bin/sh
# The debug adapter's launch, step, evaluation, conditional hits, paging and memory.
# Tests run without NETCOREDBG_PATH, so the peer travels under another name.
BENCH_PEER=${NETCOREDBG_PATH:-} exec go test ./dap/coreclr -run '^$' -bench . -benchtime 1x
