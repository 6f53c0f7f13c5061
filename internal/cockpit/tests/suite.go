package tests

import (
	"cmp"
	"slices"

	"flightdeck/internal/dotnet/testrun"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/manager/roslyn"
)

// suite holds the tests of one project for one framework. Tests.mu guards all but its first three fields.
type suite struct {
	project   workspace.Project
	framework string
	// title names the suite to people, and starts the ID of each of its tests.
	title string

	// version and classes are Roslyn's listing, and methods finds a method of it by its testrun.MethodName.
	version string
	classes []roslyn.TestClass
	methods map[string]method
	// byName finds methods by their bare names and display names.
	byName map[string][]method

	assembly string
	cases    []*runnerCase
	byRunner map[string]*runnerCase
	byID     map[string]*runnerCase
	// sighting counts the discoveries and runs, and complete is the assembly whose cases are all known.
	sighting int
	complete fileStamp
	// runSettings is the text of the settings with which the cases were told.
	runSettings string

	results map[string]*outcome
	// waiting holds the runs that have chosen some of the tests.
	waiting []*part
	// view is nil after a change.
	view []*Test
}

// method is a test method of Roslyn's listing.
type method struct {
	*roslyn.TestMethod
	class *roslyn.TestClass
}

func (m method) name() string { return qualified(m.class.Type, m.Name) }
func (m method) key() string  { return testrun.MethodName(m.class.Type, m.Name) }

// outcome is a result as the suite keeps it.
type outcome struct {
	Result
	basis *basis
	// inMethod says that FailureLine counts from the method's line, so that it moves with the method.
	inMethod bool
}

func newSuite(project workspace.Project, framework, title string) *suite {
	return &suite{
		project: project, framework: framework, title: title,
		byRunner: map[string]*runnerCase{}, byID: map[string]*runnerCase{}, results: map[string]*outcome{},
	}
}

func (s *suite) id(name string) string { return s.title + "/" + name }

func (s *suite) setListing(version string, classes []roslyn.TestClass) {
	if version == s.version {
		return
	}
	s.version, s.classes, s.view = version, classes, nil
	s.methods, s.byName = map[string]method{}, map[string][]method{}
	for m := range s.eachMethod {
		s.methods[m.key()], s.byName[m.Name] = m, append(s.byName[m.Name], m)
		if m.DisplayName != "" && m.DisplayName != m.Name {
			s.byName[m.DisplayName] = append(s.byName[m.DisplayName], m)
		}
	}
	for _, known := range s.cases {
		if known.method == "" {
			s.place(known)
		}
	}
}

func (s *suite) eachMethod(yield func(method) bool) {
	for i := range s.classes {
		class := &s.classes[i]
		for j := range class.Methods {
			if !yield(method{&class.Methods[j], class}) {
				return
			}
		}
	}
}

// tests gives each listed method or its rows, and then the cases that belong to no listed method. A case whose method
// has left the code is not shown.
func (s *suite) tests() []*Test {
	if s.view != nil {
		return s.view
	}
	rows := map[string][]*runnerCase{}
	for _, known := range s.cases {
		rows[known.method] = append(rows[known.method], known)
	}
	s.view = make([]*Test, 0, max(len(s.methods), len(s.cases)))
	for m := range s.eachMethod {
		own := rows[m.key()]
		if len(own) == 0 {
			s.view = append(s.view, s.withResult(s.describeMethod(m)))
		}
		for _, row := range own {
			s.view = append(s.view, s.withResult(s.describeCase(row)))
		}
	}
	for _, loose := range rows[""] {
		s.view = append(s.view, s.withResult(s.describeCase(loose)))
	}
	return s.view
}

func (s *suite) describe(class, method string) *Test {
	name := qualified(class, method)
	id := s.id(name)
	return &Test{
		ID: id, MethodID: id, Name: name, Type: class, DeclaringType: class, Method: method,
		Project: s.project.File, ProjectName: s.project.Name, Framework: s.framework, Assembly: s.assembly,
	}
}

func (s *suite) describeMethod(m method) *Test {
	test := s.describe(m.class.Type, m.Name)
	test.DeclaringType = cmp.Or(m.DeclaringType, test.Type)
	test.DisplayName, test.Traits, test.Explicit, test.ClassPlaces = m.DisplayName, m.Traits, m.Explicit, m.class.Places
	test.File, test.Line, test.FirstLine, test.EndLine = m.Place.File, m.Place.Line, m.Place.FirstLine, m.Place.EndLine
	return test
}

func (s *suite) describeCase(known *runnerCase) *Test {
	var test *Test
	if m, listed := s.methods[known.method]; listed {
		test = s.describeMethod(m)
	} else {
		test = s.describe(known.Type, cmp.Or(known.Method, known.DisplayName))
		test.File, test.Line, test.FirstLine, test.EndLine = known.File, known.Line, known.Line, known.Line
	}
	test.ID, test.Name, test.DisplayName = known.id, known.name, cmp.Or(test.DisplayName, known.ownName)
	test.Active = known.active
	for _, trait := range known.Traits {
		if !slices.Contains(test.Traits, trait) {
			test.Traits = append(slices.Clip(test.Traits), trait)
		}
	}
	return test
}

// outcomeOf gives a test's latest result, or nil. A method has a result of its own if its host crashed before it had
// told the rows.
func (s *suite) outcomeOf(test *Test) *outcome {
	own := s.results[test.ID]
	if test.ID == test.MethodID || s.byID[test.MethodID] != nil {
		return own
	}
	if shared := s.results[test.MethodID]; shared != nil && shared.State == Failed && (own == nil || shared.Run > own.Run) {
		return shared
	}
	return own
}

func (s *suite) withResult(test *Test) *Test {
	test.State = NotRun
	if last := s.outcomeOf(test); last != nil {
		test.Result = last.Result
		if last.inMethod {
			test.FailureFile, test.FailureLine = test.File, min(test.Line+last.FailureLine, test.EndLine)
		}
	}
	for _, p := range s.waiting {
		if test.Run < p.number && p.chooses(test) {
			test.State = Running
		}
	}
	return test
}
