package coverage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"flightdeck/internal/text"
)

// File is the coverage of one source file, from the latest run of each test.
type File struct {
	Path string
	// Module is the name of the assembly that the file is compiled into. OfTests marks an assembly that holds tests.
	Module  string
	OfTests bool
	// Statements are in the order of the text.
	Statements []Statement
}

// Statement is a statement, at its place in the present text.
type Statement struct {
	From, To text.Position
	// Member is the full name of the member that holds the statement, and Type that of the member's outermost type.
	Member, Type string
	// Covered means that the statement has run. It may have done so for no test in particular, as in a fixture.
	Covered bool

	tests [][]*Test
}

// RanBy reports whether a test that is wanted has run the statement.
func (s Statement) RanBy(wanted func(*Test) bool) bool {
	return slices.ContainsFunc(s.tests, func(group []*Test) bool { return slices.ContainsFunc(group, wanted) })
}

// Line is the statements that start on one line.
type Line struct {
	Number     int
	Statements []Statement
}

// Covered counts the line's statements that have run.
func (l Line) Covered() (count int) {
	for _, s := range l.Statements {
		if s.Covered {
			count++
		}
	}
	return count
}

// Tests yields each test that has run one of the line's statements, once.
func (l Line) Tests(yield func(*Test) bool) {
	seen := map[*Test]bool{}
	for _, s := range l.Statements {
		for _, group := range s.tests {
			for _, test := range group {
				if !seen[test] && !yield(test) {
					return
				}
				seen[test] = true
			}
		}
	}
}

// At gives the statements that start on a line, or else the innermost one that continues there.
func (f *File) At(number int) Line {
	line := Line{Number: number}
	for i, s := range f.Statements {
		switch {
		case s.From.Line == number && len(line.Statements) > 0 && line.Statements[0].From.Line == number:
			line.Statements = f.Statements[i-len(line.Statements) : i+1]
		case s.From.Line <= number && number <= s.To.Line:
			line.Statements = f.Statements[i : i+1]
		}
	}
	return line
}

// Lines lists the lines on which a statement starts.
func (f *File) Lines() (lines []Line) {
	for start, end := 0, 0; start < len(f.Statements); start = end {
		for end < len(f.Statements) && f.Statements[end].From.Line == f.Statements[start].From.Line {
			end++
		}
		lines = append(lines, Line{f.Statements[start].From.Line, f.Statements[start:end]})
	}
	return lines
}

// Query says which files to report.
type Query struct {
	// Wanted picks the files. If it is nil, all are wanted.
	Wanted func(path string) bool
	// Tests has the ids of the tests that count. If it is nil, all do.
	Tests map[string]bool
	// Text gives a file's present text. Statements move with their lines, and those on edited lines are left out.
	Text func(path string) (string, error)
}

// Report gives the coverage of the files that test assemblies are built from, by their paths.
func (l *Ledger) Report(query Query) map[string]*File {
	r := reporter{Query: query, files: map[string]*File{}, places: map[*module]map[uint64][]*Statement{}, statements: map[place]*Statement{}}
	programs := l.all()
	for _, assembly := range slices.Sorted(maps.Keys(programs)) {
		p := *programs[assembly]
		if query.Tests != nil {
			p.keep(func(test Test) bool { return query.Tests[test.ID] })
		}
		if len(p.Runs) > 0 {
			r.addProgram(&p)
		}
	}
	for at, s := range r.statements {
		r.files[at.path].Statements = append(r.files[at.path].Statements, *s)
	}
	for _, file := range r.files {
		slices.SortFunc(file.Statements, func(a, b Statement) int {
			return cmp.Or(a.From.Line-b.From.Line, a.From.Column-b.From.Column, a.To.Line-b.To.Line, a.To.Column-b.To.Column)
		})
	}
	return r.files
}

type place struct {
	path     string
	from, to text.Position
}

type reporter struct {
	Query
	files map[string]*File
	// statements joins the builds of one file, as for several frameworks, and the constructors that share an initialiser.
	statements map[place]*Statement
	// places has a module's statements by their method and number. One that is not shown is nil.
	places map[*module]map[uint64][]*Statement
}

