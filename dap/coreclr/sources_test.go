//go:build linux

package coreclr_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
)

// twins builds a solution in which North, South and the library Rates hold files with the same names and contents.
// Rates is built with PathMap, under a name that is not its folder's.
func twins(t *testing.T) (root string) {
	t.Helper()
	const program = "int percent = Rates.Rate.Percent(2);\nConsole.WriteLine(percent);\n"
	const rate = "namespace Rates;\npublic static class Rate\n{\n    public static int Percent(int band) => band * 5;\n}\n"
	project := func(properties, items string) string {
		return `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><ImplicitUsings>enable</ImplicitUsings>` +
			`<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>` +
			`<AppendTargetFrameworkToOutputPath>false</AppendTargetFrameworkToOutputPath>` +
			properties + `</PropertyGroup><ItemGroup>` + items + `</ItemGroup></Project>`
	}
	root = rig.Dir(t, map[string]string{
		"nuget.config":         rig.Read(t, "testdata/nuget.config"),
		"South/South.csproj":   project("<OutputType>Exe</OutputType>", `<ProjectReference Include="../lib/tax/Rates.csproj" />`),
		"South/Program.cs":     program,
		"North/Program.cs":     program,
		"North/Rate.cs":        rate,
		"lib/tax/Rates.csproj": project("<PathMap>$(MSBuildProjectDirectory)=/_/North</PathMap>", ""),
		"lib/tax/Rate.cs":      rate,
	})
	var output strings.Builder
	cmd := rig.SDK(t).Command("build", "South", "--disable-build-servers", "-m:1")
	cmd.Dir, cmd.Stdout, cmd.Stderr = root, &output, &output
	if err := proc.Run(t.Context(), cmd); err != nil {
		t.Fatalf("build: %v\n%s", err, &output)
	}
	return root
}

// stopsIn resumes the program, and checks the file and the line of its next stop.
func (s *session) stopsIn(command, reason, file string, line int) {
	s.t.Helper()
	s.stops(s.resume(command, nil), reason, "")
	top := s.top()
	if top.Source == nil {
		s.t.Fatalf("%s has no source", top.Name)
	}
	same(s.t, "the place", []any{top.Source.Path, top.Line}, []any{file, line})
}

func TestEachDocumentLeadsToItsOwnFile(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	root := twins(t)
	south := func(t *testing.T, folder string) *session {
		return launch(t, rig.SDK(t), "", object{"program": filepath.Join(folder, "South/bin/Debug/South.dll")})
	}
	first, percent := object{"line": 1}, object{"line": 4}

	t.Run("identical files of another project", func(t *testing.T) {
		s := south(t, root)
		breakpoints := append(s.setIn(root+"/North/Program.cs", first), s.setIn(root+"/North/Rate.cs", percent)...)
		s.finish()
		for _, breakpoint := range breakpoints {
			same(t, "bound", s.latest(breakpoint).Verified, false)
		}
	})
	t.Run("a step into mapped paths", func(t *testing.T) {
		s := south(t, root)
		s.setIn(root+"/South/Program.cs", first)
		s.stopsIn("continue", "breakpoint", root+"/South/Program.cs", 1)
		s.stopsIn("stepIn", "step", root+"/lib/tax/Rate.cs", 4)
	})
	t.Run("a symbolic link", func(t *testing.T) {
		link := filepath.Join(t.TempDir(), "link")
		rig.Must(t, os.Symlink(root, link))
		s := south(t, root)
		s.setIn(link+"/South/Program.cs", first)
		s.setIn(link+"/lib/tax/Rate.cs", percent)
		s.stopsIn("continue", "breakpoint", link+"/South/Program.cs", 1)
		s.stopsIn("continue", "breakpoint", link+"/lib/tax/Rate.cs", 4)
	})
	t.Run("a copy of the folder", func(t *testing.T) {
		copied := rig.Dir(t, nil)
		rig.Must(t, os.CopyFS(copied, os.DirFS(root)))
		rig.Write(t, copied+"/lib/tax/Rate.cs", rig.Read(t, root+"/lib/tax/Rate.cs")+"// edited\n")
		s := south(t, copied)
		s.setIn(copied+"/South/Program.cs", first)
		edited := s.setIn(copied+"/lib/tax/Rate.cs", percent)[0]
		s.stopsIn("continue", "breakpoint", copied+"/South/Program.cs", 1)
		contains(t, "the reason", s.latest(edited).Message, "has changed since Rates.dll")
	})
	t.Run("an assembly from bytes", func(t *testing.T) {
		plugin := rig.Dir(t, map[string]string{
			"plugin.bin":  rig.Read(t, root+"/lib/tax/bin/Debug/Rates.dll"),
			"symbols.bin": rig.Read(t, root+"/lib/tax/bin/Debug/Rates.pdb"),
		})
		s := launch(t, rig.SDK(t), "bytes", object{"env": object{"PLUGIN": plugin}})
		breakpoint := s.setIn(root+"/lib/tax/Rate.cs", percent)[0]
		s.stopsIn("continue", "breakpoint", root+"/lib/tax/Rate.cs", 4)
		s.gives("band", "3")
		same(t, "the breakpoint", s.latest(breakpoint).Verified, true)
		modules := call[dap.ModulesResponseBody](s.client, "modules", object{}).Modules
		same(t, "the module", modules[len(modules)-1].SymbolStatus, "Symbols loaded.")
	})
}
