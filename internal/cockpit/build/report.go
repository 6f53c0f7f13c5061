package build

import (
	"fmt"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet"
)

func (b *Builder) report(found []dotnet.Diagnostic) {
	var diagnostics []host.Diagnostic
	for _, d := range found {
		diagnostics = append(diagnostics, host.Diagnostic{
			ID: d.ID, Severity: d.Severity, Message: d.Message, File: d.File,
			Line: d.Line, Column: d.Column, EndLine: d.EndLine, EndColumn: d.EndColumn,
		})
	}
	b.host.Problems.Replace(ProblemSource, diagnostics)
}

// Print adds text to the build's output.
func (b *Builder) Print(text string) {
	b.host.Output.Append(host.CategoryBuild, text)
	b.printed.Emit(text)
}

// buildProgress passes MSBuild's output on, and shows which project it finished last.
type buildProgress struct {
	*Builder
	title string
}

func (p *buildProgress) Write(data []byte) (int, error) {
	p.Print(string(data))
	for line := range strings.Lines(string(data)) {
		if project, _, built := strings.Cut(line, " -> "); built {
			p.host.Activity.Progress(ProblemSource, fmt.Sprintf("%s: %s is built", p.title, strings.TrimSpace(project)))
		}
	}
	return len(data), nil
}
