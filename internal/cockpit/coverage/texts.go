package coverage

import "flightdeck/internal/coverage"

// OfTexts gives the coverage of some files as if they had the given texts, such as those of a commit. Statements on
// lines that differ from what the tests ran are left out. Both maps go by absolute path.
func (c *Coverage) OfTexts(texts map[string]string) map[string]*coverage.File {
	return c.ledger.Report(coverage.Query{
		Wanted: func(path string) bool { _, wanted := texts[path]; return wanted },
		Text:   func(path string) (string, error) { return texts[path], nil },
	})
}

// HasRuns reports whether the coverage of any test run is known.
func (c *Coverage) HasRuns() bool { return len(c.ledger.Assemblies()) > 0 }
