//go:build linux

package coreclr_test

import (
	"bytes"
	"debug/elf"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/testkit/rig"
)

func only(t *testing.T, pattern ...string) string {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(pattern...))
	if len(found) == 0 {
		t.Fatalf("nothing matches %s", filepath.Join(pattern...))
	}
	return found[len(found)-1]
}

func runtimeFolder(t *testing.T, sdk dotnet.SDK) string {
	return only(t, sdk.Root, "shared", "Microsoft.NETCore.App", "*")
}

// singleFile bundles Lab into one executable, with its PDB files beside it.
func singleFile(t *testing.T, sdk dotnet.SDK, selfContained bool) string {
	t.Helper()
	dir, launcher := rig.Dir(t, map[string]string{"Bundle.proj": rig.Read(t, "testdata/Bundle/Bundle.proj")}), "apphost"
	files := filepath.Join(dir, "files")
	rig.Must(t, os.CopyFS(files, os.DirFS(filepath.Dir(built(t, sdk, "Lab").program))))
	if selfContained {
		launcher = "singlefilehost"
		addRuntime(t, sdk, files)
	}
	output, err := sdk.Command("msbuild", filepath.Join(dir, "Bundle.proj"), "-t:Bundle", "-nodeReuse:false",
		"-p:Launcher="+only(t, sdk.Root, "packs", "Microsoft.NETCore.App.Host.*", "*", "runtimes", "*", "native", launcher),
		"-p:Files="+files, "-p:Out="+filepath.Join(dir, "out"), fmt.Sprint("-p:Compress=", selfContained)).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return filepath.Join(dir, "out", "Lab")
}

// addRuntime makes the program in a folder self-contained, with the assemblies that it needs.
func addRuntime(t *testing.T, sdk dotnet.SDK, files string) {
	t.Helper()
	runtime := runtimeFolder(t, sdk)
	for _, name := range strings.Fields(`Private.CoreLib Runtime Console Collections Linq Memory Threading Threading.Thread
		Runtime.InteropServices Runtime.Loader Text.Encoding.Extensions ComponentModel.Primitives`) {
		rig.Write(t, filepath.Join(files, "System."+name+".dll"), rig.Read(t, filepath.Join(runtime, "System."+name+".dll")))
	}
	rig.Write(t, filepath.Join(files, "Microsoft.Win32.Primitives.dll"),
		rig.Read(t, filepath.Join(runtime, "Microsoft.Win32.Primitives.dll")))
	assemblies := object{}
	paths, _ := filepath.Glob(filepath.Join(files, "*.dll"))
	for _, path := range paths {
		assemblies[filepath.Base(path)] = object{}
	}
	for name, content := range map[string]object{
		"Lab.deps.json": {
			"runtimeTarget": object{"name": "app"}, "targets": object{"app": object{"Lab/1.0": object{"runtime": assemblies}}},
			"libraries": object{"Lab/1.0": object{"type": "project", "serviceable": false, "sha512": ""}},
		},
		"Lab.runtimeconfig.json": {"runtimeOptions": object{
			"includedFrameworks": []object{{"name": "Microsoft.NETCore.App", "version": filepath.Base(runtime)}},
			"configProperties":   object{"System.Globalization.Invariant": true},
		}},
	} {
		text, err := json.Marshal(content)
		rig.Must(t, err)
		rig.Write(t, filepath.Join(files, name), string(text))
	}
}

func debugsSingleFile(t *testing.T, program string) {
	t.Helper()
	s := launch(t, rig.SDK(t), "idle", object{"program": program})
	s.runTo("first-line")
	s.gives("args[0]", `"idle"`)
	s.runTo("beat")
	s.gives(`harbour.Hail("you", 2)`, `"you x2"`, "new[] { 1, 2 }.Sum(n => n + beat)", "3")
	modules := call[dap.ModulesResponseBody](s.client, "modules", nil).Modules
	same(t, "the program's module", modules[1].Path, filepath.Join(filepath.Dir(program), "Lab.dll"))
}

func TestASingleFileProgramIsDebugged(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	debugsSingleFile(t, singleFile(t, rig.SDK(t), false))
}

func TestASelfContainedSingleFileIsDebuggedOrItsBreakpointSaysWhyNot(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	sdk := rig.SDK(t)
	program := singleFile(t, sdk, true)
	debugsSingleFile(t, program)

	// With another build id, the program asks for a debugging library that is not installed.
	library, err := elf.Open(filepath.Join(runtimeFolder(t, sdk), "libmscordbi.so"))
	rig.Must(t, err)
	defer func() { _ = library.Close() }()
	note, err := library.Section(".note.gnu.build-id").Data()
	rig.Must(t, err)
	const noteHeader = 16
	id, other := note[noteHeader:], program+"2"
	changed := bytes.ReplaceAll([]byte(rig.Read(t, program)), id, bytes.Repeat([]byte{1}, len(id)))
	rig.Must(t, os.WriteFile(other, changed, 0o700))
	s := launch(t, sdk, "idle", object{"program": other})
	breakpoint := s.set("beat", object{})[0]
	s.finish()
	contains(t, "the breakpoint's message", s.latest(breakpoint).Message, "self-contained single-file program")
}
