#!/bin/sh
# Measures each language's tracer beside the same service without it, and how many hops the collector can take.
exec go test -p 1 ./internal/tracing/... -run '^$' -bench . -benchtime 1x
