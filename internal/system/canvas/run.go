package canvas

import (
	"slices"
	"sync"
)

// Outcome is the result of starting one service.
type Outcome struct {
	Service string
	Err     error
	// Blocked, if set, names an earlier service whose failure kept this one from starting.
	Blocked string
}

// Run calls start for each service, as soon as start has succeeded for all the services before it.
func (c Canvas) Run(start func(service string) error) ([]Outcome, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	names := c.Names()
	outcomes, done := make([]Outcome, len(names)), make([]chan struct{}, len(names))
	for i := range done {
		done[i] = make(chan struct{})
	}
	var all sync.WaitGroup
	for i, name := range names {
		all.Go(func() {
			defer close(done[i])
			outcomes[i].Service = name
			for _, before := range c.Before(name) {
				j := slices.Index(names, before)
				<-done[j]
				if outcomes[j].Err != nil {
					outcomes[i].Blocked = before
					return
				}
				outcomes[i].Blocked = outcomes[j].Blocked
				if outcomes[i].Blocked != "" {
					return
				}
			}
			outcomes[i].Err = start(name)
		})
	}
	all.Wait()
	return outcomes, nil
}

// Reversed turns every edge round, which gives the order to stop in.
func (c Canvas) Reversed() Canvas {
	c.Edges = slices.Clone(c.Edges)
	for i, edge := range c.Edges {
		c.Edges[i] = Edge{edge.To, edge.From}
	}
	return c
}

// Ordered adds the edges that make this canvas's services start in the order that another canvas gives. That includes any
// order that follows only from services which this canvas lacks.
func (c Canvas) Ordered(by Canvas) Canvas {
	for _, name := range c.Names() {
		earlier := by.Before(name)
		for i := 0; i < len(earlier); i++ {
			c, _ = c.Connect(Edge{earlier[i], name})
			for _, before := range by.Before(earlier[i]) {
				if !slices.Contains(earlier, before) {
					earlier = append(earlier, before)
				}
			}
		}
	}
	return c
}
