package dap

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
)

// Libraries gets library source for Flightdeck's own .NET adapter, which asks for the source but never waits for it.
type Libraries struct {
	// Fetch puts a file that the adapter needs into the cache. It may block.
	Fetch func(ctx context.Context, need json.RawMessage) error
	// NoSource is told why a module that the person is looking at has no source.
	NoSource func(module, reason string)
}

func (s *Session) onFetch(body struct {
	ID   int             `json:"id"`
	Need json.RawMessage `json:"need"`
},
) {
	s.running.Go(func() {
		answer := map[string]any{"id": body.ID}
		if s.config.Libraries == nil {
			answer["failure"] = "this client gets no library source"
		} else if err := s.config.Libraries.Fetch(s.ctx, body.Need); err != nil {
			answer["failure"] = err.Error()
		}
		_ = s.Call(s.ctx, "flightdeck/fetched", answer, nil) // it fails only when the session has ended
	})
}

func (s *Session) onNoSource(body struct{ Module, Reason string }) {
	if s.config.Libraries != nil {
		s.config.Libraries.NoSource(body.Module, body.Reason)
	}
}

func (s *Session) onInvalidated(body struct{ Areas []string }) {
	if slices.Contains(body.Areas, "stacks") {
		s.Reread()
	}
}

// Reread reads the stack of the current stop again, as when the source of one of its frames has arrived or was edited.
// The stop is published anew, and references from before stay valid.
func (s *Session) Reread() {
	old := s.State().Stop
	if old == nil {
		return
	}
	stack, err := s.stackTrace(s.ctx, old.Thread, FramesAtStop)
	if err != nil {
		return
	}
	s.update(func(state *State) {
		if state.Stop == old {
			stop := *old
			stop.Frames, stop.first = s.frames(stack), cmp.Or(old.first, old)
			state.Stop = &stop
		}
	})
}
