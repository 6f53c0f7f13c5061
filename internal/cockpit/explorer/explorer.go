// Package explorer shows the solution as a tree of projects and files, and creates, renames and deletes files.
package explorer

import (
	"context"
	"slices"
	"sync"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/dotnet/workspace"
)

// fewProjects is how many projects can all start open and still fit a small window.
const fewProjects = 2

// Explorer is the solution as a tree of projects and files. It follows the
// folders that are open in it.
type Explorer struct {
	*host.Topic[[]workspace.Node]

	host      *host.Host
	documents *documents.Documents
	solution  *solution.Solution

	rows host.Publisher[[]workspace.Node]
	once sync.Once
	wake host.Wakeup

	mu     sync.Mutex
	open   map[string]bool // by id, for the branches that were ever opened or closed
	reveal string          // a file whose branches are to be opened
}

// New makes an explorer that reads nothing until Start.
func New(h *host.Host, documents *documents.Documents, solution *solution.Solution) *Explorer {
	e := &Explorer{host: h, documents: documents, solution: solution, wake: host.NewWakeup(), open: map[string]bool{}}
	e.Topic = &e.rows.Topic
	e.noticeApps()
	return e
}

// noticeApps reads the solution again when a file that may be a file-based app is shown or saved. The solution itself
// watches only the folders that it was read from, and a new app may lie in any other.
func (e *Explorer) noticeApps() {
	notice := func(file string) {
		if workspace.IsFileApp(file) && e.solution.Get().ShapedBy(file) {
			e.solution.Reload()
		}
	}
	host.OnEvent(e.host, e.documents.Saved, notice)
	host.OnChange(e.host, e.documents.Shown, func(shown documents.Showing) { notice(shown.File) })
}

// Start begins to publish the tree. A headless cockpit never calls it.
func (e *Explorer) Start() {
	e.once.Do(func() {
		host.OnChange(e.host, e.solution.Topic, func(*workspace.Solution) { e.wake.Signal() })
		e.host.Go(e.follow)
	})
}

// SetOpen opens or closes a branch.
func (e *Explorer) SetOpen(id string, open bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.open[id] = open
	e.wake.Signal()
}

// Reveal opens the branches that lead to a file or folder.
func (e *Explorer) Reveal(path string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.reveal = path
	e.wake.Signal()
}

func (e *Explorer) follow(ctx context.Context) error {
	var watches host.WatchSet
	for {
		rows := e.read()
		dirs := []string{e.host.Root}
		for _, row := range rows {
			if row.Open && row.Path != "" {
				dirs = append(dirs, row.Path)
			}
		}
		watches.Replace(dirs, func(dir string) func() {
			e.wake.Signal() // the folder may have changed between reading it and watching it
			return e.host.Watcher.Dir(dir, func([]string) { e.wake.Signal() })
		})
		if !slices.Equal(rows, e.Get()) {
			e.rows.Set(rows)
		}
		if !e.wake.Wait(ctx, host.Never) {
			return nil
		}
	}
}

func (e *Explorer) read() []workspace.Node {
	e.mu.Lock()
	reveal := e.reveal
	e.reveal = ""
	e.mu.Unlock()
	solution := e.solution.Get()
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
