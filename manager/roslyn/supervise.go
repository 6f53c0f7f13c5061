package roslyn

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// If the server is lost maxLosses times in a row, each time within steadyAfter of its start, it is not started again.
	maxLosses   = 5
	steadyAfter = time.Minute
	// pingsPerPatience is how many pings are sent within Options.Patience. So few keep an idle server almost asleep.
	pingsPerPatience = 5
)

// supervise keeps a server running. After a failure it waits for a restart.
func (c *Client) supervise() {
	defer c.offer(nil, errClosed)
	for restarting := false; c.ctx.Err() == nil; restarting = true {
		ctx, cancel := context.WithCancel(c.ctx)
		c.mu.Lock()
		c.restart, c.failure = cancel, nil
		c.mu.Unlock()
		if err := c.keepServing(ctx, restarting); ctx.Err() == nil {
			c.options.OnStatus(Status{State: Failed, Problem: err.Error(), Err: err})
			c.offer(nil, err)
		}
		<-ctx.Done()
	}
}

func (c *Client) keepServing(ctx context.Context, restarting bool) error {
	report := func(progress string) {
		c.options.OnStatus(Status{State: Loading, Progress: progress, Restarting: restarting})
	}
	report("Starting Roslyn")
	projects, err := c.options.Projects(ctx)
	if err != nil {
		return err
	}
	for losses := 0; ; {
		// The compiled program is checked each time, because a changed SDK or a damaged cache may be why the last server died.
		program, err := compile(ctx, report)
		if err != nil {
			return err
		}
		began := time.Now()
		err = c.serve(ctx, program, projects, restarting)
		c.offer(nil, nil)
		if time.Since(began) > steadyAfter {
			losses = 0
		}
		losses++
		if losses == maxLosses || ctx.Err() != nil {
			return fmt.Errorf("the Roslyn server keeps stopping (%w): run flightdeck doctor, then Restart Analysis", err)
		}
		restarting = true
		remark := "The Roslyn server stopped or hung, so it is being restarted. Your edits are safe."
		if sdk, changed := program.superseded(); changed {
			remark = fmt.Sprintf("The .NET SDK is now %s, so the solution is being loaded again.", sdk.Version)
		}
		c.options.OnStatus(Status{State: Loading, Progress: "Restarting Roslyn", Restarting: true, Remark: remark})
	}
}

// serve runs one server until it dies or hangs, or its SDK is replaced.
func (c *Client) serve(ctx context.Context, program program, projects []string, restarting bool) error {
	s, err := startServer(ctx, program, c.options, projects)
	if err != nil {
		return err
	}
	c.offer(s, nil)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return c.follow(ctx, s, restarting) })
	group.Go(func() error { return s.watch(ctx, program, c.options.Patience) })
	return s.stop(group.Wait())
}

// progress is the server's answer to wait_for_change.
type progress struct {
	Status
	Serial   int `json:"serial"`
	Compiled int `json:"compiled"`
}

// follow sends the buffers to a server, and then passes on the server's progress.
func (c *Client) follow(ctx context.Context, s *server, restarting bool) error {
	if err := s.sync(ctx, c.options.Buffers); err != nil {
		return err
	}
	var last progress
	for {
		var now progress
		if err := s.call(ctx, "wait_for_change", fields{"serial": last.Serial}, &now); err != nil {
			return err
		}
		restarting = restarting && now.State == Loading
		now.Restarting = restarting
		if !reflect.DeepEqual(now.Status, last.Status) {
			c.options.OnStatus(now.Status)
		}
		if now.Compiled != last.Compiled {
			c.options.OnCompiled()
		}
		last = now
	}
}
