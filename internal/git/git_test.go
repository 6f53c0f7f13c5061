package git_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"flightdeck/internal/git"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/text"
)

func TestChangesAndFiles(t *testing.T) {
	dir := rig.Dir(t, map[string]string{"sub/a.txt": "1\n2\n3\n", ".gitignore": "*.log\n", "x.log": ""})
	for _, args := range [][]string{{"init"}, {"add", "."}, {"-c", "user.name=test", "-c", "user.email=test@localhost",
		"-c", "commit.gpgsign=false", "commit", "-m", "first"}} {
		rig.Must(t, exec.Command("git", append([]string{"-C", dir}, args...)...).Run())
	}
	rig.Write(t, filepath.Join(dir, "né w.txt"), "new")
	got := git.Changes(t.Context(), filepath.Join(dir, "sub", "a.txt"), text.New("1\r\ntwo\r\n3\r\n"), "")
	if want := []text.Hunk{{Old: 2, OldCount: 1, New: 2, NewCount: 1}}; !slices.Equal(got, want) {
		t.Errorf("the changes are %v", got)
	}
	if got := git.Changes(t.Context(), filepath.Join(dir, "né w.txt"), text.New("new"), ""); got != nil {
		t.Errorf("a file that was never committed has the changes %v", got)
	}
	if got := slices.Sorted(slices.Values(git.Files(t.Context(), dir))); !slices.Equal(got,
		[]string{".gitignore", "né w.txt", "sub/a.txt"}) {
		t.Errorf("the files are %q", got)
	}
}
