package agent

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/host"
	"flightdeck/manager"
	"flightdeck/manager/roslyn"
)

const roslynInstructions = `The C# compiler's view of one .NET solution, as its files are on disk. No tool changes anything. ` +
	`Name a symbol either as symbol ("Pricing.Total") or by file, line and column, which count from 1. ` +
	`Start with get_solution_map or find_symbols. A profile bounds each answer; when one is truncated, ` +
	`ask again with a larger max_nodes_per_query.`

// NewRoslynServer offers the analysis alone, under the Manager's profiles. It starts nothing.
func NewRoslynServer(c *cockpit.Cockpit, version string, log *slog.Logger) *Server {
	s := newServer(c, log)
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "flightdeck-roslyn", Title: "Flightdeck Roslyn", Version: version},
		&mcp.ServerOptions{Instructions: roslynInstructions, Capabilities: &mcp.ServerCapabilities{}})
	s.addRoslynLookups()
	s.addRoslynMaps()
	s.serve(s.tools, host.FamilyCode)
	s.addPageTool()
	return s
}

// profileArguments choose a profile, and beat its keys of the same name.
type profileArguments struct {
	Profile   string `json:"profile,omitempty" jsonschema:"the id of a Roslyn profile, such as Flight or DeepScan"`
	MaxNodes  *int   `json:"max_nodes_per_query,omitempty" jsonschema:"the most results or nodes, in place of the profile's"`
	TimeoutMS *int   `json:"timeout_ms,omitempty" jsonschema:"the time-out, in place of the profile's; loading the solution is not counted"`
}

// symbolArguments name a symbol in one of two ways.
type symbolArguments struct {
	Symbol string `json:"symbol,omitempty" jsonschema:"a type or member of the solution, such as Pricing.Total, in place of file and line"`
	File   string `json:"file,omitempty" jsonschema:"a C# file, relative to the workspace"`
	Line   int    `json:"line,omitempty" jsonschema:"counted from 1"`
	Column int    `json:"column,omitempty" jsonschema:"counted from 1; by default the name that the line declares"`
}

// profileFor gives the profile that a call names, or else usual, with the call's arguments laid over it.
func (s *Server) profileFor(in profileArguments, usual string, keys manager.Keys) (manager.Profile, error) {
	profile, err := s.c.Modes.Get().Config.Profile(cmp.Or(in.Profile, usual))
	if err != nil {
		return profile, err
	}
	keys.MaxNodes, keys.TimeoutMS = in.MaxNodes, in.TimeoutMS
	profile, err = profile.With(keys)
	if err != nil {
		return profile, host.Fail(host.CodeInvalidArgument, "%w", err)
	}
	return profile, nil
}

func (s *Server) autoFocusProfile() string { return s.c.Modes.Get().Config.Modes[manager.AutoFocus] }

func (s *Server) positionOf(ctx context.Context, in symbolArguments) (roslyn.Position, error) {
	if (in.Symbol == "") == (in.File == "") {
		return roslyn.Position{}, host.Fail(host.CodeInvalidArgument, "give either symbol, or file and line")
	}
	if in.Symbol != "" {
		return s.c.Analysis.Declaration(ctx, in.Symbol)
	}
	file, err := s.c.Agents.Path(in.File)
	if err != nil {
		return roslyn.Position{}, err
	}
	return s.c.Analysis.Position(ctx, file, in.Line, in.Column)
}

// listUnder answers with a list, under the key that says what it lists, cut to the profile's size.
func listUnder[T any](
	ctx context.Context, s *Server, in profileArguments, key string, find func(context.Context) ([]T, error),
) (host.Result, error) {
	profile, err := s.profileFor(in, s.autoFocusProfile(), manager.Keys{})
	if err != nil {
		return s.analysed("", nil), err
	}
	var found []T
	err = s.c.Analysis.Under(ctx, profile, func(ctx context.Context) (err error) {
		found, err = find(ctx)
		return err
	})
	shown := append([]T{}, found[:min(len(found), profile.MaxNodes)]...)
	message := fmt.Sprintf("Found: %d.", len(found))
	if len(shown) < len(found) {
		message += fmt.Sprintf(" Only the first %d are listed; raise max_nodes_per_query for more.", len(shown))
	}
	return s.analysed(message,
		map[string]any{key: shown, "total": len(found), "truncated": len(shown) < len(found), "profile": profile.ID}), err
}

// analysed adds to an answer whatever makes it less than sure.
func (s *Server) analysed(message string, data any) host.Result {
	status := s.c.Analysis.Status.Get()
	if status.State == roslyn.Degraded {
		message += " The analysis is degraded: " + status.Problem
	}
	for _, alert := range s.c.Alerts.Get() {
		if alert.File != "" && alert.Text != status.Problem {
			message += " " + alert.Text // a fault in the settings or the solution file
		}
	}
	return host.Result{
		Message: message, Data: data, Next: []string{"find_symbols", "get_semantic_map"}, Fields: map[string]any{
			"analysis": status.State,
		},
	}
}
