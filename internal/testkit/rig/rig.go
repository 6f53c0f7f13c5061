// Package rig gives tests private user folders, the SDK and the demo, and lets them wait for named conditions.
package rig

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"flightdeck/assets"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/store"
)

// Patience is how long a test waits for anything. It allows for a first compilation on a busy machine. A passing test
// never waits that long.
const Patience = 4 * time.Minute

const pollEvery = 20 * time.Millisecond

// Main runs a package's tests with config, data and runtime folders of their
// own. The cache is shared, so that the C# programs are compiled once.
func Main(m interface{ Run() int }) {
	cleanUp, err := Isolate()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	cleanUp()
	os.Exit(code)
}

// Isolate does Main's set-up, for a TestMain that has more to do.
func Isolate() (cleanUp func(), err error) {
	home, err := os.MkdirTemp("", "fd")
	if err != nil {
		return nil, err
	}
	// A build looks for NuGet's package folder. If another test made that folder meanwhile, the build would count as changed.
	if user, err := os.UserHomeDir(); err == nil {
		if err := store.MakeDir(filepath.Join(user, ".nuget", "packages")); err != nil {
			return nil, err
		}
	}
	env := map[string]string{
		"XDG_CACHE_HOME":  filepath.Dir(store.CacheDir()),
		"XDG_CONFIG_HOME": filepath.Join(home, "config"),
		"XDG_DATA_HOME":   filepath.Join(home, "data"),
		"XDG_RUNTIME_DIR": filepath.Join(home, "run"),
		"RunAnalyzers":    "false", // MSBuild reads this, and builds the fixtures sooner
		"NETCOREDBG_PATH": "",      // if it is set for a benchmark, it would choose the debugger under test

		"DBUS_SESSION_BUS_ADDRESS":      "unix:path=" + filepath.Join(home, "none"), // no test may reach the person's keyring
		"FLIGHTDECK_SYMBOL_SERVERS":     "",                                         // no test may contact the public ones
		"FLIGHTDECK_LIBRARY_CACHE":      filepath.Join(home, "library"),
		"FLIGHTDECK_HOT_RELOAD_PREPARE": "false", // otherwise each test that runs a program would load Roslyn
		"NUGET_PACKAGES":                "",      // it would override the package cache that a fixture names
	}
	if sdk, err := dotnet.Find(); err == nil {
		env["DOTNET_ROOT"], env["PATH"] = sdk.Root, sdk.Root+string(os.PathListSeparator)+os.Getenv("PATH")
	}
	for name, value := range env {
		if err := os.Setenv(name, value); err != nil {
			return nil, err
		}
	}
	return func() { _ = os.RemoveAll(home) }, nil
}

// SDK returns the .NET SDK, and fails the test without one.
func SDK(t testing.TB) dotnet.SDK {
	t.Helper()
	sdk, err := dotnet.Find()
	Must(t, err)
	return sdk
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Dir makes a workspace with these files, whose names use forward slashes.
func Dir(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := store.Resolve(t.TempDir())
	t.Cleanup(func() { _ = os.RemoveAll(store.WorkspaceCacheDir(dir)) })
	for name, content := range files {
		Write(t, filepath.Join(dir, filepath.FromSlash(name)), content)
	}
	return dir
}

// Demo makes a fresh copy of the demo workspace.
func Demo(t testing.TB) string {
	t.Helper()
	dir := Dir(t, nil)
	Must(t, assets.WriteDemo(dir))
	return dir
}

// DemoOnFreePorts is Demo with its services on ports that nothing else has.
func DemoOnFreePorts(t testing.TB) string {
	t.Helper()
	dir := Demo(t)
	MoveToFreePorts(t, dir)
	return dir
}

// MoveToFreePorts gives the services of a copy of the demo ports that nothing uses.
func MoveToFreePorts(t testing.TB, dir string) {
	t.Helper()
	var ports []string
	for port := 5180; port <= 5184; port++ {
		ports = append(ports, fmt.Sprint(":", port), fmt.Sprint(":", FreePort(t)))
	}
	for _, file := range []string{".vscode/launch.json", "src/Shop.Api/Properties/launchSettings.json"} {
		Write(t, filepath.Join(dir, file), strings.NewReplacer(ports...).Replace(Read(t, filepath.Join(dir, file))))
	}
}

// Write writes a file and its folders.
func Write(t testing.TB, path, content string) {
	t.Helper()
	Must(t, store.Write(path, []byte(content)))
}

// Read returns a file's content.
func Read(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	Must(t, err)
	return string(content)
}

// LineOf is the first line of a file, counted from 1, that holds text.
func LineOf(t testing.TB, path, text string) int {
	t.Helper()
	before, _, found := strings.Cut(Read(t, path), text)
	if !found {
		t.Fatalf("%s does not hold %q", path, text)
	}
	return 1 + strings.Count(before, "\n")
}

// Repo is the path of a file in this repository.
func Repo(elements ...string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(here), "..", "..", ".."}, elements...)...)
}

var givenPorts sync.Map

// FreePort returns a loopback port that nothing listens on. The port lies below the range that the system hands out, so
// that no debug adapter gets it before the test's program listens.
func FreePort(t testing.TB) int {
	t.Helper()
	const first, count, tries = 12_000, 20_000, 100
	for range tries {
		port := first + rand.N(count)
		if _, given := givenPorts.LoadOrStore(port, true); given {
			continue
		}
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			Must(t, listener.Close())
			return port
		}
	}
	t.Fatal("there is no free port")
	return 0
}

// Eventually waits until holds reports true. If that takes too long, the test fails and names what it waited for.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	Await(t, what, func() (any, bool) { return nil, holds() })
}

// Await waits until look reports true, and returns what it saw. A time-out
// names the condition and shows the last thing seen.
func Await[T any](t testing.TB, what string, look func() (T, bool)) T {
	t.Helper()
	deadline := time.Now().Add(Patience)
	tick := time.NewTicker(pollEvery)
	defer tick.Stop()
	for {
		seen, ok := look()
		if ok {
			return seen
		}
		if now := <-tick.C; now.After(deadline) {
			t.Fatalf("gave up waiting for %s; last saw %+v", what, seen)
		}
	}
}

// NoFeeds is a nuget.config with which a project that needs no package restores offline.
const NoFeeds = "<configuration><packageSources><clear/></packageSources></configuration>"

// ConsoleProject is the text of a console project for the installed SDK.
func ConsoleProject(t testing.TB) string {
	t.Helper()
	return fmt.Sprintf(`<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>`+
		`<TargetFramework>net%d.0</TargetFramework></PropertyGroup></Project>`, SDK(t).Major())
}
