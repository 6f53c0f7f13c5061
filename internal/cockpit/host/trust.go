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
}

func trustedFolders() store.Record[[]string] {
	return store.Record[[]string]{Path: filepath.Join(store.ConfigDir(), "trusted.json"), Version: 1}
}

// TrustedFolders lists the workspaces that the user has trusted.
func TrustedFolders() ([]string, error) { return trustedFolders().Load() }

// withheld records that a workspace's window has asked for trust, and has not got it.
func withheld(root string) store.Record[bool] {
	return store.Record[bool]{Path: filepath.Join(store.PersonalDir(root), "trust-withheld.json"), Version: 1}
}

// TrustIsWithheld reports whether the person was last asked to trust a workspace, and has not done so. An agent must not
// get that trust by running a cockpit of its own.
func TrustIsWithheld(root string) bool {
	is, err := withheld(root).Load()
	return is || err != nil
}

func (t *Trust) remember() {
	if is := !t.Get(); t.host.GUI && is != TrustIsWithheld(t.host.Root) {
		t.host.Alerts.Report("trust-withheld", withheld(t.host.Root).Save(is))
	}
}

func newTrust(h *Host, forThisRun bool) *Trust {
	t := &Trust{host: h}
	t.Topic = &t.trusted.Topic
	folders, err := TrustedFolders()
	h.Alerts.Report("trusted-folders", err)
	t.trusted.Set(forThisRun || slices.Contains(folders, h.Root))
	t.remember()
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
	t.remember()
	return TrustFolder(t.host.Root)
}

// TrustFolder trusts a workspace in the runs to come.
func TrustFolder(root string) error {
	return trustedFolders().Update(func(folders *[]string) {
		if !slices.Contains(*folders, root) {
			*folders = append(*folders, root)
		}
	})
}

// Require fails unless the workspace is trusted. Whatever would run the
// workspace's code calls it first.
func (t *Trust) Require() error {
	if t.Get() {
		return nil
	}
	// Background work comes here too, and must not cover a newer alert with a question that is already asked.
	if !slices.ContainsFunc(t.host.Alerts.Get(), func(a Alert) bool { return a.Key == trustKey }) {
		t.ask(trustQuestion)
	}
	if !t.host.GUI {
		return Fail(CodeUntrusted, "the person has not trusted this folder: they can open it with `flightdeck %s`, "+
			"and choose Trust folder", t.host.Root)
	}
	return Fail(CodeUntrusted, "this folder is not trusted: choose Trust folder in the PFD window, or open it with --trust")
}

// Await blocks until the workspace is trusted.
func (t *Trust) Await(ctx context.Context) error {
	_, err := t.Wait(ctx, func(trusted bool) bool { return trusted })
	return err
}
