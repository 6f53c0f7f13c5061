package agent

import (
	"context"

	"flightdeck/internal/cockpit/host"
	"flightdeck/manager/roslyn"
)

// maxSymbols bounds a search for a letter or two, which matches most of a solution.
const maxSymbols = 2000

type lookupArguments struct {
	symbolArguments
	profileArguments
}

type symbolSearchArguments struct {
	Query string `json:"query,omitempty" jsonschema:"a part of a name, its capitals, or a dotted name: Disc, AD, Pricing.Total"`
	File  string `json:"file,omitempty" jsonschema:"list the declarations of this C# file instead, in source order"`
	profileArguments
}

type diagnosticArguments struct {
	File string `json:"file,omitempty" jsonschema:"one C# file; by default the whole solution"`
	profileArguments
}

func (s *Server) addRoslynLookups() {
	host.Declare(s.tools, host.Command[symbolSearchArguments]{
		Tool: "find_symbols", Access: host.Reads,
		Description: "Find the solution's types and members by name, best match first, or list those that one file declares.",
		Run:         s.findSymbols,
	})
	addLookup(s, "find_definition", "definitions", s.c.Analysis.Definition,
		"Find where a symbol is declared. For a framework or package type, the file is its read-only source, "+
			"or else a listing of its members.")
	addLookup(s, "find_references", "references", s.c.Analysis.References,
		"Find every declaration and use of a symbol in the solution, each with its source line and the member that holds it.")
	addLookup(s, "find_callers", "callers", s.c.Analysis.Callers,
		"Find the calls of a method or property, those through an interface or base class included. "+
			"A position in a body means that member.")
	addLookup(s, "find_implementations", "implementations", s.c.Analysis.Implementations,
		"Find what implements an interface or its member, overrides a method, or derives from a class.")
	host.Declare(s.tools, host.Command[diagnosticArguments]{
		Tool: "get_diagnostics", Access: host.Reads,
		Description: "Get the compiler's errors and warnings for a file or the solution, errors first, without building.",
		Run:         s.compilerDiagnostics,
	})
}

func addLookup[T any](s *Server, name, key string, find func(context.Context, roslyn.Position) ([]T, error), description string) {
	host.Declare(s.tools, host.Command[lookupArguments]{Tool: name, Access: host.Reads, Description: description,
		Run: func(ctx context.Context, _ host.Call, in lookupArguments) (host.Result, error) {
			return listUnder(ctx, s, in.profileArguments, key, func(ctx context.Context) ([]T, error) {
				at, err := s.positionOf(ctx, in.symbolArguments)
				if err != nil {
					return nil, err
				}
				return find(ctx, at)
			})
		}})
}

func (s *Server) findSymbols(ctx context.Context, _ host.Call, in symbolSearchArguments) (host.Result, error) {
	if in.File == "" {
		return listUnder(ctx, s, in.profileArguments, "symbols", func(ctx context.Context) ([]roslyn.Symbol, error) {
			return s.c.Analysis.Symbols(ctx, in.Query, maxSymbols)
		})
	}
	return listUnder(ctx, s, in.profileArguments, "symbols", func(ctx context.Context) ([]roslyn.OutlineItem, error) {
		at, err := s.positionOf(ctx, symbolArguments{File: in.File, Line: 1, Column: 1})
		if err != nil {
			return nil, err
		}
		return s.c.Analysis.Outline(ctx, at.File)
	})
}

func (s *Server) compilerDiagnostics(ctx context.Context, _ host.Call, in diagnosticArguments) (host.Result, error) {
	var report roslyn.Report
	result, err := listUnder(ctx, s, in.profileArguments, "diagnostics",
		func(ctx context.Context) (_ []roslyn.Diagnostic, err error) {
			var at roslyn.Position
			if in.File != "" {
				at, err = s.positionOf(ctx, symbolArguments{File: in.File, Line: 1, Column: 1})
				if err != nil {
					return nil, err
				}
			}
			report, err = s.c.Analysis.Check(ctx, at.File)
			return report.Diagnostics, err
		})
	data, listed := result.Data.(map[string]any)
	if listed {
		data["withheld"] = report.Withheld
	}
	if report.Withheld != "" {
		result.Message += " A build may report more. " + report.Withheld
	}
	return result, err
}
