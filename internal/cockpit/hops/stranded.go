package hops

import (
	"context"
	"errors"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/tracing/tracer"
)

const strandedKey = "stranded"

// restoreAll puts back the files that programs wrote into the cache under an earlier release.
func (h *Hops) restoreAll(ctx context.Context) error {
	h.reportRestored(tracer.RestoreStranded(ctx))
	return nil
}

// restoreBeforeLaunch makes sure that a program has its files back before it starts, whether or not it is traced.
func (h *Hops) restoreBeforeLaunch(ctx context.Context, launch *run.Launch) error {
	h.reportRestored(tracer.RestoreStrandedOf(ctx, launch.Config))
	return nil
}

func (h *Hops) reportRestored(restored tracer.Restored, err error) {
	if len(restored) > 0 {
		h.host.Alerts.Raise(host.Alert{Key: strandedKey, Level: host.LevelInfo, Text: restored.String(), Choices: []host.Choice{{
			Label: "OK", Run: func() error { h.host.Alerts.Clear(strandedKey); return nil },
		}}})
	}
	if !errors.Is(err, context.Canceled) {
		h.host.Alerts.Notify(err)
	}
}
