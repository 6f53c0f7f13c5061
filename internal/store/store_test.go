package store_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestWriteKeepsLinksAndPermissions(t *testing.T) {
	dir := rig.Dir(t, map[string]string{"real": "old"})
	target, link := filepath.Join(dir, "real"), filepath.Join(dir, "link")
	rig.Must(t, errors.Join(os.Chmod(target, 0o750), os.Symlink("real", link), store.Write(link, []byte("new"))))
	info, err := os.Stat(target)
	rig.Must(t, err)
	if to, _ := os.Readlink(link); to != "real" || rig.Read(t, target) != "new" || info.Mode().Perm() != 0o750 {
		t.Fatalf("link to %q, content %q, mode %v", to, rig.Read(t, target), info.Mode())
	}
	rig.Must(t, os.Chmod(target, 0o444))
	if err := store.Write(link, []byte("lost")); !errors.Is(err, fs.ErrPermission) || rig.Read(t, target) != "new" {
		t.Fatalf("a read-only file gave %v", err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 2 {
		t.Fatalf("left behind: %v", entries)
	}
}

func TestWritersLoseNothing(t *testing.T) {
	record := store.Record[[]int]{Path: filepath.Join(t.TempDir(), "new", "list.json"), Version: 1}
	var writers sync.WaitGroup
	for n := range 20 {
		writers.Go(func() {
			if err := record.Update(func(list *[]int) { *list = append(*list, n) }); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if list, err := record.Load(); err != nil || len(list) != 20 {
		t.Fatalf("got %v, %v", list, err)
	}
}

func TestUpdateStartsOverWhenAnEditorSaves(t *testing.T) {
	path := filepath.Join(rig.Dir(t, map[string]string{"f": "a"}), "f")
	rig.Must(t, store.Update(path, func(old []byte) ([]byte, error) {
		if string(old) == "a" {
			rig.Must(t, os.WriteFile(path, []byte("ab"), 0o600))
		}
		return append(old, 'c'), nil
	}))
	if got := rig.Read(t, path); got != "abc" {
		t.Fatalf("got %q", got)
	}
}

func TestAnUnreadableRecordIsLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		"{\n\"version\": 2, \"data\": {}}":  "version 2 is newer",
		"{\n\"version\": 1,\n\"data\": [1,": "r.json:3: unexpected end",
		"{\"version\": 1,\n\"data\": true}": `r.json:2: "data" cannot be a JSON bool`,
	} {
		record := store.Record[[]int]{Path: filepath.Join(rig.Dir(t, map[string]string{"r.json": content}), "r.json"),
			Version: 1}
		if err := record.Save([]int{1}); !strings.Contains(fmt.Sprint(err), want) || rig.Read(t, record.Path) != content {
			t.Errorf("%s: got %v, want %s", content, err, want)
		}
	}
}

func TestDecodeText(t *testing.T) {
	for _, saved := range []string{
		"aé\n", "\xef\xbb\xbfaé\n", "a\xe9\n", "aé\r", "\xff\xfea\x00\xe9\x00\n\x00", "\xfe\xff\x00a\x00\xe9\x00\n",
	} {
		if got := string(store.DecodeText([]byte(saved))); got != "aé\n" {
			t.Errorf("%q read as %q", saved, got)
		}
	}
}

func TestReadTextNamesAnEncodingThatIsNotDetected(t *testing.T) {
	for _, saved := range []string{"a\x00\n\x00", "\xff\xfe\x00\x00a\x00\x00\x00"} {
		path := filepath.Join(rig.Dir(t, map[string]string{"f.json": saved}), "f.json")
		if _, err := store.ReadText(path); !strings.Contains(fmt.Sprint(err), "f.json:1: it holds a NUL character") {
			t.Errorf("%q: %v", saved, err)
		}
	}
}

func TestReadRefusesAHugeFile(t *testing.T) {
	path := filepath.Join(rig.Dir(t, map[string]string{"f": ""}), "f")
	rig.Must(t, os.Truncate(path, store.MaxSize+1))
	if _, err := store.Read(path); !strings.Contains(fmt.Sprint(err), "too large") {
		t.Fatalf("got %v", err)
	}
}

func TestResolveFollowsALinkToNothing(t *testing.T) {
	dir := rig.Dir(t, nil)
	rig.Must(t, errors.Join(os.Symlink("../elsewhere/new", filepath.Join(dir, "link")),
		os.Symlink("loop", filepath.Join(dir, "loop"))))
	if got, want := store.Resolve(filepath.Join(dir, "link", "f")),
		filepath.Join(dir, "..", "elsewhere", "new", "f"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := store.Resolve(filepath.Join(dir, "loop")); got != filepath.Join(dir, "loop") {
		t.Errorf("a loop gave %s", got)
	}
}

func TestWatcherFollowsAFileThroughItsLife(t *testing.T) {
	dir := rig.Dir(t, nil)
	path := filepath.Join(dir, "a", "b", "f")
	watcher := store.NewWatcher()
	defer watcher.Close()
	var seen atomic.Value
	watcher.File(path, func() {
		content, _ := os.ReadFile(path)
		seen.Store(string(content))
	})
	for _, content := range []string{"created", "replaced", "", "back"} {
		if content == "" {
			rig.Must(t, os.RemoveAll(filepath.Join(dir, "a")))
		} else {
			rig.Write(t, path, content)
		}
		rig.Eventually(t, "the watcher to see "+content, func() bool { return seen.Load() == content })
	}
}

func TestWatcherNamesAFoldersEntries(t *testing.T) {
	dir := rig.Dir(t, nil)
	watcher := store.NewWatcher()
	defer watcher.Close()
	var named atomic.Bool
	watcher.Dir(dir, func(paths []string) { named.CompareAndSwap(false, slices.Contains(paths, filepath.Join(dir, "f"))) })
	rig.Write(t, filepath.Join(dir, "f"), "x")
	rig.Eventually(t, "the new entry", named.Load)
}
