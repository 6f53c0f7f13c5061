package language

import (
	"context"
	"time"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/manager/roslyn"
)

const (
	// personPatience is how long Go to Definition waits for a library's source before it shows what there is.
	personPatience = 700 * time.Millisecond
	// agentPatience is the same without windows, where nothing can be shown later.
	agentPatience = 30 * time.Second
)

// Definition finds where the symbol at a position is declared, and gets the source of a library if need be. When that
// takes long, it answers with what there is, such as a listing, and later takes a person who is still there to the source.
func (a *Analysis) Definition(ctx context.Context, at roslyn.Position) ([]roslyn.Symbol, error) {
	found, err := a.Client.Definition(ctx, at)
	if err != nil || len(found) != 1 || len(found[0].Needs) == 0 {
		return found, err
	}
	first := found[0]
	first.Needs = nil
	fetched, gaveUp := make(chan roslyn.Symbol), make(chan struct{})
	defer close(gaveUp)
	a.host.Go(func(ctx context.Context) error {
		best, err := a.FetchDefinition(ctx, at, found[0], a.libraries.Fetch)
		if err != nil && ctx.Err() == nil {
			a.libraries.ReportNoSource(first.Name, err.Error())
		}
		select {
		case fetched <- best:
		case <-gaveUp:
			return a.showBetter(first, best)
		}
		return nil
	})
	patience := agentPatience
	if a.host.GUI {
		patience = personPatience
	}
	select {
	case best := <-fetched:
		return []roslyn.Symbol{best}, nil
	case <-time.After(patience):
		return []roslyn.Symbol{first}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (a *Analysis) showBetter(shown, better roslyn.Symbol) error {
	if better.File == shown.File {
		return nil
	}
	// The source may have come just as the first answer was being opened.
	ctx, cancel := context.WithTimeout(a.host.Context(), personPatience)
	defer cancel()
	_, err := a.documents.Cursor.Wait(ctx, func(cursor documents.Cursor) bool { return cursor.File == a.host.Abs(shown.File) })
	if err != nil {
		a.host.Alerts.Inform("The source of " + better.Name + " has arrived. Go to its definition again to see it.")
		return nil
	}
	return a.documents.Open(a.host.Abs(better.File), better.Line, better.Column)
}