func (r reporter) addProgram(p *program) {
	shown := map[uint64][]*Statement{}
	for i, m := range p.Build.modules {
		if r.places[m] == nil {
			r.places[m] = r.placeStatements(m, i == 0)
		}
		maps.Copy(shown, r.places[m])
	}
	if len(shown) == 0 {
		return
	}
	for _, run := range p.Runs {
		tests, ran := run.testsOfHits(func(h hit) bool { return shown[h.Method] != nil })
		for i, h := range run.Hits {
			for number, s := range shown[h.Method] {
				if s != nil && ran[i] && h.Flags[number] != 0 {
					s.Covered, s.tests = true, append(s.tests, tests[i])
				}
			}
		}
	}
}

// testsOfHits gives the tests of each wanted hit. A hit still counts as run if it is shared, or has a test.
func (r *run) testsOfHits(wanted func(hit) bool) (tests [][]*Test, ran []bool) {
	tests, ran = make([][]*Test, len(r.Hits)), make([]bool, len(r.Hits))
	isWanted := make([]bool, len(r.Hits))
	for i, h := range r.Hits {
		isWanted[i] = wanted(h)
	}
	for _, number := range r.Scopes[sharedScope].Hits {
		ran[number] = true
	}
	byName := func(a, b *record) int { return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID)) }
	for _, test := range slices.SortedFunc(maps.Values(r.Tests), byName) {
		if test.Outcome == Skipped {
			continue
		}
		for _, own := range append(slices.Clip(test.Own), test.Class) {
			for _, hits := range [][]int32{r.Scopes[own].Hits, r.Scopes[own].Triggered} {
				for _, number := range hits {
					if isWanted[number] {
						tests[number], ran[number] = append(tests[number], &test.Test), true
					}
				}
			}
		}
	}
	return tests, ran
}

func (r reporter) placeStatements(m *module, ofTests bool) map[uint64][]*Statement {
	sources := make([]*source, len(m.Documents))
	for i, d := range m.Documents {
		if d.Digest == 0 || r.Wanted != nil && !r.Wanted(d.Path) {
			continue
		}
		if now, err := r.Text(d.Path); err == nil {
			sources[i] = newSource(d.Text, now)
			r.files[d.Path] = cmp.Or(r.files[d.Path], &File{Path: d.Path, Module: m.Name, OfTests: ofTests})
		}
	}
	places := map[uint64][]*Statement{}
	if !slices.ContainsFunc(sources, func(s *source) bool { return s != nil }) {
		return places
	}
	for i := range m.Methods {
		method := &m.Methods[i]
		for number := range method.statements() {
			s := method.span(number)
			if method.Excluded || sources[s.document] == nil || !sources[s.document].move(&s) {
				continue
			}
			at := place{m.Documents[s.document].Path, s.from, s.to}
			if r.statements[at] == nil {
				outermost, _, _ := strings.Cut(method.Type, "+")
				r.statements[at] = &Statement{From: s.from, To: s.to, Member: method.Name, Type: outermost}
			}
			if places[method.ID] == nil {
				places[method.ID] = make([]*Statement, method.statements())
			}
			places[method.ID][number] = r.statements[at]
		}
	}
	return places
}

// A source is a document as it was built, with the changes that lead to its present text.
type source struct {
	built text.Snapshot
	hunks []text.Hunk
}

func newSource(built, now string) *source {
	s := &source{built: text.New(built)}
	if now != built {
		s.hunks = text.DiffLines(text.SplitLines(built), text.SplitLines(now))
	}
	return s
}

// move takes a statement to the present text. It reports false for a brace, and if the statement's first line is edited.
func (s *source) move(statement *span) bool {
	from, to := statement.from, statement.to
	if from.Line == to.Line && to.Column == from.Column+1 && strings.ContainsRune("{}", rune(s.built.Byte(s.built.Offset(from)))) {
		return false
	}
	for _, hunk := range s.hunks {
		end, growth := hunk.Old+hunk.OldCount, hunk.NewCount-hunk.OldCount
		if hunk.Old <= from.Line && from.Line < end {
			return false
		}
		if end <= from.Line {
			statement.from.Line += growth
		}
		if end <= to.Line {
			statement.to.Line += growth
		}
	}
	return true
}
