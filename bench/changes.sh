#!/usr/bin/env bash
# Listing a change of 20 files in 200,000 lines, beside the same change in 20,000 lines.
set -euo pipefail
go run ./bench/changes "$@" "${FLIGHTDECK_BIN:-bin/flightdeck}"
