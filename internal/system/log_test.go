package system_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"flightdeck/internal/system"
)

func TestOutputGivesTheSameLinesHoweverItIsCut(t *testing.T) {
	const output = "\x1b[1;32mlisten\x1b[0ming on é\r\n\n\x1b]0;title\aplain\nopen\x1b[3"
	rapid.Check(t, func(t *rapid.T) {
		var splitter system.Splitter
		var lines []string
		for rest := output; rest != ""; {
			cut := rapid.IntRange(1, len(rest)).Draw(t, "cut")
			lines, rest = append(lines, splitter.Add(rest[:cut]).Lines()...), rest[cut:]
		}
		if !slices.Equal(lines, []string{"listening on é", "", "plain"}) || splitter.Open() != "open" {
			t.Fatalf("%q, then %q", lines, splitter.Open())
		}
	})
}

func TestAFloodIsBoundedAndCostsOtherLogsNothing(t *testing.T) {
	var logs system.Logs
	logs.Add("quiet", "stdout", "Needle\n")
	for i := range 25_000 {
		logs.Add("flood", "stdout", system.Printed(fmt.Sprintln("needle", i)))
	}
	if lines, dropped := logs.Find(system.Query{Service: "flood", Limit: 1e6}); len(lines) != 10_000 ||
		dropped != 15_000 || lines[0].Text != "needle 15000" {
		t.Fatalf("%d lines from %v, %d dropped", len(lines), lines[0], dropped)
	}
	merged, _ := logs.Find(system.Query{Text: "NEEDLE", Limit: 2})
	if len(merged) != 3 || merged[0].Service != "quiet" || merged[2].Text != "needle 24999" {
		t.Fatalf("%v", merged)
	}
	var endless system.Splitter
	for range 400 {
		logs.Add("flood", "stdout", endless.Add(strings.Repeat("x", 30_000)))
	}
	lines, _ := logs.Find(system.Query{Service: "flood", Limit: 1e6})
	if size := len(fmt.Sprint(lines)); size > 2<<20+1000 || size < 1<<20 {
		t.Fatalf("it keeps %d bytes", size)
	}
}
