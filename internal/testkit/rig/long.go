package rig

import (
	"os"
	"testing"
)

// Long reports whether seeded tests should take their long form, as they do under `make test-long`.
func Long() bool { return os.Getenv("FLIGHTDECK_LONG") != "" }

// Slow leaves a test out of `make check`, which is meant to be run often. `make test` runs it.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("this test is slow, so only make test runs it")
	}
}
