package efb

import (
	"context"
	"reflect"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/graph/layout"
	"flightdeck/internal/store"
)

// layoutSaveDelay gathers a run of clicks into one write.
const layoutSaveDelay = time.Second

// Layout is how the person has arranged the EFB: what is open, and where everything is.
type Layout struct {
	Open  map[string]bool        `json:"open"`
	Slots map[string]layout.Slot `json:"slots"`
	// Arrangement is that of the chart for which the projects' slots were made.
	Arrangement string `json:"arrangement,omitempty"`
	// Tests shows the test projects.
	Tests bool `json:"tests,omitempty"`
	// Groups is GroupsOn or GroupsOff. If it is empty, projects are grouped only when there are too many to read.
	Groups string `json:"groups,omitempty"`
}

// The values of Layout.Groups.
const (
	GroupsOn  = "on"
	GroupsOff = "off"
)

// Arrange applies change to the layout, and publishes the result.
func (e *EFB) Arrange(change func(Layout) Layout) { e.layout.Update(change) }

// keepLayout loads the layout, and from then on stores it when it changes.
func (e *EFB) keepLayout() {
	const key = "efb-layout"
	record := store.Record[Layout]{Path: e.host.PersonalFile("efb.json"), Version: 1}
	saved, err := record.Load()
	e.host.Alerts.Report(key, err)
	e.layout.Set(saved)
	e.host.Go(func(ctx context.Context) error {
		for ctx.Err() == nil {
			_, _ = e.Layout.Wait(ctx, func(l Layout) bool { return !reflect.DeepEqual(l, saved) })
			host.Sleep(ctx, layoutSaveDelay)
			if now := e.Layout.Get(); !reflect.DeepEqual(now, saved) {
				saved = now
				e.host.Alerts.Report(key, record.Save(now))
			}
		}
		return nil
	})
}
