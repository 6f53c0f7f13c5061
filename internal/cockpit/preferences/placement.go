package preferences

import (
	"context"
	"image"

	"flightdeck/internal/store"
)

// Placement is where the two windows are, in the pixels of the screen.
type Placement struct {
	PFD image.Rectangle `json:"pfd"`
	MFD image.Rectangle `json:"mfd"`
	// Docked means that the MFD is a tab of the PFD's window.
	Docked bool `json:"docked"`
}

func (p *Preferences) placements() store.Record[map[string]Placement] {
	return store.Record[map[string]Placement]{Path: p.host.PersonalFile("placement.json"), Version: 1}
}

// Placement returns where this workspace's windows last were on an arrangement of monitors, or nil.
func (p *Preferences) Placement(monitors string) *Placement {
	all, err := p.placements().Load()
	p.host.Alerts.Report("placement", err)
	if placement, found := all[monitors]; found {
		return &placement
	}
	return nil
}

// RememberPlacement stores, in the background, where the windows are on an arrangement of monitors.
func (p *Preferences) RememberPlacement(monitors string, placement Placement) {
	p.host.Go(func(context.Context) error {
		return p.placements().Update(func(all *map[string]Placement) {
			if *all == nil {
				*all = map[string]Placement{}
			}
			(*all)[monitors] = placement
		})
	})
}
