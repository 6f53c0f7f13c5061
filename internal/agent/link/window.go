package link

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/store"
)

// ErrAlreadyOpen means that the workspace has a window, which was asked to come forward.
var ErrAlreadyOpen = errors.New("this workspace is open in another window")

// OpenWindow opens the cockpit for a window. It takes over from a headless
// one, with that one's unsaved edits. If the path names a source file, that file
// is shown in the workspace of its solution, even if that already has a window.
func OpenWindow(ctx context.Context, config Config) (*Host, error) {
	var document string
	if workspace.IsDocument(config.Cockpit.Path) {
		document = store.Resolve(config.Cockpit.Path)
		config.Cockpit.Path = WorkspaceOf(document)
	}
	root, err := workspace.Locate(config.Cockpit.Path)
	if err != nil {
		return nil, err
	}
	at, unreachable := addressOf(root)
	var locks []*flock.Flock
	if unreachable == nil {
		locks, err = succeed(ctx, at, document)
		if err != nil {
			return nil, err
		}
	}
	h, err := newHost(config, locks...)
	if err != nil {
		return nil, err
	}
	h.show(document)
	if unreachable == nil {
		unreachable = h.listen(at)
	}
	h.reportUnreachable(unreachable)
	return h, nil
}

// succeed gets both locks, asking whoever is host to step down. A host that has a window shows the document.
func succeed(ctx context.Context, at address, document string) (locks []*flock.Flock, err error) {
	window, host := flock.New(at.windowLock()), flock.New(at.hostLock())
	ctx, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	for asked := false; err == nil; err = pause(ctx) {
		claimed, _ := window.TryLock()
		if claimed {
			if hosting, _ := host.TryLock(); hosting {
				return []*flock.Flock{host, window}, nil
			}
		}
		role := roleWindow
		if !claimed { // only the holder of the window lock may make a headless host step down
			role = roleProbe
		}
		if asked {
			continue
		}
		if c, answer, err := at.dial(greeting{Role: role, Show: document}); err == nil {
			_ = c.Close()
			if answer.GUI {
				_ = window.Unlock()
				return nil, ErrAlreadyOpen
			}
			asked = claimed
		}
	}
	_ = window.Unlock()
	return nil, fmt.Errorf("another Flightdeck holds this workspace and does not answer; end it and try again: %w", err)
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(retryEvery):
		return nil
	}
}
