package cockpit_test

import (
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// open opens a trusted headless cockpit for the length of the test.
func open(t *testing.T, dir string) *cockpit.Cockpit {
	t.Helper()
	return openWith(t, cockpit.Options{Path: dir, Trusted: true})
}

func openWith(t *testing.T, options cockpit.Options) *cockpit.Cockpit {
	t.Helper()
	c, err := cockpit.Open(options)
	rig.Must(t, err)
	t.Cleanup(c.Close)
	return c
}
