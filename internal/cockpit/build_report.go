package cockpit

import (
	"fmt"
	"strings"

	"flightdeck/internal/dotnet"
)

func (b *Build) report(found []dotnet.Diagnostic) {
	var diagnostics []Diagnostic
	for _, d := range found {
		diagnostics = append(diagnostics, Diagnostic{
			ID: d.ID, Severity: d.Severity, Message: d.Message, File: d.File,
			Line: d.Line, Column: d.Column, EndLine: d.EndLine, EndColumn: d.EndColumn,
		})
	}
	b.c.Problems.Replace(SourceBuild, diagnostics)
}

func (b *Build) print(text string) {
	b.c.Output.Append(CategoryBuild, text)
	b.Printed.Emit(text)
}

// buildProgress passes MSBuild's output on, and shows which project it finished last.
type buildProgress struct {
	*Build
	title string
}

func (p *buildProgress) Write(data []byte) (int, error) {
	p.print(string(data))
	for line := range strings.Lines(string(data)) {
		if project, _, built := strings.Cut(line, " -> "); built {
			p.c.Activity.Progress(SourceBuild, fmt.Sprintf("%s: %s is built", p.title, strings.TrimSpace(project)))
		}
	}
	return len(data), nil
}
