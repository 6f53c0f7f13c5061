package host

import (
	"cmp"
	"slices"
	"sync"

	"flightdeck/internal/store"
)

// The severities of a Diagnostic.
const (
	SeverityError   = "error"
	SeverityWarning = "warning"
	SeverityInfo    = "info"
)

// Diagnostic is an entry of the Problems panel. File is absolute, or empty.
// Lines and columns count from 1, and are 0 where unknown.
type Diagnostic struct {
	ID        string `json:"id"`
	Severity  string `json:"severity"`
	Message   string `json:"message"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
}

// Problems merges the diagnostics of Roslyn, builds and other sources: errors
// first, then by place. What two sources both report appears once.
type Problems struct {
	*Topic[[]Diagnostic]
	// Revealed asks the windows to show the panel.
	Revealed *Event[struct{}]

	merged   Publisher[[]Diagnostic]
	revealed Emitter[struct{}]

	mu      sync.Mutex
	sources map[string][]Diagnostic
}

func newProblems() *Problems {
	p := &Problems{sources: map[string][]Diagnostic{}}
	p.Topic, p.Revealed = &p.merged.Topic, &p.revealed.Event
	return p
}

// Reveal asks the windows to show the problems, as after a failed build.
func (p *Problems) Reveal() { p.revealed.Emit(struct{}{}) }

// Replace sets all that one source reports.
func (p *Problems) Replace(source string, diagnostics []Diagnostic) {
	p.replace(source, func(Diagnostic) bool { return true }, diagnostics)
}

// ReplaceFile sets what one source reports for one file.
func (p *Problems) ReplaceFile(source, file string, diagnostics []Diagnostic) {
	p.replace(source, func(d Diagnostic) bool { return d.File == file }, diagnostics)
}

// From returns what one source reports.
func (p *Problems) From(source string) []Diagnostic {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sources[source]
}

func (p *Problems) replace(source string, outdated func(Diagnostic) bool, diagnostics []Diagnostic) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sources[source] = append(Without(p.sources[source], outdated), diagnostics...)
	var all []Diagnostic
	for _, reported := range p.sources {
		all = append(all, reported...)
	}
	// Of two reports of one fault, the one that knows where it ends comes first and is kept.
	slices.SortFunc(all, func(a, b Diagnostic) int {
		return cmp.Or(compareDiagnostics(a, b), cmp.Compare(b.EndLine, a.EndLine))
	})
	all = slices.CompactFunc(all, func(a, b Diagnostic) bool { return compareDiagnostics(a, b) == 0 })
	if !slices.Equal(all, p.Get()) {
		p.merged.Set(all)
	}
}

func compareDiagnostics(a, b Diagnostic) int {
	severities := []string{SeverityError, SeverityWarning, SeverityInfo}
	return cmp.Or(
		cmp.Compare(slices.Index(severities, a.Severity), slices.Index(severities, b.Severity)),
		cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
		cmp.Compare(a.ID, b.ID), cmp.Compare(a.Message, b.Message))
}

// DiagnosticsOf lists faults in configuration files as entries of the Problems panel.
func DiagnosticsOf(problems []store.Problem) []Diagnostic {
	var diagnostics []Diagnostic
	for _, problem := range problems {
		diagnostics = append(diagnostics,
			Diagnostic{Severity: SeverityWarning, Message: problem.Message, File: problem.File, Line: problem.Line})
	}
	return diagnostics
}
