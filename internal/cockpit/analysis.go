package cockpit

import (
	"context"
	"path/filepath"

	"flightdeck/internal/store"
	"flightdeck/manager/roslyn"
)

const analysisKey = "analysis"

// Analysis answers questions about the code, through the methods of its client.
// The first question starts the Roslyn server, and each sees the open buffers as
// they are then. Files in answers are as Rel gives them.
type Analysis struct {
	*roslyn.Client
	// Status is Loading also while nothing has asked for the server.
	Status Topic[roslyn.Status]
	// Compiled counts the background compilations that have ended.
	Compiled Topic[int]

	c *Cockpit
}

func newAnalysis(c *Cockpit) *Analysis {
	a := &Analysis{c: c}
	a.Status.Set(roslyn.Status{State: roslyn.Loading})
	a.Client = roslyn.New(roslyn.Options{
		Root:       c.Root,
		Cache:      filepath.Join(store.WorkspaceCacheDir(c.Root), "roslyn"),
		Permit:     c.Trust.Require,
		Projects:   a.projects,
		OnStatus:   a.Status.Set,
		OnCompiled: func() { a.Compiled.Update(func(n int) int { return n + 1 }) },
	})
	return a
}

func (a *Analysis) start() { a.c.onClose(a.Close) }

func (a *Analysis) projects(context.Context) ([]string, error) { return nil, nil }
