package services

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"sync"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/secret/vault"
	"flightdeck/internal/store"
	"flightdeck/internal/system"
)

const (
	secretsKey = "request-secrets"
	// keyringWait is how long a caller waits for a keyring whose answer it can do without. A locked keyring asks the person
	// for its password, and the work then goes on in the background.
	keyringWait = 2 * time.Second
)

// requestSecrets keeps the secrets of the saved requests in the system's keyring, each under the id that its request has.
// Without a keyring they are kept only until the cockpit closes.
type requestSecrets struct {
	host *host.Host
	// known caches the secrets that this cockpit has stored or read.
	known sync.Map // id to system.Secrets
	// inherited holds the secrets that version 1 of requests.json had, until a keyring takes them.
	inherited store.Record[inheritedSecrets]
}

type inheritedSecrets struct {
	// Accepted says that the person has chosen to keep the file.
	Accepted bool                      `json:"accepted,omitempty"`
	ByID     map[string]system.Secrets `json:"secrets"`
}

func newRequestSecrets(h *host.Host) *requestSecrets {
	return &requestSecrets{
		host: h, inherited: store.Record[inheritedSecrets]{Path: h.PersonalFile("request-secrets.json"), Version: 1},
	}
}

func itemOf(id string) string { return "request " + id }

// get returns nil if the secrets cannot be had.
func (r *requestSecrets) get(ctx context.Context, id string) (secrets system.Secrets) {
	if known, cached := r.known.Load(id); cached {
		return known.(system.Secrets)
	}
	inherited, _ := r.inherited.Load() // moveToKeyring reports a damaged file
	if secrets := inherited.ByID[id]; secrets != nil {
		return secrets
	}
	stored, err := vault.Get(ctx, itemOf(id))
	if err != nil || json.Unmarshal(stored, &secrets) != nil {
		return nil
	}
	r.known.Store(id, secrets)
	return secrets
}

func (r *requestSecrets) put(id string, secrets system.Secrets) {
	r.known.Store(id, secrets)
	r.soon(func(ctx context.Context) {
		if toKeyring(ctx, id, secrets) != nil && r.host.GUI {
			r.host.Alerts.Inform("The system has no keyring that takes this request's secrets, so they are asked for again " +
				"after Flightdeck closes.")
		}
	})
}

func toKeyring(ctx context.Context, id string, secrets system.Secrets) error {
	encoded, err := json.Marshal(secrets)
	if err != nil {
		return err
	}
	return vault.Set(ctx, itemOf(id), encoded)
}

// drop forgets the secrets of requests that are no longer kept.
func (r *requestSecrets) drop(ids []string) {
	if len(ids) == 0 {
		return
	}
	r.soon(func(ctx context.Context) {
		for _, id := range ids {
			r.known.Delete(id)
			r.host.Alerts.Notify(r.release(id))
			_ = vault.Delete(ctx, itemOf(id)) // without a keyring there is nothing to delete
		}
	})
}

// soon does work in the background, and waits a while for it.
func (r *requestSecrets) soon(work func(context.Context)) {
	limited, ended := context.WithTimeout(r.host.Context(), keyringWait)
	defer ended()
	r.host.Go(func(ctx context.Context) error {
		defer ended()
		work(ctx)
		return nil
	})
	<-limited.Done()
}

// inherit puts secrets into the private file.
func (r *requestSecrets) inherit(byID map[string]system.Secrets) error {
	if len(byID) == 0 {
		return nil
	}
	file, err := os.OpenFile(r.inherited.Path, os.O_CREATE|os.O_WRONLY, 0o600) // a write keeps the file's permissions
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), r.inherited.Update(func(stored *inheritedSecrets) {
		maps.Copy(byID, stored.ByID)
		stored.ByID = byID
	}))
}

// release takes one request's secrets out of the private file, and removes the file once it is empty.
func (r *requestSecrets) release(id string) error {
	inherited, err := r.inherited.Load()
	switch {
	case err != nil || inherited.ByID[id] == nil:
		return err
	case len(inherited.ByID) == 1:
		return r.removeFile()
	}
	return r.inherited.Update(func(stored *inheritedSecrets) { delete(stored.ByID, id) })
}

func (r *requestSecrets) removeFile() error {
	r.host.Alerts.Clear(secretsKey)
	if err := os.Remove(r.inherited.Path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// moveToKeyring empties the private file into the keyring. If there is none, it asks the person what to do.
func (r *requestSecrets) moveToKeyring(ctx context.Context) {
	inherited, err := r.inherited.Load()
	for id, secrets := range inherited.ByID {
		if toKeyring(ctx, id, secrets) != nil {
			if !inherited.Accepted {
				r.askAboutFile()
			}
			return
		}
		err = errors.Join(err, r.release(id))
	}
	r.host.Alerts.Report(secretsKey, err)
}

func (r *requestSecrets) askAboutFile() {
	accept := func() error {
		r.host.Alerts.Clear(secretsKey)
		return r.inherited.Update(func(stored *inheritedSecrets) { stored.Accepted = true })
	}
	r.host.Alerts.Raise(host.Alert{
		Key: secretsKey, Level: host.LevelCaution,
		Text:    "There is no keyring, so the secrets of your saved requests are in a file that only you can read. Keep them there?",
		Choices: []host.Choice{{Label: "Keep them", Run: accept}, {Label: "Forget them", Run: r.removeFile}},
	})
}
