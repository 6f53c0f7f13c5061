package cockpit

import (
	"context"
	"path/filepath"
	"slices"

	"flightdeck/internal/store"
)

const (
	trustKey      = "trust"
	codeUntrusted = "untrusted"
	trustQuestion = "This folder is not trusted yet. Maps, builds and debugging run its code, so they wait until it is."
)

// Trust says whether the workspace's code may run. Opening a solution runs its
// MSBuild code, so until then it is only read and edited. Trust is never
// withdrawn while a cockpit is open.
type Trust struct {
	Topic[bool]
	c       *Cockpit
	folders store.Record[[]string]
}

func newTrust(c *Cockpit) *Trust {
	t := &Trust{c: c, folders: store.Record[[]string]{Path: filepath.Join(store.ConfigDir(), "trusted.json"), Version: 1}}
	folders, err := t.folders.Load()
	c.Alerts.Report("trusted-folders", err)
	t.Set(c.Options.Trusted || slices.Contains(folders, c.Root))
	t.ask(trustQuestion)
	return t
}

func (t *Trust) ask(text string) {
	if !t.Get() {
		t.c.Alerts.Raise(Alert{Key: trustKey, Level: LevelCaution, Text: text, Choices: []Choice{{"Trust folder", t.Grant}}})
	}
}

// Grant trusts the workspace, now and in later runs.
func (t *Trust) Grant() error {
	t.Set(true)
	t.c.Alerts.Clear(trustKey)
	return t.folders.Update(func(folders *[]string) {
		if !slices.Contains(*folders, t.c.Root) {
			*folders = append(*folders, t.c.Root)
		}
	})
}

// Require fails unless the workspace is trusted. Whatever would run the
// workspace's code calls it first.
func (t *Trust) Require() error {
	if t.Get() {
		return nil
	}
	t.ask(trustQuestion)
	return Fail(codeUntrusted, "this folder is not trusted: choose Trust folder in the PFD window, or open it with --trust")
}

// await blocks until the workspace is trusted.
func (t *Trust) await(ctx context.Context) error {
	_, err := t.Wait(ctx, func(trusted bool) bool { return trusted })
	return err
}
