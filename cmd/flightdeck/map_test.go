package main

import (
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
)

func TestTheMapCommand(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	dir := rig.Demo(t)
	for _, c := range []struct {
		arguments, want string
		status          int
	}{
		{"src/Shop.Core/Pricing.cs:20 --json --profile Debug", `"label": "Trace.WriteLine"`, 0},
		{"--level type --svg", ">OrderLine</text>", 0},
		{"src/Shop.Core/Gone.cs:1 --json", `"code": "not_found"`, 1},
		{"--json --profile Gone", `"code": "profile_not_found"`, 1},
		{"src/Shop.Core/Pricing.cs --svg", "", 2},
		{"--dot --svg", "", 2},
		{"--level method", "", 2},
	} {
		status, output, messages := flightdeck(t, dir, append([]string{"map"}, strings.Fields(c.arguments)...)...)
		if status != c.status || !strings.Contains(output, c.want) {
			t.Errorf("map %s: status %d (%s), want %d and %s in\n%s", c.arguments, status, messages, c.status, c.want, output)
		}
	}
}
