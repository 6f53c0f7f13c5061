#!/usr/bin/env bash
# Running 2,000 tests over 20 projects beside `dotnet test`, and how listing grows with the number of tests.
set -euo pipefail
go run ./bench/tests "$@" "${FLIGHTDECK_BIN:-bin/flightdeck}"
