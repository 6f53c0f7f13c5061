package launchview_test

import (
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/launchview"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestTheSwitcherShowsAndChangesTheActiveProfile(t *testing.T) {
	c := viewtest.Cockpit(t, viewtest.Program(t, map[string]string{
		"App/Properties/launchSettings.json": `{"profiles": {"quick": {"commandName": "Project"}, "slow": {"commandName": "Project", "commandLineArgs": "--slow"}}}`,
	}))
	s := viewtest.PFD(t, c, func(w *pfd.Window) { launchview.Add(w, c.Profiles) })
	s.AwaitText("MFD | quick")
	s.Press("Ctrl+Alt+P")
	s.Answer("slow")
	s.AwaitText("MFD | slow")
	if stored := rig.Read(t, c.Abs(".cascade-ide/launch-profiles.toml")); !strings.Contains(stored,
		`active_profile = "slow"`) {
		t.Errorf("the file holds:\n%s", stored)
	}
}
