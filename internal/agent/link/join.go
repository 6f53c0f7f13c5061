package link

import (
	"context"
	"fmt"
	"net"

	"github.com/gofrs/flock"

	"flightdeck/internal/cockpit/host"
)

// join connects to the workspace's host, and becomes it if there is none.
func (r *relay) join(ctx context.Context) error {
	if r.homeless != nil { // an empty cockpit lists the tools, and the relay refuses their calls
		return r.becomeHost(ctx, func(*Host) error { return nil })
	}
	at, unreachable := addressOf(r.root)
	if unreachable != nil {
		return r.becomeHost(ctx, func(*Host) error { return unreachable })
	}
	waiting, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	for {
		host, answer, err := at.dial(greeting{Role: roleAgent, Tools: r.config.Tools})
		if err == nil {
			r.config.Log.Info("joined the open cockpit", "workspace", r.root, "gui", answer.GUI)
			r.attach(ctx, host, answer.GUI)
			return nil
		}
		if lock := flock.New(at.hostLock()); !r.windowIsOpen() {
			if hosting, _ := lock.TryLock(); hosting {
				return r.becomeHost(ctx, func(h *Host) error { return h.listen(at) }, lock)
			}
		}
		if pause(waiting) != nil {
			return fmt.Errorf("another Flightdeck holds this workspace and cannot be joined; end it and try again: %w", err)
		}
	}
}

func (r *relay) becomeHost(ctx context.Context, listen func(*Host) error, locks ...*flock.Flock) error {
	config := r.config
	config.Cockpit.Trusted = config.Cockpit.Trusted && !host.TrustIsWithheld(r.root)
	own, err := newHost(config, locks...)
	if err != nil {
		return err
	}
	if r.homeless == nil {
		own.Cockpit.Documents.KeepAgentEdits()
	}
	ours, theirs := net.Pipe()
	own.admit(theirs)
	joined, _, err := greet(ours, greeting{Role: roleAgent, Tools: r.config.Tools})
	if err != nil {
		own.Close()
		return err
	}
	own.reportUnreachable(listen(own))
	r.own = own
	r.attach(ctx, joined, false)
	return nil
}

func (r *relay) windowIsOpen() bool {
	at, err := addressOf(r.root)
	if err != nil {
		return false
	}
	lock := flock.New(at.windowLock())
	defer func() { _ = lock.Unlock() }()
	free, err := lock.TryRLock()
	return err == nil && !free
}
