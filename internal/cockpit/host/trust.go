package host

import (
	"context"
	"path/filepath"
	"slices"

	"flightdeck/internal/store"
)

// CodeUntrusted is the code of a command that would run the code of a folder that is not trusted.
const CodeUntrusted = "untrusted"

const (
	trustKey      = "trust"
	trustQuestion = "This folder is not trusted yet. Maps, builds and debugging run its code, so they wait until it is."
)

// Trust says whether the workspace's code may run. Opening a solution runs its
// MSBuild code, so until then it is only read and edited. Trust is never
// withdrawn while a cockpit is open.
type Trust struct {
	*Topic[bool]

	host    *Host
	trusted Publisher[bool]
	folders store.Record[[]string]
}

func trustedFolders() store.Record[[]string] {
	return store.Record[[]string]{Path: filepath.Join(store.ConfigDir(), "trusted.json"), Version: 1}
}

// TrustedFolders lists the workspaces that the user has trusted.
func TrustedFolders() ([]string, error) { return trustedFolders().Load() }

func newTrust(h *Host, forThisRun bool) *Trust {
	t := &Trust{host: h, folders: trustedFolders()}
	t.Topic = &t.trusted.Topic
	folders, err := t.folders.Load()
	h.Alerts.Report("trusted-folders", err)
	t.trusted.Set(forThisRun || slices.Contains(folders, h.Root))
	t.ask(trustQuestion)
	return t
}

func (t *Trust) ask(text string) {
	if !t.Get() {
		t.host.Alerts.Raise(Alert{
			Key: trustKey, Level: LevelCaution, Text: text, Choices: []Choice{{Label: "Trust folder", Run: t.Grant}},
		})
	}
}

// Grant trusts the workspace, now and in later runs.
func (t *Trust) Grant() error {
	t.trusted.Set(true)
	t.host.Alerts.Clear(trustKey)
	return t.folders.Update(func(folders *[]string) {
		if !slices.Contains(*folders, t.host.Root) {
			*folders = append(*folders, t.host.Root)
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
	return Fail(CodeUntrusted, "this folder is not trusted: choose Trust folder in the PFD window, or open it with --trust")
}

// Await blocks until the workspace is trusted.
func (t *Trust) Await(ctx context.Context) error {
	_, err := t.Wait(ctx, func(trusted bool) bool { return trusted })
	return err
}
