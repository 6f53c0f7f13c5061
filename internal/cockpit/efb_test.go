package cockpit_test

import (
	"reflect"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/efb"
	"flightdeck/internal/graph"
	"flightdeck/internal/graph/layout"
	"flightdeck/internal/testkit/rig"
)

func TestTheEFBAndItsLayoutAreThereOnReopening(t *testing.T) {
	rig.OnlyLong(t)
	t.Parallel()
	dir := rig.Demo(t)
	first := openWith(t, cockpit.Options{Path: dir, Trusted: true, GUI: true})
	types, err := first.EFB.Map(t.Context(), graph.Type, "", false)
	rig.Must(t, err)
	arranged := efb.Layout{Open: map[string]bool{"p": true}, Slots: map[string]layout.Slot{"p": {Row: 2, X: -40}}}
	first.EFB.Arrange(func(efb.Layout) efb.Layout { return arranged })
	first.Close()

	// Untrusted, it cannot have asked Roslyn.
	second := openWith(t, cockpit.Options{Path: dir, GUI: true})
	if view := second.EFB.Get(); view.Solution == nil || !view.Stale || len(types.Nodes) == 0 ||
		!reflect.DeepEqual(view.Solution.At(graph.Type), types) {
		t.Errorf("the cached map is %+v", view)
	}
	if got := second.EFB.Layout.Get(); !reflect.DeepEqual(got, arranged) {
		t.Errorf("the layout is %+v", got)
	}
}
