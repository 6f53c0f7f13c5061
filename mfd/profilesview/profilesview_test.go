package profilesview_test

import (
	"slices"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/mfd"
	"flightdeck/mfd/profilesview"
	"flightdeck/ui"
)

func TestMain(m *testing.M) { rig.Main(m) }

const launchSettings = `{"profiles": {
	"quick": {"commandName": "Project"},
	"slow": {"commandName": "Project", "commandLineArgs": "--slow"}
}}`

func open(t *testing.T) (*cockpit.Cockpit, *viewtest.Screen) {
	c := viewtest.Cockpit(t, viewtest.Program(t, map[string]string{"App/Properties/launchSettings.json": launchSettings}))
	s := viewtest.MFD(t, c, func(w *mfd.Window) { profilesview.Add(w, c.Profiles, c.Solution, c.Run) })
	s.AwaitText("quick | active | slow")
	return c, s
}

func TestAnEditIsMarkedUntilItIsSaved(t *testing.T) {
	_, s := open(t)
	s.Press("Down", "Enter", "End")
	s.Type("er")
	s.AwaitText("slow | unsaved")
	s.Press("Ctrl+S")
	s.AwaitText("quick | active | slower")
}

func TestAProfileIsDuplicatedAndMadeActive(t *testing.T) {
	c, s := open(t)
	s.Click("slow")
	s.Click("Duplicate")
	s.Await("the form to show the copy", func() bool { return viewtest.All[*ui.Entry](s)[0].Text == "slow copy" })
	s.Click("Make active")
	s.AwaitText("slow copy | active")
	if active, err := c.Profiles.Get().Find(""); err != nil || !slices.Equal(active.ProgramArgs, []string{"--slow"}) {
		t.Errorf("the active profile is %+v, %v", active, err)
	}
}

func TestAProfileIsDeletedOnlyAfterAQuestion(t *testing.T) {
	c, s := open(t)
	s.Click("Delete")
	s.Answer("Keep it")
	s.Click("slow")
	s.Click("Delete")
	s.Answer("Delete slow")
	s.Await("only the other profile to be left", func() bool {
		left := c.Profiles.Get().Profiles
		return len(left) == 1 && left[0].ID == "quick"
	})
}
