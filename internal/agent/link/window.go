package link

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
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
		config.Cockpit.Path = workspaceOf(document)
	}
	root, err := workspace.Locate(config.Cockpit.Path)
	if err != nil {
		return nil, err
	}
	at, unreachable := addressOf(root)
	var locks []*flock.Flock
	var inherited []buffer
	if unreachable == nil {
		locks, inherited, err = succeed(ctx, at, document)
		if err != nil {
			return nil, err
		}
	}
	h, err := newHost(config, locks...)
	if err != nil {
		return nil, err
	}
	for _, b := range inherited {
		h.Cockpit.Alerts.Report("handover:"+b.File, adopt(h.Cockpit, b))
	}
	h.show(document)
	if unreachable == nil {
		unreachable = h.listen(at)
	}
	h.reportUnreachable(unreachable)
	return h, nil
}

// succeed gets both locks, asking whoever is host to step down. A host that has a window shows the document.
func succeed(ctx context.Context, at address, document string) (locks []*flock.Flock, inherited []buffer, err error) {
	window, host := flock.New(at.windowLock()), flock.New(at.hostLock())
	ctx, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	for asked := false; err == nil; err = pause(ctx) {
		claimed, _ := window.TryLock()
		if claimed {
			if hosting, _ := host.TryLock(); hosting {
				return []*flock.Flock{host, window}, inherited, nil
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
				return nil, nil, ErrAlreadyOpen
			}
			asked, inherited = claimed, answer.Unsaved
		}
	}
	_ = window.Unlock()
	return nil, nil, fmt.Errorf("another Flightdeck holds this workspace and does not answer; end it and try again: %w", err)
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(retryEvery):
		return nil
	}
}

func unsaved(c *cockpit.Cockpit) (buffers []buffer) {
	for _, document := range c.Documents.Get() {
		if document.Dirty {
			buffers = append(buffers, buffer{document.File, []byte(document.Text.String())})
		}
	}
	return buffers
}

// adopt applies an agent's unsaved text as one edit, so that undo brings back
// whatever the person's own recovered buffer held.
func adopt(c *cockpit.Cockpit, b buffer) error {
	document, err := c.Documents.Load(b.File)
	if err != nil {
		return err
	}
	if document.Dirty {
		c.Alerts.Raise(host.Alert{
			Key: "adopted:" + b.File, Level: host.LevelCaution, File: b.File,
			Text: "An agent's unsaved edits replaced yours in " + b.File + ". Undo there brings yours back.",
		})
	}
	end := document.Text.Position(document.Text.Len())
	return c.Documents.ApplyEdit(documents.Edit{
		File: b.File, Line: 1, Column: 1, EndLine: end.Line, EndColumn: end.Column, Text: string(b.Text),
	})
}
