#!/bin/sh
# Each language's tracer beside the same service untraced, and what the collector takes.
exec go test -p 1 ./internal/tracing/... -run '^$' -bench . -benchtime 1x
