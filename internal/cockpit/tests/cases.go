package tests

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"flightdeck/internal/dotnet/testrun"
)

// runnerCase is a case that a runner has told, with its place among the suite's tests.
type runnerCase struct {
	testrun.Case
	id, name string
	// method is the key of the listed method that the case is a row of, or "".
	method string
	// ownName is a display name that says more than the name does.
	ownName string
	// shared marks a case that has had results under several names, so it goes by the name of its method.
	shared bool
	// active says that a host is running the case.
	active bool
	// sighting is the latest in which the runner has told the case.
	sighting int
}

// fileStamp tells one build of an assembly from the next.
type fileStamp struct{ size, modified int64 }

func stampOf(file string) fileStamp {
	info, err := os.Stat(file)
	if err != nil {
		return fileStamp{}
	}
	return fileStamp{info.Size(), info.ModTime().UnixNano()}
}

// beginSighting numbers a discovery or a run.
func (s *suite) beginSighting() int {
	s.sighting++
	return s.sighting
}

// sight takes in a case that a runner has told. In a run, a runner may give each result of one case another name.
func (s *suite) sight(told testrun.Case, sighting int, discovered bool) *runnerCase {
	known := s.byRunner[told.ID]
	if known == nil {
		known = &runnerCase{}
		s.cases, s.byRunner[told.ID] = append(s.cases, known), known
	}
	renamed := known.DisplayName != told.DisplayName
	if known.sighting >= sighting && !renamed {
		return known
	}
	if discovered {
		known.shared = false
	} else if known.id != "" && renamed {
		known.shared = known.shared || known.sighting >= sighting || known.name == s.methodName(known)
	}
	known.Case, known.sighting = told, max(known.sighting, sighting)
	s.place(known)
	return known
}

func (s *suite) methodName(known *runnerCase) string {
	if m, listed := s.methods[known.method]; listed {
		return m.name()
	}
	return qualified(known.Type, cmp.Or(known.Method, known.DisplayName))
}

// place joins a case to its method, and gives it its name and its ID.
func (s *suite) place(known *runnerCase) {
	m, listed := s.methodOf(known.Case)
	if listed {
		known.method = m.key()
	}
	name, row := s.methodName(known), ""
	if !known.shared {
		row, known.ownName = rowOf(known.Case, m)
	}
	name += known.Fixture + row
	s.view = nil
	if name == known.name {
		return
	}
	old := known.id
	delete(s.byID, old)
	known.name, known.id = name, s.id(name)
	for n := 2; ; n++ {
		holder := s.byID[known.id]
		if holder == nil {
			break
		}
		if holder.sighting < known.sighting && s.complete != stampOf(s.assembly) { // its runner has given it a new id
			s.forget(func(other *runnerCase) bool { return other == holder })
			break
		}
		known.id = fmt.Sprintf("%s #%d", s.id(name), n)
	}
	s.byID[known.id] = known
	if moved := s.results[old]; moved != nil {
		s.results[known.id] = moved
		delete(s.results, old)
	}
}

// methodOf finds the listed method of a case. Runners may garble the class, name the case in place of the method, or
// give only a display name. A case that fits several methods is joined to none.
func (s *suite) methodOf(told testrun.Case) (method, bool) {
	if m, listed := s.methods[testrun.MethodName(told.Type, told.Method)]; listed {
		return m, true
	}
	candidates := s.candidatesFor(told)
	if len(candidates) == 0 && told.File != "" && told.Line > 0 {
		for m := range s.eachMethod {
			if m.Place.Holds(told.File, told.Line) && fitsClass(told, m) {
				candidates = append(candidates, m)
			}
		}
	}
	if len(candidates) != 1 {
		return method{}, false
	}
	return candidates[0], true
}

func (s *suite) candidatesFor(told testrun.Case) []method {
	bare, _, _ := strings.Cut(told.DisplayName, "(")
	for _, name := range []string{told.Method, told.DisplayName, strings.TrimSpace(bare)} {
		fitting := slices.DeleteFunc(slices.Clone(s.byName[name]), func(m method) bool { return !fitsClass(told, m) })
		if len(fitting) > 0 {
			return fitting
		}
	}
	return nil
}

// fitsClass allows for NUnit, which takes the part of a test's own name before a dot for a part of the class.
func fitsClass(told testrun.Case, m method) bool {
	if told.Type == "" {
		return true
	}
	rest, fits := strings.CutPrefix(testrun.MethodName(told.Type, ""), testrun.MethodName(m.class.Type, ""))
	return fits && (rest == "" || strings.HasPrefix(told.DisplayName, rest))
}

// rowOf reads a row's arguments from its display name. ownName is the display name if that says something else.
func rowOf(told testrun.Case, m method) (row, ownName string) {
	names, hasParameters := []string{qualified(told.Type, told.Method), told.Method}, false
	if m.TestMethod != nil {
		names, hasParameters = append(names, m.name(), m.Name, m.DisplayName), m.HasParameters
	}
	for _, name := range names {
		rest, found := strings.CutPrefix(told.DisplayName, name)
		rest = strings.TrimSpace(rest)
		if found && name != "" && (rest == "" || rest[0] == '(' || rest[0] == '<') {
			return strings.TrimSuffix(rest, "()"), ""
		}
	}
	if hasParameters {
		return "(" + told.DisplayName + ")", ""
	}
	return "", told.DisplayName
}

// endSighting forgets the cases that a discovery, or a run of the whole assembly, has not told.
func (s *suite) endSighting(sighting int, assembly fileStamp) {
	s.forget(func(known *runnerCase) bool { return known.sighting < sighting })
	s.complete = assembly
}

func (s *suite) forget(gone func(*runnerCase) bool) {
	s.cases = slices.DeleteFunc(s.cases, func(known *runnerCase) bool {
		if !gone(known) {
			return false
		}
		delete(s.byRunner, known.ID)
		delete(s.byID, known.id)
		delete(s.results, known.id)
		s.view = nil
		return true
	})
}

// casesFor gives the cases that a choice of tests stands for. current is false if the runner must be asked for them first.
func (s *suite) casesFor(chooses func(*Test) bool) (cases []testrun.Case, current bool) {
	current = s.complete == stampOf(s.assembly)
	for _, test := range s.tests() {
		known := s.byID[test.ID]
		if !chooses(test) && !s.mayBeChosen(known, chooses) {
			continue
		}
		if known == nil {
			current = false
			continue
		}
		m, listed := s.methods[known.method]
		current = current && listed && !m.ComputesRows
		cases = append(cases, known.Case)
	}
	return cases, current
}

// mayBeChosen reports whether a case that fits several methods fits a chosen one.
func (s *suite) mayBeChosen(known *runnerCase, chooses func(*Test) bool) bool {
	return known != nil && known.method == "" && known.Type == "" &&
		slices.ContainsFunc(s.candidatesFor(known.Case), func(m method) bool { return chooses(s.describeMethod(m)) })
}
