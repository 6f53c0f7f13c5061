#!/usr/bin/env bash
# From saving an edit to the new code's answer, beside `dotnet watch` and beside a restart.
set -euo pipefail
go run ./bench/reload "${FLIGHTDECK_BIN:-bin/flightdeck}"
