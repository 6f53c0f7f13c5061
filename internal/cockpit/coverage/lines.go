package coverage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"flightdeck/internal/coverage"
)

// namedTests is how many of a line's tests its summary names.
const namedTests = 8

// Standing says how some code is covered. Where tests differ, the higher standing counts.
type Standing int

// The standings.
const (
	// Unknown is the standing of a line that has no statement, or has been edited since it was built.
	Unknown Standing = iota
	Uncovered
	// Outdated code is covered only by tests whose results may not hold any more.
	Outdated
	Passing
	Failing
)

// Line is the coverage of a line that has a statement.
type Line struct {
	Number   int
	Standing Standing
	// Partly means that some of the line's statements have not run.
	Partly bool
	// Summary says so in words, and names the first tests.
	Summary string
}

// Test is a test that has run some line.
type Test struct {
	ID, Name string
	Standing Standing
}

// A reading is the coverage of some files at one moment, at the lines of their present text.
type reading struct {
	files    map[string]*coverage.File
	outdated map[string]bool
}

// read reads some files, or with a nil list all.
func (c *Coverage) read(files []string) reading {
	query := coverage.Query{Text: c.presentText}
	if files != nil {
		query.Wanted = func(path string) bool { return slices.Contains(files, path) }
	}
	report := c.ledger.Report(query)
	c.mu.Lock()
	defer c.mu.Unlock()
	return reading{report, c.outdated}
}

func (c *Coverage) presentText(path string) (string, error) {
	document, err := c.documents.Read(path)
	return document.Text.String(), err
}

func (r reading) standingOf(test *coverage.Test) Standing {
	switch {
	case r.outdated[test.ID]:
		return Outdated
	case test.Outcome == coverage.Failed:
		return Failing
	}
	return Passing
}

func (r reading) standing(statements ...coverage.Statement) (highest Standing) {
	for _, s := range statements {
		own := Uncovered
		if s.Covered {
			own = Passing // unless it has tests, it has run for a fixture
		}
		for _, standing := range []Standing{Failing, Passing, Outdated} {
			if s.RanBy(func(test *coverage.Test) bool { return r.standingOf(test) == standing }) {
				own = standing
				break
			}
		}
		highest = max(highest, own)
	}
	return highest
}

var verdicts = map[Standing]string{Failing: "failed", Passing: "passed", Outdated: "outdated"}

// String is the word for a test's standing.
func (s Standing) String() string { return verdicts[s] }

func (r reading) describe(line coverage.Line) Line {
	described := Line{Number: line.Number, Standing: r.standing(line.Statements...)}
	described.Partly = line.Covered() > 0 && line.Covered() < len(line.Statements)
	var named []string
	for _, wanted := range []func(Standing) bool{
		func(s Standing) bool { return s == Failing }, func(s Standing) bool { return s != Failing },
	} {
		for test := range line.Tests {
			if len(named) > namedTests {
				break
			}
			if standing := r.standingOf(test); wanted(standing) {
				named = append(named, fmt.Sprintf("%s: %s", standing, test.Name))
			}
		}
	}
	head := "Run by"
	switch {
	case described.Standing == Unknown:
		return described
	case described.Standing == Uncovered:
		head = "No test has run this line"
	case len(named) == 0:
		head = "Run only outside the tests, as by a fixture"
	case described.Partly:
		head = fmt.Sprintf("%d of %d statements run by", line.Covered(), len(line.Statements))
	}
	if len(named) > namedTests {
		named[namedTests] = "and more"
	}
	described.Summary = strings.Join(append([]string{head}, named...), "\n")
	return described
}

// OpenLines gives the lines of the open files, by file.
func (c *Coverage) OpenLines(ctx context.Context) (map[string][]Line, error) {
	open := []string{}
	for _, document := range c.documents.Get() {
		open = append(open, document.File)
	}
	r, lines := c.read(open), map[string][]Line{}
	for path, file := range r.files {
		for _, line := range file.Lines() {
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			lines[path] = append(lines[path], r.describe(line))
		}
	}
	return lines, nil
}

// TestsAt lists the tests that have run the statement on a line, with failed ones first. The summary is that of the line.
func (c *Coverage) TestsAt(file string, number int) (tests []Test, summary string) {
	r := c.read([]string{file})
	if r.files[file] == nil {
		return nil, c.whyNone()
	}
	line := r.files[file].At(number)
	for test := range line.Tests {
		tests = append(tests, Test{test.ID, test.Name, r.standingOf(test)})
	}
	slices.SortFunc(tests, func(a, b Test) int { return cmp.Or(int(b.Standing-a.Standing), strings.Compare(a.Name, b.Name)) })
	return tests, cmp.Or(r.describe(line).Summary, "This line has no statement that has been built")
}

// whyNone says why a file may have no coverage.
func (c *Coverage) whyNone() string {
	return cmp.Or(strings.Join(c.Gaps(), ". "), "No test project that has run is built from this file")
}
