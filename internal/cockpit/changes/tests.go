package changes

import (
	"maps"
	"slices"

	"flightdeck/internal/coverage"
	"flightdeck/manager/roslyn"
)

// withTests gives a copy of a review in which each member has its tests and its untested lines, from the runs so far.
func (c *Changes) withTests(old *Review) *Review {
	r := *old
	r.Members, r.HasCoverage = slices.Clone(r.Members), c.coverage.HasRuns()
	texts := c.textsOf(&r)
	var ranBefore, ranAfter map[string]*coverage.File
	if r.HasCoverage {
		// An edit takes the coverage from its lines until the tests run again. The base's text still has it.
		ranBefore, ranAfter = c.coverage.OfTexts(texts.before), c.coverage.OfTexts(texts.after)
	}
	for i := range r.Members {
		m, tests := &r.Members[i], map[string]bool{}
		c.addTests(tests, ranBefore, m.before)
		c.addTests(tests, ranAfter, m.after)
		m.Tests, m.UntestedLines = append([]string{}, slices.Sorted(maps.Keys(tests))...), []int{}
		if len(m.statements) == 0 {
			continue
		}
		ran := ranAfter[c.host.Abs(m.File)]
		for _, line := range changedLines(texts.linesOf(*m)) {
			if slices.Contains(m.statements, line) && (ran == nil || ran.At(line).Covered() == 0) {
				m.UntestedLines = append(m.UntestedLines, line)
			}
		}
	}
	return &r
}

func (c *Changes) addTests(names map[string]bool, ran map[string]*coverage.File, declared *roslyn.Declared) {
	if declared == nil || ran[c.host.Abs(declared.File)] == nil {
		return
	}
	within := slices.DeleteFunc(slices.Clone(ran[c.host.Abs(declared.File)].Statements), func(s coverage.Statement) bool {
		return s.From.Line < declared.FirstLine || s.From.Line > declared.LastLine
	})
	for test := range (coverage.Line{Statements: within}).Tests {
		names[test.Name] = true
	}
}
