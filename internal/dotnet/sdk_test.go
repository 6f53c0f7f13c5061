package dotnet_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/testkit/rig"
)

func installation(t *testing.T, versions ...string) string {
	files := map[string]string{"dotnet": ""}
	for _, version := range versions {
		files["sdk/"+version+"/dotnet.dll"] = ""
	}
	root := rig.Dir(t, files)
	rig.Must(t, os.Chmod(filepath.Join(root, "dotnet"), 0o755))
	return root
}

func TestFindOrder(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	old, named, onPath := installation(t, "6.0.400"), installation(t, "9.0.100", "10.0.100-rc.1", "10.0.100",
		"8.0.1"), installation(t, "8.0.408")
	for _, c := range []struct{ root, path, want string }{
		{named, onPath, "10.0.100"}, {"", onPath, "8.0.408"}, {old, onPath, "8.0.408"}, {installation(t), onPath, "8.0.408"},
	} {
		t.Setenv("DOTNET_ROOT", c.root)
		t.Setenv("PATH", c.path)
		if sdk, err := dotnet.Find(); sdk.Version != c.want {
			t.Errorf("%+v: found %+v, %v", c, sdk, err)
		}
	}
	t.Setenv("PATH", old)
	if _, err := dotnet.Find(); !errors.Is(err, dotnet.ErrNoSDK) || !strings.Contains(err.Error(), "has only 6.0.400") ||
		!strings.Contains(err.Error(), "flightdeck setup") {
		t.Errorf("with only an old SDK: %v", err)
	}
}

func TestCompileCachesAndRepairs(t *testing.T) {
	rig.Slow(t)
	sdk := rig.SDK(t)
	t.Setenv("XDG_CACHE_HOME", rig.Dir(t, map[string]string{"global.json": `{"sdk": {"version": "1.0.0"}}`}))
	source := fstest.MapFS{
		"nuget.config": {Data: []byte("<configuration><packageSources><clear/></packageSources></configuration>")},
		"Main.cs":      {Data: []byte(`System.Console.Write("compiled");`)},
		"Tiny.csproj": {Data: []byte(`<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType><UseAppHost>false</UseAppHost>
			<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework></PropertyGroup></Project>`)},
	}
	program, builds := dotnet.Program{Name: "tiny program", Source: source, Project: "Tiny.csproj", Assembly: "Tiny.dll"}, 0
	compile := func(wantBuilds int) string {
		t.Helper()
		assembly, err := sdk.Compile(t.Context(), program, func(string) { builds++ })
		rig.Must(t, err)
		if output, err := sdk.Command(assembly).Output(); string(output) != "compiled" || builds != wantBuilds {
			t.Fatalf("printed %q (%v) after %d builds, want %d", output, err, builds, wantBuilds)
		}
		return assembly
	}
	compile(1)
	assembly := compile(1)
	rig.Write(t, assembly, string(make([]byte, len(rig.Read(t, assembly))))) // as a power cut leaves a file
	compile(2)
	source["Main.cs"].Data = []byte("// changed")
	if _, cached := sdk.Compiled(program); cached {
		t.Fatal("changed source counts as compiled")
	}
}
