package replay_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
)

// The library is Flightdeck's own debug adapter, which is full of spans, pointers and closures. FLIGHTDECK_LIBRARY names
// the Debug build of another, and FLIGHTDECK_REPOSITORY the folder with its source.
func TestLongEveryMethodOfALibraryCompilesWhenWoven(t *testing.T) {
	rig.OnlyLong(t)
	library, root := os.Getenv("FLIGHTDECK_LIBRARY"), os.Getenv("FLIGHTDECK_REPOSITORY")
	if library == "" {
		root = rig.Dir(t, nil)
		library = buildAdapter(t, root)
	}
	compiler := daptest.Build(t, "Compile", fstest.MapFS{
		"Program.cs": {Data: []byte(rig.Read(t, "testdata/Compile.cs"))}, "nuget.config": {Data: []byte(rig.NoFeeds)},
		"Compile.csproj": {Data: []byte(rig.ConsoleProject(t))},
	})
	// Without a deps.json, the host takes every assembly in the program's folder.
	folder := rig.Dir(t, nil)
	rig.Must(t, os.CopyFS(folder, os.DirFS(filepath.Dir(library))))
	for _, file := range []string{"Compile.dll", "Compile.runtimeconfig.json"} {
		rig.Write(t, filepath.Join(folder, file), rig.Read(t, filepath.Join(filepath.Dir(compiler.Assembly), file)))
	}
	program, name := filepath.Join(folder, "Compile.dll"), strings.TrimSuffix(filepath.Base(library), ".dll")
	roslyn := filepath.Join(rig.SDK(t).Root, "sdk", rig.SDK(t).Version, "Roslyn", "bincore")
	woven, _ := record(t, daptest.Sample{Dir: store.Resolve(root), Assembly: program}, 4, name, roslyn)
	var refused [2]string
	var compiled, withHandlers [2]int
	for i, config := range []launchjson.Config{{"program": program, "args": []any{name, roslyn}}, woven} {
		output, err := runPlainly(t, config)
		at := max(strings.LastIndex(output, "compiled "), 0)
		_, unread := fmt.Sscanf(output[at:], "compiled %d with handlers %d", &compiled[i], &withHandlers[i])
		if refused[i] = output[:at]; cmp.Or(err, unread) != nil {
			t.Fatalf("%v: %s", cmp.Or(err, unread), output)
		}
	}
	t.Logf("%d methods compile, and %d more have a handler when woven", compiled[1], withHandlers[1]-withHandlers[0])
	if refused[0] != refused[1] || compiled[0] != compiled[1] || withHandlers[1] < compiled[1]/3 || compiled[1] < 1000 {
		t.Fatalf("%v methods compile, of which %v have handlers. Woven, these are refused:\n%s", compiled, withHandlers, refused[1])
	}
}

func buildAdapter(t *testing.T, root string) string {
	for _, folder := range []string{"dap/coreclr/adapter", "internal/dotnet/metadataeditor"} {
		rig.Must(t, os.CopyFS(filepath.Join(root, folder), os.DirFS(rig.Repo(folder))))
	}
	var output strings.Builder
	build := rig.SDK(t).Command("build", filepath.Join(root, "dap/coreclr/adapter"), "--disable-build-servers", "-c", "Debug",
		"-p:DebugType=portable", "-p:Optimize=false", "-p:AssemblyName=Adapter", "-o", filepath.Join(root, "out"))
	build.Stdout, build.Stderr = &output, &output
	if err := proc.Run(t.Context(), build); err != nil {
		t.Fatalf("%v: %s", err, &output)
	}
	return filepath.Join(root, "out", "Adapter.dll")
}
