// Package daptest provides a small real program, and a stand-in for netcoredbg, for tests of debugging.
package daptest

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

//go:embed sample
var files embed.FS

// Sample is the built sample program. All tests share it, so none may change its files.
type Sample struct {
	Dir, Source, Assembly string
	t                     testing.TB
}

// BuildSample builds the sample, unless this SDK has built this source before.
func BuildSample(t testing.TB) Sample {
	t.Helper()
	source, _ := fs.Sub(files, "sample")
	return Build(t, "Sample", source)
}

// Build is like BuildSample for another project, which has the given name and keeps its files in one folder.
func Build(t testing.TB, name string, source fs.FS) Sample {
	t.Helper()
	sdk, hash := rig.SDK(t), sha256.New()
	names, _ := fs.Glob(source, "*")
	for _, file := range names {
		content, _ := fs.ReadFile(source, file)
		hash.Write(content)
	}
	dir := filepath.Join(store.Resolve(store.CacheDir()), "tests",
		fmt.Sprintf("%s-%s-%.6x", strings.ToLower(name), sdk.Version, hash.Sum(nil)))
	s := Sample{dir, filepath.Join(dir, "Program.cs"), filepath.Join(dir, "out", name+".dll"), t}
	rig.Must(t, store.MakeDir(filepath.Dir(dir)))
	unlock, err := store.Lock(t.Context(), dir)
	rig.Must(t, err)
	defer unlock()
	if _, err := os.Stat(s.Assembly); err == nil {
		return s
	}
	rig.Must(t, os.RemoveAll(dir))
	rig.Must(t, os.CopyFS(dir, source))
	var output strings.Builder
	build := sdk.Command("build", dir, "--disable-build-servers", "-p:OutDir="+filepath.Dir(s.Assembly)+"/")
	build.Stdout, build.Stderr = &output, &output
	if err := proc.Run(t.Context(), build); err != nil {
		t.Fatalf("build the sample: %v\n%s", err, &output)
	}
	return s
}

// Line is the line that ends with a marker comment.
func (s Sample) Line(marker string) int {
	s.t.Helper()
	return rig.LineOf(s.t, s.Source, "// "+marker+"\n")
}
