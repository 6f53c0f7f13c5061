// Package reaper ends the processes of debug sessions that outlived their Flightdeck.
package reaper

import (
	"os"
	"slices"
	"sync"
	"time"

	"flightdeck/internal/proc"
	"flightdeck/internal/store"
)

// Process is an adapter or a launched program.
type Process struct {
	proc.Identity
	Role       string    `json:"role"`
	Program    string    `json:"program"`
	Session    string    `json:"session"`
	Registered time.Time `json:"registered"`
	// Owner is the Flightdeck that started it.
	Owner proc.Identity `json:"owner"`
}

// Registry lists the processes of debug sessions in a file, so that the next Flightdeck can end any that outlived the one
// that started them. A process is identified by its id and its start time, so another process that reuses the id is never
// touched.
type Registry struct {
	file store.Record[[]Process]
	self proc.Identity

	mu  sync.Mutex
	own []Process
}

// NewRegistry keeps its list at path.
func NewRegistry(path string) *Registry {
	self, _ := proc.Identify(os.Getpid())
	return &Registry{file: store.Record[[]Process]{Path: path, Version: 1}, self: self}
}

// Add notes a process, if it is still there. Save stores it.
func (r *Registry) Add(pid int, role, program, session string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if id, alive := proc.Identify(pid); alive {
		r.own = append(r.own, Process{id, role, program, session, time.Now(), r.self})
	}
}

// Save stores the processes that are still running, and forgets the rest.
func (r *Registry) Save() error {
	return r.file.Update(func(stored *[]Process) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.own = slices.DeleteFunc(r.own, func(p Process) bool { return !p.Alive() })
		*stored = append(slices.DeleteFunc(*stored, func(p Process) bool { return p.Owner == r.self || !p.Alive() }), r.own...)
	})
}

// List gives our own processes, and those whose Flightdeck has gone.
func (r *Registry) List() ([]Process, error) {
	stored, err := r.file.Load()
	r.mu.Lock()
	defer r.mu.Unlock()
	return append(slices.DeleteFunc(stored, func(p Process) bool { return p.Owner.Alive() }), r.own...), err
}

// Reap ends the processes whose Flightdeck has gone.
func (r *Registry) Reap() error {
	listed, err := r.List()
	orphans := slices.DeleteFunc(listed, func(p Process) bool { return p.Owner == r.self })
	if err != nil || len(orphans) == 0 {
		return err
	}
	for _, orphan := range orphans {
		orphan.Kill()
	}
	return r.Save()
}
