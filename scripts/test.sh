#!/usr/bin/env bash
# Runs every test with the race detector.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh

# Real windows go last and alone, so that nothing starves them of the processor.
mapfile -t packages < <(go list ./... | grep -v '/e2e$')
go test -race -timeout 20m "${packages[@]}"
go test -race -timeout 20m ./e2e
