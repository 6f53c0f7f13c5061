package changes_test

import (
	"maps"
	"testing"

	"flightdeck/internal/cockpit/changes"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
)

func TestStoredMarksAreReadAndAddedTo(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	dir := rig.Samples(t, "2", store.ConfigDir())
	c := viewtest.Reopen(t, dir)
	c.Changes.SetRead(true, "kept", "dropped")
	c.Changes.SetRead(false, "dropped")
	c.Close()
	want := changes.ReadMarks{"0123456789abcdef": true, "kept": true}
	if got := viewtest.Reopen(t, dir).Changes.Read.Get(); !maps.Equal(got, want) {
		t.Errorf("the marks are %v", got)
	}
}
