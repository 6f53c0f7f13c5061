// Package winetest gives tests a Windows of their own under Wine, with the .NET SDK for Windows.
package winetest

import (
	"archive/zip"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/uitest"
)

// OnZ gives the path by which Wine knows a file of this machine.
func OnZ(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

// DriveC is the folder that Wine shows as C:.
func DriveC() string { return filepath.Join(os.Getenv("WINEPREFIX"), "drive_c") }

// Boot makes an empty Windows profile on the test's display, and points this process's environment at it. Making one
// takes a while, so the caller may work until it calls ready. FLIGHTDECK_WINE_PREFIX names a profile to keep and reuse.
func Boot(t testing.TB) (ready func()) {
	t.Helper()
	t.Setenv("WINEPREFIX", cmp.Or(os.Getenv("FLIGHTDECK_WINE_PREFIX"), t.TempDir()))
	t.Setenv("WINEDEBUG", "-all")
	t.Setenv("WINEDLLOVERRIDES", "winemenubuilder.exe,winedbg.exe=") // the second would hold a crashed program in a dialog
	t.Setenv("LC_ALL", "C.UTF-8")
	t.Cleanup(func() {
		_ = exec.Command("wineserver", "--kill").Run() // ends only the server of this prefix
		_ = exec.Command("wineserver", "--wait").Run()
	})
	cmd := exec.Command("wine", "wineboot", "--init")
	cmd.Env = append(os.Environ(), "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=") // or Wine offers to download the first two
	boot := uitest.Start(t, cmd)
	return func() {
		const killed = 128 + 9 // the status of a process that was killed after it had exited for Windows; see Run
		if status := boot.ExitCode(); status != 0 && status != killed {
			t.Fatalf("wineboot exited with %d", status)
		}
		supplyRandomLibrary(t)
	}
}

// Dotnet is the dotnet.exe of the SDK for Windows, by its path on this machine.
func Dotnet(t testing.TB) string {
	t.Helper()
	dotnet := filepath.Join(store.CacheDir()+"-dev", "windows-sdk", "dotnet", "dotnet.exe")
	if _, err := os.Stat(dotnet); err != nil {
		t.Fatalf("the .NET SDK for Windows is missing: run scripts/provision.sh test (%v)", err)
	}
	return dotnet
}

// WithSDK is the variables that lead a Windows program to the SDK for Windows. Under Wine 8 the runtime crashes unless it
// may write to its own code.
func WithSDK(t testing.TB) []string {
	root := OnZ(filepath.Dir(Dotnet(t)))
	return []string{"DOTNET_ROOT=" + root, "WINEPATH=" + root, "DOTNET_EnableWriteXorExecute=0", "FLIGHTDECK_LIBRARY_CACHE="}
}

// WithLanguages is WithSDK, with Go, Python and Node.js for Windows on the PATH too. Node.js would refuse Wine 8,
// which says that it is Windows 7, and its fetch would fail on TCP_KEEPALIVE, which Wine 8 lacks.
func WithLanguages(t testing.TB) []string {
	t.Helper()
	tools := filepath.Join(store.CacheDir()+"-dev", "windows-languages")
	path := []string{OnZ(filepath.Dir(Dotnet(t)))}
	for _, program := range []string{"go/bin/go.exe", "python/python.exe", "node/node.exe"} {
		if _, err := os.Stat(filepath.Join(tools, program)); err != nil {
			t.Fatalf("a language for Windows is missing: run scripts/provision.sh windows (%v)", err)
		}
		path = append(path, OnZ(filepath.Dir(filepath.Join(tools, program))))
	}
	rig.Write(t, filepath.Join(DriveC(), "no-keepalive.cjs"), `require("net").Socket.prototype.setKeepAlive = function () { return this; };`)
	return append(WithSDK(t), "WINEPATH="+strings.Join(path, ";"), "GOROOT="+OnZ(filepath.Join(tools, "go", "go")),
		"GOCACHE="+OnZ(filepath.Join(tools, "go-build")), "GOPATH=", "GOMODCACHE=", "GOFLAGS=", "GOENV=off", "CGO_ENABLED=0",
		"NODE_SKIP_PLATFORM_CHECK=1", "NODE_OPTIONS=--require C:/no-keepalive.cjs")
}

// Build compiles Go for Windows, without cgo.
func Build(t testing.TB, verb string, arguments ...string) string {
	t.Helper()
	exe := filepath.Join(t.TempDir(), filepath.Base(arguments[len(arguments)-1])+".exe")
	cmd := exec.Command("go", append([]string{verb, "-ldflags=-s -w", "-o", exe}, arguments...)...)
	cmd.Dir, cmd.Env = rig.Repo(), append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return exe
}

// Run returns the output and the exit status of a Windows program that a shell runs with more variables. Both go through
// files. Wine's own services would hold a pipe open, and Wine's server sometimes kills a process that has already exited
// for Windows, so that Linux sees no status.
func Run(t testing.TB, env []string, exe string, arguments ...string) (stdout, stderr string, status int) {
	t.Helper()
	dir := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "wine",
		slices.Concat([]string{"cmd", "/v:on", "/c", OnZ(exe)}, arguments,
			[]string{"&", "echo", "!errorlevel!", ">", OnZ(filepath.Join(dir, "status"))})...)
	out, outErr := os.Create(filepath.Join(dir, "out"))
	rig.Must(t, outErr)
	log, logErr := os.Create(filepath.Join(dir, "log"))
	rig.Must(t, logErr)
	defer func() { _, _ = out.Close(), log.Close() }()
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), out, log
	rig.Must(t, cmd.Start())
	_ = cmd.Wait()
	status, err := strconv.Atoi(strings.TrimSpace(rig.Read(t, filepath.Join(dir, "status"))))
	rig.Must(t, err)
	return rig.Read(t, out.Name()), rig.Read(t, log.Name()), status
}

// Package gives the zip that `make test-windows` has made, and leaves the test to that target.
func Package(t testing.TB) string {
	archive := os.Getenv("FLIGHTDECK_WINDOWS_ZIP")
	if archive == "" {
		t.Skip("make test-windows runs this")
	}
	return archive
}

// Unpack puts the package on drive C, and returns its folder.
func Unpack(t testing.TB, archive string) string {
	files, err := zip.OpenReader(archive)
	rig.Must(t, err)
	defer func() { _ = files.Close() }()
	tools := filepath.Join(DriveC(), "Tools")
	rig.Must(t, os.RemoveAll(tools))
	rig.Must(t, os.CopyFS(tools, files))
	return filepath.Join(tools, strings.TrimSuffix(filepath.Base(archive), ".zip"))
}
