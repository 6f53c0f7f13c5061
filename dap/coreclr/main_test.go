//go:build linux

package coreclr_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// onEachRuntime runs a test with the adapter and the fixtures built by each SDK, and running on its runtime.
func onEachRuntime(t *testing.T, test func(*testing.T, dotnet.SDK)) {
	t.Parallel()
	roots := filepath.SplitList(os.Getenv("FLIGHTDECK_TEST_RUNTIMES"))
	if len(roots) == 0 {
		t.Fatal("FLIGHTDECK_TEST_RUNTIMES must list the folders of the other .NET SDKs; `make test` sets it")
	}
	if !rig.Long() { // the usual run meets the oldest runtime in TestAnOlderRuntimeThanTheAdapters
		roots = nil
	}
	for _, root := range append(roots, rig.SDK(t).Root) {
		sdk, err := dotnet.At(root)
		rig.Must(t, err)
		t.Run(fmt.Sprint("net", sdk.Major()), func(t *testing.T) { test(t, sdk) })
	}
}

// place is a line of a fixture, found by the "// @name" comment that ends it.
type place struct {
	file string
	line int
}

// fixture is a built copy of one project in testdata.
type fixture struct {
	root, program string
	markers       map[string]place
}

var (
	fixtures      sync.Map // of func() (fixture, error), by SDK and project
	markerPattern = regexp.MustCompile(`// @([\w-]+)$`)
)

func built(t testing.TB, sdk dotnet.SDK, project string) fixture {
	t.Helper()
	once, _ := fixtures.LoadOrStore(sdk.Root+project, sync.OnceValues(func() (fixture, error) { return build(sdk, project) }))
	f, err := once.(func() (fixture, error))()
	rig.Must(t, err)
	return f
}

// build keeps its work in the cache, under a hash of the sources.
func build(sdk dotnet.SDK, project string) (fixture, error) {
	sources, err := readSources(project)
	if err != nil {
		return fixture{}, err
	}
	sum := sha256.Sum256(fmt.Append(nil, sdk.Root, sources))
	root := filepath.Join(store.Resolve(store.CacheDir()), "fixtures", fmt.Sprintf("%s-%s-%x", project, sdk.Version, sum[:8]))
	f := fixture{root: root, program: filepath.Join(root, "out", project+".dll"), markers: map[string]place{}}
	for name, text := range sources {
		for i, line := range strings.Split(text, "\n") {
			if match := markerPattern.FindStringSubmatch(line); match != nil {
				f.markers[match[1]] = place{filepath.Join(root, name), i + 1}
			}
		}
	}
	unlock, err := store.Lock(context.Background(), root)
	if err != nil {
		return f, err
	}
	defer unlock()
	if _, err := os.Stat(filepath.Join(root, "built")); err == nil {
		return f, nil
	}
	return f, compile(sdk, root, project, sources)
}

func readSources(project string) (map[string]string, error) {
	sources := map[string]string{}
	folders := map[string]bool{".": true, project: true, "Moved": project == "Lab", "Tuned": project == "Lab"}
	return sources, fs.WalkDir(os.DirFS("testdata"), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && !folders[strings.Split(name, "/")[0]]:
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		text, err := os.ReadFile(filepath.Join("testdata", name))
		sources[name] = string(text)
		return err
	})
}

func compile(sdk dotnet.SDK, root, project string, sources map[string]string) error {
	for name, text := range sources {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	var output bytes.Buffer
	cmd := sdk.Command("build", project, "-o", "out", "--disable-build-servers", "-m:1", "-p:RunAnalyzers=false")
	cmd.Dir, cmd.Stdout, cmd.Stderr = root, &output, &output
	if err := proc.Run(context.Background(), cmd); err != nil {
		return fmt.Errorf("build %s: %w\n%s", project, err, &output)
	}
	return os.WriteFile(filepath.Join(root, "built"), nil, 0o600)
}
