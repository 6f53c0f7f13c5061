package cockpit

import (
	"context"
	"slices"
	"sync"

	"flightdeck/internal/dotnet/workspace"
)

// fewProjects is how many projects can all start open and still fit a small window.
const fewProjects = 2

// Explorer is the solution as a tree of projects and files. It follows the
// folders that are open in it.
type Explorer struct {
	Topic[[]workspace.Node]
	c    *Cockpit
	once sync.Once
	wake wakeup

	mu     sync.Mutex
	open   map[string]bool // by id, for the branches that were ever opened or closed
	reveal string          // a file that is to show
}

func newExplorer(c *Cockpit) *Explorer {
	return &Explorer{c: c, wake: newWakeup(), open: map[string]bool{}}
}

// Start begins to publish the tree. A cockpit that nobody looks at never does.
func (e *Explorer) Start() {
	e.once.Do(func() {
		e.c.Solution.Subscribe(func(*workspace.Solution) { e.wake.signal() })
		e.c.Go(e.follow)
	})
}

// SetOpen opens or closes a branch.
func (e *Explorer) SetOpen(id string, open bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.open[id] = open
	e.wake.signal()
}

// Reveal opens the branches that lead to a file or folder.
func (e *Explorer) Reveal(path string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.reveal = path
	e.wake.signal()
}

func (e *Explorer) follow(ctx context.Context) error {
	var watches watchSet
	for {
		rows := e.read()
		dirs := []string{e.c.Root}
		for _, row := range rows {
			if row.Open && row.Path != "" {
				dirs = append(dirs, row.Path)
			}
		}
		watches.replace(dirs, func(dir string) func() {
			e.wake.signal() // it may have changed between reading and watching
			return e.c.watcher.Dir(dir, func([]string) { e.wake.signal() })
		})
		if !slices.Equal(rows, e.Get()) {
			e.Set(rows)
		}
		if !e.wake.wait(ctx, never) {
			return nil
		}
	}
}

func (e *Explorer) read() []workspace.Node {
	e.mu.Lock()
	reveal := e.reveal
	e.reveal = ""
	e.mu.Unlock()
	solution := e.c.Solution.Get()
	leads := solution.Leads(reveal)
	return solution.Tree(func(node workspace.Node) bool {
		e.mu.Lock()
		defer e.mu.Unlock()
		if reveal != "" && leads(node) {
			e.open[node.ID] = true
		}
		if open, chosen := e.open[node.ID]; chosen {
			return open
		}
		return node.HoldsProjects || (node.Kind == workspace.NodeProject && len(solution.Projects) <= fewProjects)
	})
}
