#!/usr/bin/env bash
# test.sh packages: tests the Go packages with the race detector.
# test.sh program: tests the built program from outside.
# test.sh quick: tests the Go packages without the race detector, and leaves out the tests that are marked as slow.
# test.sh long: runs the tests in their long form, with those that are too long for every run.
# test.sh late: runs the usual tests on a build whose goroutines are delayed at random, to find rare races.
# test.sh windows: makes the Windows package, and does the main job and the adapter's tests with it under Wine.
set -euo pipefail
cd "$(dirname "$0")/.."
[ "${1:-}" != long ] || export FLIGHTDECK_LONG=1
. scripts/env.sh

# Fyne's ci tag leaves out the OpenGL bindings, which would take minutes to compile again for the race detector.
packages() { go list -tags ci -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./... | sed '\|^flightdeck/e2e|d'; }

# `make lint` has vetted all this already.
case ${1:-} in
  packages) packages | xargs go test -race -tags ci -vet=off -timeout 30m ;;
  program) go test -p 1 -vet=off -timeout 30m ./e2e/... ;;
  quick) packages | xargs go test -short -tags ci -vet=off ;;
  long) packages | xargs go test -p 1 -tags ci -vet=off -timeout 3h
    for root in ${FLIGHTDECK_TEST_RUNTIMES//:/ }; do # the recorder is compiled by the user's SDK
      DOTNET_ROOT=$root PATH=$root:$PATH go test -count=1 -vet=off -timeout 1h ./internal/recording ./internal/replay
    done
    go test -p 1 -vet=off -timeout 1h -run TestLong ./e2e/... ;;
  late) work=$(mktemp -d)
    trap 'rm -r "$work"' EXIT
    go list -deps -f '{{if and .Module .Module.Main}}{{range .GoFiles}}{{println (print $.Dir "/" .)}}{{end}}{{end}}' ./cmd/flightdeck |
      go run ./internal/testkit/late/overlay "$work" >"$work/overlay.json"
    export FLIGHTDECK_BIN=$work/flightdeck
    go build -overlay "$work/overlay.json" -o "$FLIGHTDECK_BIN" ./cmd/flightdeck
    # The delays leave the processor idle, so many packages run at once.
    go test -overlay "$work/overlay.json" -p 6 -count=1 -tags ci -vet=off -timeout 1h "${2:-./...}" ;;
  windows) FLIGHTDECK_WINDOWS_ZIP=$(DIST=$PWD/.tools/windows scripts/package.sh windows | tail -n 1)
    export FLIGHTDECK_WINDOWS_ZIP
    go test -p 1 -count=1 -vet=off -timeout 1h -run UnderWine ./e2e/... ./dap/coreclr ;;
  *) echo "usage: $0 packages|program|quick|long|late|windows" >&2 && exit 2 ;;
esac
