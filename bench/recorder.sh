#!/usr/bin/env bash
# What recording costs a request and a loop, and how long a recording of one and of ten million events takes to answer.
set -euo pipefail
go run ./bench/recorder
