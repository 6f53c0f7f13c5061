package solutionview_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/documentsview"
	"flightdeck/pfd/solutionview"
	"flightdeck/ui"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestFilesAreCreatedRenamedAndDeletedInTheExplorer(t *testing.T) {
	c := viewtest.Cockpit(t, viewtest.Program(t, map[string]string{"App/Program.cs": "return 0;"}))
	s := viewtest.PFD(t, c, func(w *pfd.Window) {
		solutionview.Add(w, c.Solution, c.Explorer, c.Documents, c.Build)
		documentsview.Add(w, c.Documents, c.Preferences)
	})
	s.AwaitText(fmt.Sprintf(".NET %d", rig.SDK(t).Major()))
	rig.Must(t, c.Documents.Open("App/Program.cs", 1, 1))
	s.Await("the explorer to reveal the editor's file", func() bool {
		return slices.ContainsFunc(viewtest.All[*ui.Label](s), func(l *ui.Label) bool {
			return l.Text == "Program.cs" && l.Tone == ui.Cyan
		})
	})

	s.Press("Ctrl+N")
	s.AwaitText("Name of the new file in App")
	s.Answer("Order.cs")
	s.AwaitText("Order.cs | Program.cs")
	s.AwaitText("Program.cs | Order.cs | ×") // its tab is at the front

	s.Press("Ctrl+Shift+E", "F2")
	s.Answer("Basket.cs")
	s.AwaitText("Basket.cs | Program.cs")
	if !c.Documents.Exists("App/Basket.cs") || c.Documents.Exists("App/Order.cs") {
		t.Fatal("the file on disk was not renamed")
	}

	s.Press("Ctrl+Shift+E", "Delete")
	s.Answer("") // a stray Enter keeps it
	s.Press("Ctrl+Shift+E", "Delete")
	s.Answer("Move Basket.cs to the trash")
	s.Await("the file to be deleted", func() bool { return !c.Documents.Exists("App/Basket.cs") })
	if kept := rig.Read(t, filepath.Join(os.Getenv("XDG_DATA_HOME"), "Trash/files/Basket.cs")); !strings.Contains(kept, "class Order") {
		t.Errorf("the trash holds %q", kept)
	}
}
