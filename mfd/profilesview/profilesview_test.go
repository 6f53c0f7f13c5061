package profilesview_test

import (
	"slices"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/mfd"
	"flightdeck/mfd/profilesview"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestAProfileIsRenamedDuplicatedActivatedAndDeleted(t *testing.T) {
	c := viewtest.Cockpit(t, viewtest.Program(t, map[string]string{
		"App/Properties/launchSettings.json": `{"profiles": {"quick": {"commandName": "Project"}, "slow": {"commandName": "Project", "commandLineArgs": "--slow"}}}`,
	}))
	s := viewtest.MFD(t, c, func(w *mfd.Window) { profilesview.Add(w, c.Profiles, c.Solution, c.Run) })
	s.AwaitText("quick | active | slow")

	s.Press("Down", "Enter", "End")
	s.Type("er")
	s.AwaitText("slow | unsaved")
	s.Press("Ctrl+S")
	s.AwaitText("quick | active | slower")

	s.Click("Duplicate")
	s.AwaitText("slower copy")
	s.Click("Make active")
	s.AwaitText("slower copy | active")
	if active, err := c.Profiles.Get().Find(""); err != nil || !slices.Equal(active.ProgramArgs, []string{"--slow"}) {
		t.Errorf("the active profile is %+v, %v", active, err)
	}

	s.Click("quick")
	s.Click("Delete")
	s.Answer("Delete quick")
	s.AwaitNoText("quick")
}
