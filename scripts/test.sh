#!/usr/bin/env bash
# test.sh packages tests the Go packages with the race detector. test.sh program tests the built program from outside.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh

# `make lint` has vetted all this already.
case ${1:-} in
  packages)
    # Fyne's ci tag leaves out the OpenGL bindings, which would take minutes to compile again for the race detector.
    go list -tags ci -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./... | sed '\|^flightdeck/e2e|d' |
      xargs go test -race -tags ci -vet=off -timeout 20m
    ;;
  program) go test -p 1 -vet=off -timeout 20m ./e2e/... ;;
  *) echo "usage: $0 packages|program" >&2 && exit 2 ;;
esac
