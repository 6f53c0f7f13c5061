package main

import (
	"go/format"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
)

// A teller that was renamed would silently lose its delay.
func TestEachTellerIsDelayedAndLinesKeepTheirNumbers(t *testing.T) {
	for _, file := range []string{"internal/cockpit/host/event.go", "dap/session.go", "manager/roslyn/client.go", "internal/store/write.go"} {
		source, err := delayed(rig.Repo(file))
		rig.Must(t, err)
		_, err = format.Source(source)
		rig.Must(t, err)
		if deferred := strings.Count(string(source), "defer _late.Maybe()"); deferred != 1 {
			t.Errorf("%s has %d tellers", file, deferred)
		}
		if got, want := strings.Count(string(source), "\n"), strings.Count(rig.Read(t, rig.Repo(file)), "\n"); got != want {
			t.Errorf("%s has %d lines, and had %d", file, got, want)
		}
	}
}
