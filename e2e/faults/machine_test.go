//go:build linux

package faults

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

func TestTheWorkspaceIsDeleted(t *testing.T) {
	t.Parallel()
	dir := workspace(t)
	c := open(t, dir, options{})
	c.Call("open_file", args{"file": "App/Program.cs"})
	c.draft("Unsaved")
	c.awaitType("Unsaved")
	elsewhere := filepath.Join(t.TempDir(), "moved")
	rig.Must(t, os.Rename(dir, elsewhere))
	c.awaitAlert("deleted or moved")
	rig.Must(t, os.Rename(elsewhere, dir))
	c.Await("get_cockpit_state", nil, "data.alerts", "[]")
	c.draft("Back")
	c.awaitType("Back")

	rig.Eventually(t, "the folder to go", func() bool { return os.RemoveAll(dir) == nil })
	c.awaitAlert("deleted or moved")
	c.Call("save_file", args{"file": "App/Notes.cs"})
	if saved := rig.Read(t, c.path("App/Notes.cs")); !strings.Contains(saved, "class Unsaved") {
		t.Fatalf("the file holds %q", saved)
	}
	c.quit()
}

func TestADamagedCache(t *testing.T) {
	t.Parallel()
	dir, random := workspace(t), moments(t)
	work := func() {
		c := open(t, dir, options{})
		c.awaitType("Notes")
		c.debugs()
		c.Call("get_cockpit_state", nil).Expect(t, "data.alerts", "[]", "data.analysis", "ready")
		c.quit()
	}
	work()
	damaged := 0
	rig.Must(t, filepath.WalkDir(store.WorkspaceCacheDir(dir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content := rig.Read(t, path)
		damaged++
		return os.WriteFile(path, []byte(content[:random.IntN(len(content)+1)]+"\x00\xff"), 0o600)
	}))
	if damaged < 2 {
		t.Fatalf("the cache had %d files", damaged)
	}
	work()
}

func TestTheSDKIsUpgradedUnderneath(t *testing.T) {
	t.Parallel()
	sdks := []dotnet.SDK{rig.SDK(t)}
	for _, root := range filepath.SplitList(os.Getenv("FLIGHTDECK_TEST_RUNTIMES")) {
		sdk, err := dotnet.At(root)
		rig.Must(t, err)
		sdks = append(sdks, sdk)
	}
	slices.SortFunc(sdks, func(a, b dotnet.SDK) int { return b.Major() - a.Major() })
	if len(sdks) < 2 {
		t.Fatal("this needs a second SDK: run make test, or source scripts/env.sh")
	}
	current := filepath.Join(t.TempDir(), "current")
	rig.Must(t, os.Symlink(sdks[1].Root, current))
	c := open(t, workspace(t), options{env: []string{"DOTNET_ROOT=" + current}})
	c.draft("Unsaved")
	c.awaitType("Unsaved")
	old := c.child(sdks[1].Dir())

	rig.Must(t, os.Symlink(sdks[0].Root, current+".new"))
	rig.Must(t, os.Rename(current+".new", current))
	c.awaitAlert("SDK is now " + sdks[0].Version)
	awaitEnd(t, "the old SDK's server", old)
	c.awaitType("Unsaved")
	c.Await("get_cockpit_state", nil, "data.analysis", "ready")
	c.debugs()
	c.quit()
}

// noWatches makes inotify_add_watch fail as it does at the user's limit, for this thread and its children.
func noWatches() error {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_INOTIFY_ADD_WATCH, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSPC)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER,
		uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}

func TestNoInotifyWatchesAreLeft(t *testing.T) {
	t.Parallel()
	c := open(t, workspace(t), options{restrict: noWatches})
	c.awaitAlert("fs.inotify.max_user_watches")
	c.awaitType("Notes")
	rig.Write(t, c.path("App/Outside.cs"), "class Outside { }")
	rig.Write(t, c.path(".cascade-ide/launch-profiles.toml"),
		"version = 1\nactive_profile = 'mine'\n[profiles.mine]\nproject = 'App/App.csproj'\n")
	c.awaitType("Outside")
	c.Await("get_cockpit_state", nil, "data.launch_profile", "mine")
	c.quit()
}
