package store_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/windows"

	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

// folderWith does not use t.TempDir, which fails the test under Wine 8, where os.RemoveAll cannot delete a file.
func folderWith(t *testing.T, file, content string) string {
	dir, err := os.MkdirTemp("", "store")
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, store.RemoveAll(dir)) })
	rig.Write(t, filepath.Join(dir, file), content)
	return store.Resolve(dir)
}

func TestWindowsSavesOnceAnotherProgramLetsGo(t *testing.T) {
	file := filepath.Join(folderWith(t, "held.txt", "old"), "held.txt")
	scanner, err := os.Open(file) // Go opens a file so that it cannot be replaced meanwhile
	rig.Must(t, err)
	if err := store.Write(file, []byte("lost")); err == nil || !strings.Contains(err.Error(), "held.txt") || rig.Read(t, file) != "old" {
		t.Fatalf("saving a file that stays held gave %v, and left %q", err, rig.Read(t, file))
	}
	time.AfterFunc(100*time.Millisecond, func() { _ = scanner.Close() })
	rig.Must(t, store.Write(file, []byte("new")))
	if got := rig.Read(t, file); got != "new" {
		t.Errorf("the file holds %q", got)
	}
	if attributes, err := windows.GetFileAttributes(windows.StringToUTF16Ptr(file)); err != nil || attributes&windows.FILE_ATTRIBUTE_HIDDEN != 0 {
		t.Errorf("the saved file has the attributes %#x (%v)", attributes, err)
	}
}

func TestWindowsPathsAreSpelledAsOnDisk(t *testing.T) {
	deep := strings.Repeat("A Long Folder's Name/", 15) + "Price List.cs"
	root := folderWith(t, deep, "")
	for written, want := range map[string]string{
		strings.ToLower(filepath.Join(root, deep)):    filepath.Join(root, deep),
		filepath.Join(root, "a long FOLDER'S name/*"): filepath.Join(root, "A Long Folder's Name/*"),
		filepath.Join(root, "NEW/file.cs"):            filepath.Join(root, "NEW/file.cs"),
		strings.ToUpper(root):                         root,
		`q:\Elsewhere`:                                `q:\Elsewhere`,
	} {
		if got := store.Spelled(root, written); got != want {
			t.Errorf("%s is spelled %s, want %s", written, got, want)
		}
	}
}

func TestWindowsWatchesATreeThroughItsRoot(t *testing.T) {
	root := folderWith(t, "src/Core/a.cs", "")
	watcher := store.NewTreeWatcher(root)
	defer watcher.Close()
	var changes atomic.Int32
	watcher.File(filepath.Join(root, "src/Core/a.cs"), func() { changes.Add(1) })
	for _, change := range []func() error{
		func() error { return store.Write(filepath.Join(root, "src/Core/a.cs"), []byte("new")) },
		func() error { return os.Rename(filepath.Join(root, "src"), filepath.Join(root, "source")) },
		func() error { return os.Rename(filepath.Join(root, "source"), filepath.Join(root, "src")) },
	} {
		changes.Store(0)
		rig.Must(t, change())
		rig.Eventually(t, "the change to be heard of", func() bool { return changes.Load() > 0 })
	}
}
