package welcomeview_test

import (
	"path/filepath"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/documentsview"
	"flightdeck/pfd/welcomeview"
)

func TestMain(m *testing.M) { rig.Main(m) }

func open(t *testing.T, dir string) *viewtest.Screen {
	c := viewtest.Cockpit(t, dir)
	return viewtest.PFD(t, c, func(w *pfd.Window) {
		documentsview.Add(w, c.Documents, c.Preferences)
		welcomeview.Add(w, c.Documents, c.Workspaces)
	})
}

func TestTheWelcomePageShowsWhileNoTabIsOpen(t *testing.T) {
	s := open(t, rig.Dir(t, map[string]string{"README.md": "# Hello"}))
	s.AwaitText("Start debugging | F5")
	s.Click("Read README.md")
	s.AwaitNoText("Start debugging")
	s.Press("Ctrl+W")
	s.AwaitText("Start debugging")
}

func TestOpenWorkspaceOffersFoldersAndSolutions(t *testing.T) {
	dir := rig.Dir(t, map[string]string{
		"here/a.txt": "", "other/Shop.sln": "", "other/notes.txt": "", "other/.git/HEAD": "", "other/src/a.cs": "",
	})
	s := open(t, filepath.Join(dir, "here"))
	s.Press("Ctrl+K", "Ctrl+O")
	s.Answer("oth")
	s.AwaitText("Open this folder | .. | folder | Shop.sln | open | src | folder")
	s.Type("missing/")
	s.AwaitText("no such file or directory")
}
