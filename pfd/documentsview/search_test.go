package documentsview_test

import (
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/documentsview"
)

func TestASearchTakesMasksAndAFolderAndLeavesOutMinifiedFiles(t *testing.T) {
	c := viewtest.Cockpit(t, rig.Dir(t, map[string]string{
		"src/a.cs": "needle", "src/b.js": "needle", "tests/c.cs": "needle",
		"web/lib.min.js": "needle", "web/bundle.js": "needle;" + strings.Repeat("x=1;", 300),
	}))
	s := viewtest.PFD(t, c, func(w *pfd.Window) { documentsview.Add(w, c.Documents, c.Preferences) })
	s.Press("Ctrl+Shift+H")
	s.Type("needle")
	s.AwaitText("3 matches in 3 files")
	s.Click("Minified")
	s.AwaitText("5 matches in 5 files")
	s.Press("Tab")
	s.Type("pin")
	s.Press("Tab")
	s.Type("*.cs")
	s.AwaitText("2 matches in 2 files")
	s.Press("Tab")
	s.Type("sr")
	s.AwaitText("The workspace has no folder sr")
	s.Type("c")
	s.AwaitText("1 match in 1 file")
	s.Press("Ctrl+Alt+Enter")
	s.AwaitText("Nothing found")
	for file, want := range map[string]string{"src/a.cs": "pin", "src/b.js": "needle", "tests/c.cs": "needle"} {
		if document, err := c.Documents.Read(file); err != nil || document.Text.String() != want {
			t.Errorf("%s does not hold %q: %v", file, want, err)
		}
	}
}
