package debug

import (
	"context"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
)

// StoredList is a list of expressions that belongs to this user and workspace.
type StoredList struct {
	*host.Topic[[]string]

	host  *host.Host
	items host.Publisher[[]string]
	file  store.Record[[]string]
}

func newStoredList(h *host.Host, name string) *StoredList {
	l := &StoredList{host: h, file: store.Record[[]string]{Path: h.PersonalFile(name), Version: 1}}
	l.Topic = &l.items.Topic
	items, err := l.file.Load()
	h.Alerts.Report(name, err)
	l.items.Set(items)
	return l
}

// change applies a function to the list, publishes the result, and stores it in the background.
func (l *StoredList) change(apply func([]string) []string) {
	l.items.Update(apply)
	l.host.Go(func(context.Context) error { return l.file.Update(func(stored *[]string) { *stored = l.Get() }) })
}
