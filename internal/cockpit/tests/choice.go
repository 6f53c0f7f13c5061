package tests

import (
	"context"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/host"
)

// plan makes a part for each suite that may hold a chosen test.
func (e *execution) plan() []*part {
	chooses := e.request.chooser()
	var foreign []*suite
	e.change(func() {
		// A filter that fits no method may fit a row's arguments, which only a runner can tell.
		inRows := e.request.Filter != "" && !slices.ContainsFunc(e.suites, func(s *suite) bool { return s.hasMethod(e.request.Filter) })
		for _, s := range e.suites {
			unknown := len(e.request.IDs) == 0 && (len(s.methods) == 0 || inRows && s.hasRows())
			switch {
			case !unknown && !slices.ContainsFunc(s.tests(), chooses):
			case !runsHere(s.framework):
				foreign = append(foreign, s)
			case e.request.Debug && len(e.parts) > 0 && e.parts[len(e.parts)-1].suite.project.File == s.project.File:
				// Debugging the same test once for each framework would only repeat every stop.
			default:
				e.parts = append(e.parts, &part{execution: e, suite: s})
			}
		}
		for _, p := range e.parts {
			p.chooses = func(*Test) bool { return false }
			if !e.request.Affected && !e.request.discover {
				p.choose(chooses, e.request.Filter == "" && len(e.request.IDs) == 0)
			}
			p.suite.waiting = append(p.suite.waiting, p)
		}
	})
	for _, s := range foreign {
		e.note("%s is left out, since it runs only on Windows", s.title)
	}
	return e.parts
}

func (r Request) chooser() func(*Test) bool {
	ids := map[string]bool{}
	for _, id := range r.IDs {
		ids[id] = true
	}
	return func(test *Test) bool {
		return (len(ids) == 0 || ids[test.ID] || ids[test.MethodID]) && (r.Filter == "" || test.Matches(r.Filter))
	}
}

func (s *suite) hasMethod(filter string) bool {
	filter = fold(filter)
	for m := range s.eachMethod {
		if strings.Contains(fold(m.name()), filter) {
			return true
		}
	}
	return false
}

func (s *suite) hasRows() bool {
	for m := range s.eachMethod {
		if m.HasParameters || m.ComputesRows {
			return true
		}
	}
	return false
}

var windowsOnly = regexp.MustCompile(`(?i)^net\d+$|-windows`)

func runsHere(framework string) bool {
	return runtime.GOOS == "windows" || !windowsOnly.MatchString(framework)
}

// choose sets the part's tests. If those are all that the suite has, the runner is not told which, and so need not be
// asked for its cases first. An explicit test is run only if nothing else is chosen, as every framework has it.
func (p *part) choose(chooses func(*Test) bool, all bool) {
	chosen, methodsOnly := 0, true
	onlyExplicit := !all && !p.request.Affected
	tests := p.suite.tests()
	for _, test := range tests {
		if chooses(test) {
			chosen++
			onlyExplicit = onlyExplicit && test.Explicit
			methodsOnly = methodsOnly && chooses(&Test{ID: test.MethodID, MethodID: test.MethodID, Name: qualified(test.Type, test.Method)})
		}
	}
	p.chooses, p.suite.view = chooses, nil
	p.whole = all || len(p.suite.methods) > 0 && chosen == len(tests) && methodsOnly && !onlyExplicit
	if !p.whole && !onlyExplicit {
		p.chooses = func(test *Test) bool { return !test.Explicit && chooses(test) }
	}
}

// narrowToAffected chooses the tests of built parts, and gives the parts that have any.
func (e *execution) narrowToAffected(ctx context.Context, built []*part) []*part {
	if len(built) == 0 || ctx.Err() != nil {
		return nil
	}
	e.checkFreshness(ctx, true)
	var all []*Test
	e.change(func() {
		for _, p := range built {
			all = append(all, p.suite.tests()...)
		}
	})
	affected := host.Without(all, func(test *Test) bool { return (test.State == Passed || test.State == Skipped) && !test.Outdated })
	if advisor := e.currentAdvisor(); advisor != nil {
		picked, err := advisor.Affected(ctx, e.number, all)
		affected = picked
		if err != nil && ctx.Err() == nil {
			e.note("All tests are run, since the affected ones cannot be told: %v", err)
			affected = all
		}
	}
	methods, asked := map[string]bool{}, e.request.chooser()
	for _, test := range affected {
		methods[test.MethodID] = methods[test.MethodID] || !test.Explicit
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	defer e.changed.Signal()
	return host.Without(built, func(p *part) bool {
		known := p.suite.tests()
		if len(known) == 0 {
			p.choose(asked, e.request.Filter == "")
			return false
		}
		chooses := func(test *Test) bool { return methods[test.MethodID] && asked(test) }
		// Roslyn lists no test of such a suite, so only a run of the whole can find new ones.
		p.choose(chooses, len(p.suite.methods) == 0 && e.request.Filter == "" && slices.ContainsFunc(known, chooses))
		return !slices.ContainsFunc(known, chooses)
	})
}
