package hopsview

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/recorder"
	"flightdeck/ui"
)

// Tab is the Hops tab, for the features that add to it.
type Tab struct{ tab *hopsTab }

// OfferReplay shows a button that opens the selected hop in its service's recording, while there is any recording.
func (t *Tab) OfferReplay(recordings *recorder.Recorder) {
	h := t.tab
	button := ui.NewButton(h.page.Surface, "Replay", nil)
	h.tools.Objects = slices.Insert(h.tools.Objects, 1, fyne.CanvasObject(button))
	button.Tip = func() string { return "Goes to the first statement that served this hop, in its service's recording" }
	button.OnTapped = func() {
		hop, _ := h.request.Find(h.hop)
		h.page.Host.Go(func(ctx context.Context) error { return recordings.ShowRequest(ctx, hop.ServedSpan()) })
	}
	h.page.Add(ui.Command{ID: "hops.replay", Title: "Hops: Open in the Recording", Enabled: button.Visible, Run: button.OnTapped})
	ui.Watch(h.page.Surface, recordings.Topic, func(state recorder.State) {
		ui.SetVisible(button, state.Chosen != nil)
		h.tools.Refresh()
	})
}
