// Package libraries gives tests NuGet packages whose source lies in each of the usual places, a program that uses
// them, and a loopback server that plays both their symbol server and their source host.
package libraries

import (
	_ "embed"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"flightdeck/internal/dotnet/librarysource"
	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

//go:embed testdata/libraries.txtar
var archive string

// World is the packages, the program and the server. The server's address is compiled into the packages, so each
// World packs them anew, and a test should share one among its subtests.
type World struct {
	// Workspace holds App/App.csproj, which is built. Program is its assembly, and Source is its only file.
	Workspace, Program, Source string
	// SymbolServer has the symbols of the package Fuel alone.
	SymbolServer string

	authors string

	mu       sync.Mutex
	requests []string
	gate     chan struct{} // the server answers once it is closed
	tampered bool
}

// New packs the packages and builds the program.
func New(t *testing.T) *World {
	t.Helper()
	dir := rig.Dir(t, nil)
	w := &World{Workspace: filepath.Join(dir, "workspace"), authors: filepath.Join(dir, "authors")}
	w.Source = filepath.Join(w.Workspace, "App", "Program.cs")
	framework := fmt.Sprintf("net%d.0", rig.SDK(t).Major())
	w.Program = filepath.Join(w.Workspace, "App", "bin", "Debug", framework, "App.dll")
	w.Hold()()
	server := httptest.NewServer(http.HandlerFunc(w.serve))
	t.Cleanup(server.Close)
	w.SymbolServer = server.URL + "/symbols"
	filled := strings.NewReplacer("$SERVER", server.URL, "$FRAMEWORK", framework).Replace(archive)
	for _, file := range txtar.Parse([]byte(filled)).Files {
		rig.Write(t, filepath.Join(dir, filepath.FromSlash(file.Name)), string(file.Data))
	}
	run(t, w.authors, "pack", "Pack.proj", "--configuration", "Release", "-maxCpuCount:1")
	run(t, w.Workspace, "build", "App")
	return w
}

func run(t *testing.T, dir string, arguments ...string) {
	t.Helper()
	var output strings.Builder
	cmd := rig.SDK(t).Command(append(arguments, "--disable-build-servers")...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	if err := proc.Run(t.Context(), cmd); err != nil {
		t.Fatalf("dotnet %v: %v\n%s", arguments, err, &output)
	}
}

// Reset gives a test an empty cache, no decompiler, and a server that has heard nothing and answers at once.
func (w *World) Reset(t *testing.T) {
	t.Helper()
	t.Setenv(librarysource.CacheVariable, t.TempDir())
	t.Setenv(librarysource.ServersVariable, w.SymbolServer)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("PATH", strings.Join(slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "ilspycmd"))
		return err == nil
	}), string(os.PathListSeparator)))
	w.Hold()()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.requests, w.tampered = nil, false
}

// InstallDecompiler puts a stand-in for ilspycmd on PATH. It insists on the real one's options for making a PDB.
func (w *World) InstallDecompiler(t *testing.T) {
	t.Helper()
	const script = `#!/bin/sh
[ "$1 $2 $3" = "--disable-updatecheck --generate-pdb --outputdir" ] || { echo "wrong options: $*" >&2; exit 64; }
exec cp "$DECOMPILED/$(basename "$5" .dll)"/bin/Release/*/*.pdb "$4"
`
	dir := t.TempDir()
	rig.Must(t, os.WriteFile(filepath.Join(dir, "ilspycmd"), []byte(script), 0o700))
	t.Setenv("DECOMPILED", w.authors)
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// Original is the file that a package's author wrote, such as "Radio/Tuner.cs".
func (w *World) Original(name string) string {
	return filepath.Join(w.authors, filepath.FromSlash(name))
}

// Hold makes the server keep every request waiting until release is called.
func (w *World) Hold() (release func()) {
	gate := make(chan struct{})
	w.mu.Lock()
	defer w.mu.Unlock()
	w.gate = gate
	return sync.OnceFunc(func() { close(gate) })
}

// Tamper makes the server add a line to every source file.
func (w *World) Tamper() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tampered = true
}

// Requests lists the names of the files that the server has been asked for, sorted.
func (w *World) Requests() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(slices.Values(w.requests))
}

func (w *World) serve(response http.ResponseWriter, request *http.Request) {
	w.mu.Lock()
	w.requests = append(w.requests, path.Base(request.URL.Path))
	gate, tampered := w.gate, w.tampered
	w.mu.Unlock()
	select {
	case <-gate:
	case <-request.Context().Done():
		return
	}
	source, isSource := strings.CutPrefix(request.URL.Path, "/source/")
	isPDB, _ := path.Match("/symbols/fuel.pdb/*FFFFFFFF/fuel.pdb", request.URL.Path)
	switch {
	case isSource && tampered:
		content, _ := os.ReadFile(w.Original(source))
		_, _ = response.Write(append([]byte("// changed\n"), content...))
	case isSource:
		http.ServeFile(response, request, w.Original(source))
	case isPDB && strings.HasPrefix(request.Header.Get("SymbolChecksum"), "SHA256:"):
		pdbs, _ := filepath.Glob(w.Original("Fuel/bin/Release/*/Fuel.pdb"))
		http.ServeFile(response, request, pdbs[0])
	default:
		http.NotFound(response, request)
	}
}
