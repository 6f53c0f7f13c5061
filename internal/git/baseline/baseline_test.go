package baseline_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"flightdeck/internal/git/baseline"
	"flightdeck/internal/testkit/rig"
)

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	identity := []string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"}
	if out, err := exec.Command("git", append(identity, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("git %q: %v\n%s", args, err, out)
	}
}

// differing gives each file with its content in the base.
func differing(t *testing.T, dir string, also ...string) (described []string) {
	t.Helper()
	base, err := baseline.Open(t.Context(), filepath.Join(dir, "sub"), baseline.Head)
	rig.Must(t, err)
	files, err := base.Differing(t.Context(), also)
	rig.Must(t, err)
	for _, file := range files {
		contents, err := base.Read(t.Context(), slices.DeleteFunc([]string{file.Object}, func(object string) bool { return object == "" }))
		rig.Must(t, err)
		described = append(described, fmt.Sprintf("%s %q %v", filepath.Base(file.Path), contents, file.Special))
	}
	return described
}

func TestOnlyFilesWithOtherContentDiffer(t *testing.T) {
	dir := rig.Dir(t, map[string]string{
		".gitignore": "*.log\n", "sub/é \"x\"\n.cs": "odd", "deleted": "", "touched": "same", "undone": "same", "unlisted": "same", "[open]": "saved",
	})
	at := func(name string) string { return filepath.Join(dir, name) }
	git(t, dir, "init")
	git(t, dir, "add", "deleted")
	if got := differing(t, dir); len(got) != 7 || got[2] != "deleted [] false" {
		t.Errorf("before the first commit, the files are %q", got)
	}
	git(t, dir, "add", "--all")
	git(t, dir, "commit", "--message", "first")

	rig.Write(t, at("sub/é \"x\"\n.cs"), "even")
	rig.Write(t, at("undone"), "staged")
	rig.Write(t, at("fleeting"), "staged")
	git(t, dir, "add", "undone", "fleeting")
	git(t, dir, "rm", "--cached", "unlisted")
	for name, content := range map[string]string{"undone": "same", "new": "", "ignored.log": ""} {
		rig.Write(t, at(name), content)
	}
	rig.Must(t, os.Remove(at("deleted")))
	rig.Must(t, os.Remove(at("fleeting")))
	rig.Must(t, os.Symlink("touched", at("link")))
	rig.Must(t, os.Chtimes(at("touched"), time.Time{}, time.Unix(1e9, 0)))
	index := rig.Read(t, at(".git/index"))

	want := []string{`[open] ["saved"] false`, `deleted [""] false`, "link [] true", "new [] false", "é \"x\"\n.cs [\"odd\"] false"}
	if got := differing(t, dir, at("[open]"), at("ignored.log"), filepath.Dir(dir)); !slices.Equal(got, want) {
		t.Errorf("the files are %q", got)
	}
	if rig.Read(t, at(".git/index")) != index {
		t.Error("the index was written")
	}

	git(t, dir, "branch", "other")
	if names, err := baseline.Branches(t.Context(), dir); err != nil || !slices.Equal(names, []string{"other"}) {
		t.Errorf("the other branches are %q: %v", names, err)
	}
}
