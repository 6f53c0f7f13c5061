package roslyn_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

func TestFoldersThatGitIgnoresAreNotWatchedButStillCompiled(t *testing.T) {
	rig.Slow(t)
	others := proc.Children()
	root := rig.Dir(t, map[string]string{
		"nuget.config": noFeeds, ".gitignore": "data/\nMade/\nobj/\nlater/\n.cache/\n", "data/deep/x.txt": "",
		"Lib/Lib.csproj": library, "Lib/Own/A.cs": "class A { }", "Lib/Made/B.cs": "class B { }",
	})
	rig.Must(t, exec.Command("git", "init", root).Run())
	w := open(t, root, roslyn.Options{})
	w.await(roslyn.Ready)
	server := newServer(t, others)

	w.write("later/deep/x.txt", "")
	w.write("Lib/Made/B.cs", "class C { }")
	rig.Must(t, os.Rename(filepath.Join(root, "Lib/Own"), filepath.Join(root, "Lib/Moved")))
	w.awaitTypes("A", "C")
	w.write("Lib/Moved/A.cs", "class D { }")
	w.awaitTypes("C", "D")

	var watches string
	queues, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fdinfo/*", server.Pid()))
	for _, queue := range queues {
		content, _ := os.ReadFile(queue) // it may have been closed meanwhile
		watches += string(content)
	}
	for folder, want := range map[string]bool{
		".": true, "Lib/Moved": true, ".git": false, "data": false, "data/deep": false, "later": false, "Lib/Made": false, "Lib/obj": false,
	} {
		var stat syscall.Stat_t
		rig.Must(t, syscall.Stat(filepath.Join(root, folder), &stat))
		if strings.Contains(watches, fmt.Sprintf(" ino:%x ", stat.Ino)) != want {
			t.Errorf("%s is watched: %v", folder, !want)
		}
	}
}
