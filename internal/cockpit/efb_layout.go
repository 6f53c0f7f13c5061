package cockpit

import (
	"context"
	"reflect"
	"time"

	"flightdeck/internal/graph/layout"
	"flightdeck/internal/store"
)

// layoutSaveDelay gathers a run of clicks into one write.
const layoutSaveDelay = time.Second

// EFBLayout is how the person has the EFB: what is open, and where everything is.
type EFBLayout struct {
	Open  map[string]bool        `json:"open"`
	Slots map[string]layout.Slot `json:"slots"`
}

// keepLayout loads the layout, and from then on stores it when it changes.
func (e *EFB) keepLayout() {
	const key = "efb-layout"
	record := store.Record[EFBLayout]{Path: e.c.personalFile("efb.json"), Version: 1}
	saved, err := record.Load()
	e.c.Alerts.Report(key, err)
	e.Layout.Set(saved)
	e.c.Go(func(ctx context.Context) error {
		for ctx.Err() == nil {
			_, _ = e.Layout.Wait(ctx, func(l EFBLayout) bool { return !reflect.DeepEqual(l, saved) })
			newWakeup().wait(ctx, time.Now().Add(layoutSaveDelay))
			if now := e.Layout.Get(); !reflect.DeepEqual(now, saved) {
				saved = now
				e.c.Alerts.Report(key, record.Save(now))
			}
		}
		return nil
	})
}
