#!/usr/bin/env bash
# F5 beside `dotnet run`, and how listing profiles grows with the solution.
set -euo pipefail
go run ./bench/launch "${FLIGHTDECK_BIN:-bin/flightdeck}"
