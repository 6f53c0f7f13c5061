package language

import (
	"flightdeck/internal/store"
	"flightdeck/manager/roslyn"
)

func (a *Analysis) variantRecord() store.Record[roslyn.Variant] {
	return store.Record[roslyn.Variant]{Path: a.host.PersonalFile("variant.json"), Version: 1}
}

func (a *Analysis) loadVariant() {
	stored, err := a.variantRecord().Load()
	a.host.Alerts.Report("variant", err)
	a.variant.Set(stored)
}

// ShowVariant analyses the solution for another framework or configuration, and remembers the choice. Builds and launches
// keep theirs.
func (a *Analysis) ShowVariant(variant roslyn.Variant) error {
	if variant == a.Variant.Get() {
		return nil
	}
	a.variant.Set(variant)
	a.Restart()
	return a.variantRecord().Save(variant)
}
