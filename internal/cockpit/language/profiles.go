package language

import (
	"context"
	"errors"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/graph"
	"flightdeck/manager"
	"flightdeck/manager/roslyn"
)

// maxSameName is more than the overloads of any one name, together with the few other types that use the name.
const maxSameName = 50

// Under runs a query within a profile's time-out, which does not count loading the solution.
func (a *Analysis) Under(ctx context.Context, profile manager.Profile, query func(context.Context) error) error {
	if err := a.awaitLoad(ctx); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, profile.Timeout)
	defer cancel()
	err := query(limited)
	if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		return host.Fail("timed_out", "no answer within the %d ms of profile %s: raise timeout_ms",
			profile.Timeout.Milliseconds(), profile.ID)
	}
	return err
}

// FlowUnder maps the member at a position as a profile says, with its callers. It leaves the PFD alone.
func (a *Analysis) FlowUnder(ctx context.Context, profile manager.Profile, at roslyn.Position) (graph.Map, error) {
	if err := a.awaitLoad(ctx); err != nil {
		return graph.Map{}, err
	}
	return profile.MapAt(ctx, a.MapSource(at), true)
}

// SolutionUnder maps one level of the solution as a profile says. It leaves the EFB alone.
func (a *Analysis) SolutionUnder(ctx context.Context, profile manager.Profile, level string) (graph.Map, error) {
	if err := a.awaitLoad(ctx); err != nil {
		return graph.Map{}, err
	}
	if a.Compiled.Get() == 0 { // binding the whole solution once is a part of loading it
		if _, err := a.Structure(ctx); err != nil {
			return graph.Map{}, err
		}
	}
	all, err := profile.Structure(ctx, a.MapSource(roslyn.Position{}))
	if err != nil {
		return graph.Map{}, err
	}
	return profile.SolutionMap(profile.Solution(all), level)
}

func (a *Analysis) awaitLoad(ctx context.Context) error {
	if err := a.Start(); err != nil {
		return err
	}
	if _, err := a.Status.Wait(ctx, func(s roslyn.Status) bool { return s.State != roslyn.Loading }); err != nil {
		return err
	}
	_, err := a.CatchUp(ctx)
	return err
}

// Declaration finds the one type or member with a name, such as Total or Pricing.Total.
func (a *Analysis) Declaration(ctx context.Context, name string) (roslyn.Position, error) {
	found, err := a.Symbols(ctx, name, maxSameName)
	if err != nil {
		return roslyn.Position{}, err
	}
	found = host.Without(found, func(s roslyn.Symbol) bool { return !strings.HasSuffix("."+s.Symbol, "."+name) })
	if len(found) == 0 {
		return roslyn.Position{}, host.Fail("symbol_not_found", "the solution declares no %s: search for a part of the name", name)
	}
	if len(found) > 1 {
		var places []string
		for _, symbol := range found {
			places = append(places, symbol.String())
		}
		return roslyn.Position{}, host.Fail("symbol_ambiguous",
			"%s names several symbols, so give the file, line and column of one: %s", name, strings.Join(places, "; "))
	}
	return found[0].Start(), nil
}

// Position checks that a file has a line. Column 0 stands for the name that the
// line declares, or else for its first word.
func (a *Analysis) Position(ctx context.Context, file string, line, column int) (roslyn.Position, error) {
	document, err := a.documents.Read(file)
	if err != nil {
		return roslyn.Position{}, err
	}
	if lines := document.Text.Lines(); line < 1 || line > lines {
		return roslyn.Position{}, host.Fail("invalid_range", "%s has no line %d: it has %d, counted from 1",
			a.host.Rel(document.File), line, lines)
	}
	at := roslyn.Position{File: document.File, Line: line, Column: column}
	if column > 0 {
		return at, nil
	}
	outline, err := a.Outline(ctx, document.File)
	for _, item := range outline {
		if item.Line == line {
			return item.Start(), nil
		}
	}
	text := document.Text.Line(line)
	at.Column = len(text) - len(strings.TrimLeft(text, " \t")) + 1
	return at, err
}

// MapSource answers a profile's queries, with the flow map of the member at a position.
func (a *Analysis) MapSource(at roslyn.Position) manager.Source {
	return manager.Source{
		Focus:     graph.Place{File: a.host.Rel(a.host.Abs(at.File)), Line: at.Line, Column: at.Column},
		Flow:      func(ctx context.Context, limits roslyn.Limits) (graph.Map, error) { return a.Flow(ctx, at, limits) },
		Structure: a.Structure,
	}
}
