#!/bin/sh
# What an MCP tool adds to the debug adapter's own time, and what a flood of output costs.
set -eu
results=$(go test ./internal/agent -run '^$' -bench 'Initialize|ToolOverhead|OutputFlood' -benchtime 1x) || {
	echo "$results" >&2
	exit 1
}
echo "$results" | sed -n 's/^\(Benchmark[^=]*\)\{0,1\}= //p'
