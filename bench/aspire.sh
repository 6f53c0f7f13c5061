#!/usr/bin/env bash
# F5 on an app host with ten projects, beside the same ten as services.
set -euo pipefail
go run ./bench/aspire "${FLIGHTDECK_BIN:-bin/flightdeck}"
