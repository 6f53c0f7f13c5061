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

// OnlyLong leaves a test to `make test-long`, which finds it by the word Long in its name.
func OnlyLong(t testing.TB) {
	if !Long() {
		t.Skip("make test-long runs this")
	}
}
