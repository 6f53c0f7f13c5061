//go:build linux

package coreclr_test

import (
	"testing"
	"time"

	"flightdeck/internal/testkit/figure"
	"flightdeck/internal/testkit/rig"
)

func BenchmarkPagingAndMemory(b *testing.B) {
	s := launch(b, rig.SDK(b), "lists")
	s.runTo("lists")
	// Each sample includes listing the locals, so that nothing about the list is known beforehand.
	firstPage := func(name string) (milliseconds float64) {
		start := time.Now()
		same(b, "items", len(s.children(s.variable(name), object{"filter": "indexed", "start": 0, "count": 100})), 100)
		return time.Since(start).Seconds() * 1000
	}
	var small, large []float64
	for range 41 {
		small, large = append(small, firstPage("small")), append(large, firstPage("large"))
	}
	figure.Print("first page of 1,000,000 items", "ms", figure.Median(large), "100 items", figure.Median(small), figure.AtMost(2))

	s = launch(b, rig.SDK(b), "values")
	for _, check := range []func(*session){scalars, objects} {
		check(s)
	}
	figure.Limit("peak memory before the compiler loads", "MB", figure.Peak(s.adapter.Pid()), 100)
}
