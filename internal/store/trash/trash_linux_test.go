package trash_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/store/trash"
	"flightdeck/internal/testkit/rig"
)

func TestNothingInTheTrashIsOverwritten(t *testing.T) {
	data, dir := t.TempDir(), rig.Dir(t, map[string]string{"kept/a.txt": "kept"})
	t.Setenv("XDG_DATA_HOME", data)
	file := filepath.Join(dir, "né 100%.cs")
	for _, content := range []string{"first", "second"} {
		rig.Write(t, file, content)
		rig.Must(t, trash.Move(file))
	}
	for name, want := range map[string]string{"né 100%.cs": "first", "né 100%.cs.2": "second"} {
		note := rig.Read(t, filepath.Join(data, "Trash/info", name+".trashinfo"))
		if got := rig.Read(t, filepath.Join(data, "Trash/files", name)); got != want ||
			!strings.HasPrefix(note, "[Trash Info]\nPath="+dir+"/n%C3%A9%20100%25.cs\nDeletionDate=2") {
			t.Errorf("%s holds %q, with the note %q", name, got, note)
		}
	}

	rig.Must(t, os.Symlink(filepath.Join(dir, "kept"), filepath.Join(dir, "link")))
	rig.Must(t, trash.Move(filepath.Join(dir, "link")))
	t.Setenv("XDG_DATA_HOME", filepath.Join(dir, "kept/a.txt")) // no folder can be made in a file
	if err := trash.Move(filepath.Join(dir, "kept")); err == nil || rig.Read(t, filepath.Join(dir, "kept/a.txt")) != "kept" {
		t.Errorf("without a trash: %v", err)
	}
}
