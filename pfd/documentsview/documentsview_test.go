package documentsview_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/pfd"
	"flightdeck/pfd/documentsview"
)

func TestMain(m *testing.M) { rig.Main(m) }

type scene struct {
	*viewtest.Screen
	c       *cockpit.Cockpit
	editors *documentsview.Editors
}

func show(t *testing.T, c *cockpit.Cockpit) *scene {
	s := &scene{c: c}
	s.Screen = viewtest.PFD(t, c, func(w *pfd.Window) { s.editors = documentsview.Add(w, c.Documents, c.Preferences) })
	return s
}

func open(t *testing.T) *scene {
	return show(t, viewtest.Cockpit(t, rig.Dir(t, map[string]string{
		"alpha.txt": "red fish\nblue fish\n", "beta.txt": "one fish\n", "old/beta.txt": "older\n",
	})))
}

// goTo opens a file through quick open.
func (s *scene) goTo(query, file string) {
	s.Press("Ctrl+P")
	s.Answer(query)
	s.awaitEditing(file)
}

func (s *scene) awaitEditing(file string) {
	s.Await("the keyboard to be in "+file, func() bool {
		return s.editors.Typing() && s.editors.Active().View().File() == s.c.Abs(file)
	})
}

func (s *scene) text(file string) string {
	document, _ := s.c.Documents.Lookup(file)
	return document.Text.String()
}

func TestAFileIsOpenedEditedAndSaved(t *testing.T) {
	s := open(t)
	s.goTo("alpha:2:6", "alpha.txt")
	s.Type("cat")
	s.AwaitText("alpha.txt | •")
	s.AwaitText("Ln 2, Col 9")
	s.Press("Ctrl+S")
	s.AwaitNoText("•")
	if saved := rig.Read(t, s.c.Abs("alpha.txt")); saved != "red fish\nblue catfish\n" {
		t.Errorf("the file holds %q", saved)
	}
}

func TestTheFirstFileTakesNoKeyBeforeItsCursorIsPlaced(t *testing.T) {
	s := open(t)
	s.Await("the last session to be restored", func() bool { return !s.editors.Editors.Restoring })
	var listed atomic.Bool
	placing := make(chan struct{})
	place := sync.OnceFunc(func() { close(placing) })
	defer place()
	s.c.Documents.SubscribeInline(func([]documents.Document) {
		listed.Store(true)
		<-placing
	})
	s.Press("Ctrl+P")
	s.Answer("alpha:2:6")
	s.Await("the file to be read", listed.Load)
	s.Await("the view to learn of the file", func() bool { return true })
	if s.editors.Typing() {
		t.Errorf("a key would go to %v", s.editors.Active().View().Caret())
	}
	place()
	s.awaitEditing("alpha.txt")
	if at := s.editors.Active().View().Caret(); at.Line != 2 || at.Column != 6 {
		t.Errorf("a key would go to %v", at)
	}
}

func TestGoToLineActsBeforeTheNextKey(t *testing.T) {
	s := open(t)
	s.goTo("alpha", "alpha.txt")
	s.Press("Ctrl+G")
	s.Type("2")
	s.Press("Enter")
	if !s.editors.Typing() || s.editors.Active().View().Caret().Line != 2 {
		t.Errorf("the next key would not go to line 2; the screen shows %s", s)
	}
}

func TestSaveActsOnTheTabThatWasActiveAtTheKey(t *testing.T) {
	s := open(t)
	s.goTo("beta.txt", "beta.txt")
	s.Type("unsaved ")
	s.goTo("alpha", "alpha.txt")
	s.Type("saved ")
	s.Press("Ctrl+S", "Ctrl+Tab")
	s.Await("alpha.txt to be saved", func() bool { return strings.HasPrefix(rig.Read(t, s.c.Abs("alpha.txt")), "saved ") })
	if beta := rig.Read(t, s.c.Abs("beta.txt")); beta != "one fish\n" {
		t.Errorf("beta.txt was saved too: %q", beta)
	}
}

func TestAFileIsReopenedInAChosenEncoding(t *testing.T) {
	s := show(t, viewtest.Cockpit(t, rig.Dir(t, map[string]string{
		"greeting.txt": "\xcf\xf0\xe8\xe2\xe5\xf2\n", "wide.txt": "a\x00\n\x00",
	})))
	s.goTo("greeting", "greeting.txt")
	s.AwaitText("Windows-1252")
	s.Run("file.reopenWithEncoding")
	s.Answer("Windows-1251")
	s.Await("the Russian text", func() bool { return s.text("greeting.txt") == "Привет\n" })
	s.AwaitText("Windows-1251")

	s.Press("Ctrl+P")
	s.Answer("wide")
	s.Await("wide.txt to be refused", func() bool { return s.c.Documents.LastBinaryFile() != "" })
	s.Run("file.openWithEncoding")
	s.Press("Enter")
	s.Answer("UTF-16 LE")
	s.awaitEditing("wide.txt")
	s.AwaitText("UTF-16 LE")
}

func TestClosingUnsavedWorkAsksFirst(t *testing.T) {
	s := open(t)
	s.goTo("alpha", "alpha.txt")
	s.Type("x")
	s.Press("Ctrl+W")
	s.Answer("Cancel")
	s.awaitEditing("alpha.txt")
	s.Press("Ctrl+W")
	s.Answer("Discard")
	s.AwaitNoText("alpha.txt")
	s.Press("Ctrl+Shift+T")
	s.awaitEditing("alpha.txt")
	if s.text("alpha.txt") != "red fish\nblue fish\n" {
		t.Errorf("the file was reopened as %q", s.text("alpha.txt"))
	}
}

func TestFindReplacesInTheFileAndSearchInTheWorkspace(t *testing.T) {
	s := open(t)
	s.goTo("alpha", "alpha.txt")
	s.Press("Ctrl+H")
	s.Type("fish")
	s.AwaitText("1 of 2")
	s.Press("Tab")
	s.Type("bird")
	s.Press("Ctrl+Alt+Enter", "Escape")
	if s.text("alpha.txt") != "red bird\nblue bird\n" {
		t.Fatalf("the text is %q", s.text("alpha.txt"))
	}
	s.Press("Ctrl+Shift+F")
	s.Type("fish")
	s.AwaitText("1 match in 1 file | beta.txt") // the unsaved text is searched, and not the file
	s.Press("Enter")
	s.awaitEditing("beta.txt")
}

func TestTheSplitAndTheCursorsComeBackAtTheNextStart(t *testing.T) {
	s := open(t)
	s.goTo("beta.txt", "beta.txt")
	s.goTo("old/beta.txt", "old/beta.txt")
	s.AwaitText("old/beta.txt") // two files with one name show their folders
	s.goTo("alpha:2:3", "alpha.txt")
	s.Press("Ctrl+Alt+Right")
	s.Close()
	s.c.Close()

	s = show(t, viewtest.Reopen(t, s.c.Root))
	s.awaitEditing("alpha.txt")
	s.AwaitText("Ln 2, Col 3")
	if panes := s.editors.Editors.Panes(); len(panes[0].Tabs()) != 2 || len(panes[1].Tabs()) != 1 ||
		s.editors.Editors.Active() != panes[1] {
		t.Errorf("the screen shows %s", s)
	}
}
