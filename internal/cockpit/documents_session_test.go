package cockpit_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

// reopen opens a folder as the windows do, and waits for the last run's work.
func reopen(t *testing.T, dir string) *cockpit.Cockpit {
	t.Helper()
	c := openWith(t, cockpit.Options{Path: dir, GUI: true})
	rig.Eventually(t, "the restoration", func() bool { return c.Documents.Restored.Get() != nil })
	return c
}

func journalsOf(c *cockpit.Cockpit) []string {
	found, _ := filepath.Glob(filepath.Join(store.PersonalDir(c.Root), "unsaved", "*", "*.journal"))
	return found
}

func TestUnsavedWorkAndTheLayoutComeBackOnlyInTheWindows(t *testing.T) {
	dir := rig.Dir(t, map[string]string{"a.txt": "\xff\n", "b.txt": "b", "gone.txt": "g", "theirs.txt": "t"})
	c := reopen(t, dir)
	for _, file := range []string{"a.txt", "gone.txt", "theirs.txt"} {
		insertAt(t, c, file, 1, "my ")
	}
	layout := documents.Layout{
		Active: 1, Panes: []documents.PaneLayout{
			{}, {Tabs: []documents.TabLayout{{File: c.Abs("b.txt"), Line: 1, Column: 2, Top: 1}}},
		},
	}
	c.Documents.Arrange(layout)
	if second := reopen(t, dir); slices.ContainsFunc(second.Documents.Get(), func(o documents.Document) bool { return o.Dirty }) {
		t.Fatal("a second cockpit took the work of one that is running")
	}
	c.Close()
	rig.Must(t, os.Remove(c.Abs("gone.txt")))
	rig.Write(t, c.Abs("theirs.txt"), "changed meanwhile")

	headless := openWith(t, cockpit.Options{Path: dir})
	insertAt(t, headless, "a.txt", 1, "an agent's ")
	expectBuffer(t, headless, "a.txt", "an agent's ÿ\n", true)
	headless.Close()

	c = reopen(t, dir)
	expectBuffer(t, c, "a.txt", "my ÿ\n", true)
	expectBuffer(t, c, "b.txt", "b", false)
	expectBuffer(t, c, "gone.txt", "my g", true)
	expectBuffer(t, c, "theirs.txt", "my t", true)
	if got := *c.Documents.Restored.Get(); !reflect.DeepEqual(got, layout) {
		t.Fatalf("the layout is %+v", got)
	}
	expectRefusal(t, c.Documents.SaveAll(), "save_conflict", "theirs.txt")
	expectDisk(t, c, "gone.txt", "my g")
	c.Documents.Close("theirs.txt")
	c.Close()
	if left := journalsOf(c); len(left) > 0 {
		t.Fatalf("saved and discarded work is still kept in %v", left)
	}
}

func TestAJournalThatWasCutShortGivesWhatIsWhole(t *testing.T) {
	dir := rig.Dir(t, map[string]string{"a.txt": ""})
	c := reopen(t, dir)
	insertAt(t, c, "a.txt", 1, "first")
	journal := rig.Await(t, "the journal", func() ([]string, bool) { found := journalsOf(c); return found, len(found) == 1 })[0]
	insertAt(t, c, "a.txt", 1, "second ")
	c.Close()
	whole := rig.Read(t, journal)
	rig.Write(t, journal, whole[:len(whole)-3])
	expectBuffer(t, reopen(t, dir), "a.txt", "first", true)
}

func TestRecentWorkspacesAreTheOthersThatStillExist(t *testing.T) {
	kept, removed := reopen(t, rig.Dir(t, nil)), reopen(t, rig.Dir(t, nil))
	kept.Close()
	removed.Close()
	rig.Must(t, os.RemoveAll(removed.Root))
	c := reopen(t, rig.Dir(t, nil))
	if recent, err := c.Documents.RecentWorkspaces(); err != nil || !slices.Contains(recent, kept.Root) ||
		slices.Contains(recent, removed.Root) || slices.Contains(recent, c.Root) {
		t.Fatalf("got %v, %v", recent, err)
	}
}
