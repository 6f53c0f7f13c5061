package coverage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/coverage"
)

// CodeNoCoverage is the code of an export that would be empty.
const CodeNoCoverage = "no_coverage"

// ExportArguments name the file to write.
type ExportArguments struct{ File string }

type getArguments struct {
	File string `json:"file"`
}

func (c *Coverage) declareCommands() {
	host.Declare(c.host.Commands, host.Command[getArguments]{
		Tool: "get_coverage", Family: host.FamilyTests, Access: host.Reads, Run: c.getCoverage,
		Description: "For each line of a file that has a statement, the tests that ran it, from the runs so far. " +
			"Lines edited since their last run are left out.",
	})
	host.Declare(c.host.Commands, host.Command[ExportArguments]{
		ID: "coverage.export", Title: "Test: Export Coverage as Cobertura", Access: host.Changes,
		Run: func(_ context.Context, _ host.Call, in ExportArguments) (host.Result, error) {
			_, err := c.Export(in.File, nil)
			return host.Result{}, err
		},
	})
	c.declareSwitch("coverage.toggle", "Test: Toggle Coverage", func(s *Switches) *bool { return &s.Hidden },
		"Coverage is hidden.", "Coverage shows in the gutter and on the flow map.", "Ctrl+; Ctrl+Shift+I")
	c.declareSwitch("coverage.shade", "Test: Toggle Coverage on the EFB", func(s *Switches) *bool { return &s.Shaded },
		"The EFB is shaded by coverage.", "The EFB is not shaded.")
	c.declareSwitch("test.runAfterSave", "Test: Toggle Running Affected Tests after Each Save",
		func(s *Switches) *bool { return &s.RunAfterSave },
		"The affected tests run after each save.", "Tests no longer run after a save.", "Ctrl+; W")
	host.DeclareImmediate(c.host.Commands, "coverage.clearPath", "Test: Clear the Lit Path", func() { c.tests.Select("") })
}

func (c *Coverage) declareSwitch(id, title string, which func(*Switches) *bool, on, off string, keys ...string) {
	host.DeclareAction(c.host.Commands, id, title, func(context.Context) error {
		now, err := c.flip(which)
		if *which(&now) {
			c.host.Alerts.Inform(on)
		} else {
			c.host.Alerts.Inform(off)
		}
		return err
	}, keys...)
}

// Gaps says which test assemblies have run without coverage, and why.
func (c *Coverage) Gaps() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(maps.Values(c.missing))
}

// Export writes the coverage of the code under test as Cobertura, and tallies it. It counts only some tests, or with nil all.
func (c *Coverage) Export(file string, only []*tests.Test) (total Tally, err error) {
	query := coverage.Query{Text: c.presentText}
	if only != nil {
		query.Tests = idsOf(only)
	}
	files := coverage.Tested(c.ledger.Report(query))
	if len(files) == 0 {
		return total, host.Fail(CodeNoCoverage, "there is no coverage to export: %s",
			cmp.Or(strings.Join(c.Gaps(), ". "), "no test has run yet"))
	}
	content, err := coverage.Cobertura(c.host.Root, files, time.Now())
	if err != nil {
		return total, err
	}
	return tally(files), c.documents.Export(file, content)
}

func (c *Coverage) getCoverage(ctx context.Context, call host.Call, in getArguments) (host.Result, error) {
	type entry struct {
		Line  int      `json:"line"`
		Tests []string `json:"tests"`
		// Shared marks a line that has run for no test in particular.
		Shared   bool `json:"shared,omitempty"`
		Partly   bool `json:"partly,omitempty"`
		Outdated bool `json:"outdated,omitempty"`
	}
	path, err := call.Path(in.File)
	if err != nil {
		return host.Result{}, err
	}
	document, err := c.documents.Read(path)
	if err := cmp.Or(err, c.findOutdated(ctx)); err != nil {
		return host.Result{}, err
	}
	r, entries, total := c.read([]string{document.File}), []entry{}, Tally{}
	answer := host.Result{Message: c.whyNone() + ".", Next: []string{"run_tests"}}
	if file := r.files[document.File]; file != nil {
		for _, line := range file.Lines() {
			names := []string{}
			for test := range line.Tests {
				names = append(names, test.Name)
			}
			slices.Sort(names)
			total.Add(line)
			described := r.describe(line)
			entries = append(entries, entry{
				line.Number, slices.Compact(names), line.Covered() > 0 && len(names) == 0, described.Partly, described.Standing == Outdated,
			})
		}
		answer.Message = fmt.Sprintf("%d of %d lines have run.", total.Covered, total.Lines)
	}
	answer.Data = host.Object{"file": c.host.Rel(document.File), "lines": entries}
	return answer, nil
}
