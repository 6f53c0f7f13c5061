package language

import (
	"context"
	"fmt"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/graph"
	"flightdeck/manager/roslyn"
)

// maxDiagnostics keeps a broken solution from filling a model's context.
const maxDiagnostics = 500

func (a *Analysis) declareCommands() {
	a.declareSymbolCommands()
	host.DeclareAction(a.host.Commands, "code.restartAnalysis", "Code: Restart Analysis", func(context.Context) error {
		a.Restart()
		return nil
	})
	host.Declare(a.host.Commands, host.Command[fileArguments]{
		Tool: "get_diagnostics", Access: host.Reads, Run: a.getDiagnostics,
		Description: "The errors and warnings that a build would report for the current buffers, unsaved edits included, " +
			"without building. Without a file, for the whole solution. If some errors cannot be known, withheld says which.",
	})
}

type fileArguments struct {
	File string `json:"file,omitempty" jsonschema:"relative to the workspace, or absolute"`
}

func (a *Analysis) getDiagnostics(ctx context.Context, call host.Call, in fileArguments) (host.Result, error) {
	file, err := call.Path(in.File)
	if err != nil {
		return host.Result{}, err
	}
	var document documents.Document
	if file != "" {
		if document, err = a.documents.Read(file); err != nil {
			return host.Result{}, err
		}
	}
	report, err := a.Check(ctx, file)
	if err != nil {
		return host.Result{}, err
	}
	found := report.Diagnostics
	for _, fault := range syntaxErrors(document) {
		if len(found) == 0 { // otherwise the build has reported it
			at := roslyn.Span{File: a.host.Rel(file), Line: fault.Line, Column: fault.Column, EndLine: fault.EndLine, EndColumn: fault.EndColumn}
			found = append(found, roslyn.Diagnostic{Severity: fault.Severity, Message: fault.Message, Span: at})
		}
	}
	shown := append([]roslyn.Diagnostic{}, found[:min(len(found), maxDiagnostics)]...)
	message := fmt.Sprintf("Diagnostics: %d.", len(found))
	if report.Withheld != "" {
		message = fmt.Sprintf("Diagnostics found: %d, but a build may report more. %s", len(found), report.Withheld)
		problem := a.Status.Get().Problem
		if problem != "" {
			message += " " + problem
		}
	}
	if len(shown) < len(found) {
		message += fmt.Sprintf(" Only the first %d are listed; name a file to see its own.", len(shown))
	}
	return host.Result{Message: message, Data: host.Object{
		"diagnostics": shown, "total": len(found), "truncated": len(shown) < len(found), "withheld": report.Withheld,
	}}, nil
}

// MapResult words a map for an agent. ifEmpty is the message for a map with nothing on it.
func MapResult(m graph.Map, ifEmpty string) host.Result {
	message := fmt.Sprintf("%s: %d nodes and %d edges, under profile %s.", m.Scope, len(m.Nodes), len(m.Edges), m.Profile)
	switch {
	case m.Scope == "" && len(m.Nodes) == 0:
		message = ifEmpty
	case m.Stale:
		message += " It is stale: a newer one could not be had."
	case m.Truncated:
		message += " It is truncated: a profile with a higher max_nodes_per_query shows more."
	}
	return host.Result{
		Message: message, Data: m, Next: []string{"open_file", "get_semantic_map", "get_solution_map", "get_diagnostics"},
	}
}
