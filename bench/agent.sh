#!/bin/sh
# Measures how soon the MCP server answers, what a tool adds to the debug adapter's own time, and what a flood of output
# costs.
exec go test ./internal/agent -run '^$' -bench 'Initialize|ToolOverhead|OutputFlood' -benchtime 1x
