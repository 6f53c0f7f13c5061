package tracer_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/tracing/tracer"
)

// strand makes a build's folder in the cache as the earlier release did, with the files that the program then wrote.
func strand(t *testing.T, bin, build string, link func(from, to string) error, age time.Duration, written map[string]string) {
	dir := filepath.Join(store.CacheDir(), "tracers", "copies", store.Key(bin), build)
	rig.Write(t, filepath.Join(dir, "App.dll"), "woven")
	rig.Write(t, filepath.Join(dir, "App.pdb"), "woven")
	rig.Write(t, filepath.Join(dir, "Flightdeck.deps.json"),
		`{"targets": {"net": {"Flightdeck.Copies/1.0.0": {"runtimeTargets": {"../x/App.dll": {}}}}}}`)
	rig.Must(t, link(filepath.Join(bin, "App.runtimeconfig.json"), filepath.Join(dir, "App.runtimeconfig.json")))
	for name, content := range written {
		rig.Write(t, filepath.Join(dir, name), content)
		rig.Must(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-age)))
	}
}

func filesIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	rig.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = rig.Read(t, filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

func TestFilesStrandedInTheCacheGoBackAndOverwriteNothing(t *testing.T) {
	memory, err := os.MkdirTemp("/dev/shm", "flightdeck-test")
	rig.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(memory) })
	for name, cache := range map[string]string{"one file system": t.TempDir(), "two file systems": memory} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("XDG_CACHE_HOME", cache)
			want := map[string]string{
				"App.dll": "built", "App.runtimeconfig.json": "{}", "shop.db": "current", "logs/today.txt": "current",
			}
			bin := store.Resolve(rig.Dir(t, want))
			strand(t, bin, "a", os.Symlink, time.Hour, map[string]string{"visits.txt": "older", "uploads/one/a.png": "a"})
			strand(t, bin, "b", os.Symlink, time.Minute, map[string]string{
				"visits.txt": "newer", "shop.db": "stranded", "shop.db-wal": "its journal", "logs/today.txt": "stranded",
				"uploads/b.png": "b",
			})
			restored, err := tracer.RestoreStranded(t.Context())
			rig.Must(t, err)
			for name, content := range map[string]string{
				"visits.txt": "newer", "visits.txt.recovered-1": "older", "uploads/one/a.png": "a", "uploads/b.png": "b",
				"shop.db.recovered-1": "stranded", "shop.db.recovered-1-wal": "its journal",
				"logs/today.txt.recovered-1": "stranded",
			} {
				want[name] = content
			}
			if diff := cmp.Diff(want, filesIn(t, bin)); diff != "" || len(restored) != 7 {
				t.Errorf("%v were restored: %s", restored, diff)
			}
			if again, err := tracer.RestoreStranded(t.Context()); err != nil || len(again) > 0 {
				t.Errorf("a second time, %v were restored (%v)", again, err)
			}
		})
	}
}

func TestStrandedFilesWaitUntilTheirProgramIsKnown(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	bin := store.Resolve(rig.Dir(t, map[string]string{"App.dll": "built", "App.runtimeconfig.json": "{}"}))
	strand(t, bin, "a", os.Link, 0, map[string]string{"visits.txt": "kept"}) // as on Windows, where a link does not tell its target
	if restored, err := tracer.RestoreStranded(t.Context()); err != nil || len(restored) > 0 {
		t.Fatal(restored, err)
	}
	_, err := tracer.RestoreStrandedOf(t.Context(), launchjson.Config{"type": "coreclr", "program": filepath.Join(bin, "App.dll")})
	rig.Must(t, err)
	if diff := cmp.Diff(map[string]string{"App.dll": "built", "App.runtimeconfig.json": "{}", "visits.txt": "kept"},
		filesIn(t, bin)); diff != "" {
		t.Error(diff)
	}
}
