package dotnet

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"flightdeck/internal/store"
)

func TestParseDiagnostic(t *testing.T) {
	const project = "/w/A/A.csproj"
	for line, want := range map[string]Diagnostic{
		"/w/B (x)/b.cs(3,9): warning CS0219: x: error y [/w/B (x)/B.csproj::TargetFramework=net8.0]": {
			"CS0219", "warning", "x: error y", "/w/B (x)/b.cs", 3, 9, 0, 0, false,
		},
		"P.fs(1,2,3,4): typecheck error FS0039: No [<A>] here [/w/F/F.fsproj]": {
			"FS0039", "error", "No [<A>] here", "/w/F/P.fs", 1, 2, 3, 4, false,
		},
		"CSC : error CS5001: No Main [/w/B/B.csproj]": {
			"CS5001", "error", "No Main", "/w/B/B.csproj", 0, 0, 0, 0, false,
		},
		"/w/A/A.csproj : error NU1101: No package [/w/S.sln]": {
			"NU1101", "error", "No package", project, 0, 0, 0, 0, false,
		},
		"/w/A/A.csproj(4,5): error : Stop": {
			"", "error", "Stop", project, 4, 5, 0, 0, false,
		},
		"0 Error(s)":             {},
		"A -> /w/error: x/A.dll": {},
	} {
		if got, _ := parseDiagnostic(line, project); got != want {
			t.Errorf("%s: got %+v, want %+v", line, got, want)
		}
	}
}

func FuzzBuildLog(f *testing.F) {
	f.Add("a.cs(1,2): error CS1: x [/w/A.csproj]\r\nglobal.json file: /g\n")
	f.Fuzz(func(t *testing.T, output string) {
		log := &buildLog{project: "/w/A.csproj"}
		_, _ = log.Write([]byte(output))
		for _, d := range log.diagnostics {
			if !filepath.IsAbs(d.File) || d.Severity == "" {
				t.Fatalf("incomplete: %+v", d)
			}
		}
	})
}

func TestARazorErrorShowsOnceInTheRazorFile(t *testing.T) {
	dir := t.TempDir()
	const generated = "obj/Debug/Microsoft.CodeAnalysis.Razor.Compiler/Microsoft.NET.Sdk.Razor.SourceGenerators.RazorSourceGenerator/"
	home, card := filepath.Join(dir, "Pages", "Home.razor"), filepath.Join(dir, "My-Card.razor")
	if err := errors.Join(store.Write(home, nil), store.Write(card, nil)); err != nil {
		t.Fatal(err)
	}
	log := &buildLog{project: filepath.Join(dir, "Site.csproj")}
	_, _ = log.Write([]byte(generated + "Pages_Home_razor.g.cs(90,4): error CS1662: Cannot convert\n" +
		"Pages/Home.razor(3,9): error CS1061: No Name\n" + generated + "Pages/Home_razor.g.cs(91,4): error CS1061: No Name\n" +
		generated + "My-Card_razor.g.cs(20,1): error CS0246: No type\n"))
	want := []Diagnostic{{"CS1061", "error", "No Name", home, 3, 9, 0, 0, false}, {"CS0246", "error", "No type", card, 1, 1, 0, 0, true}}
	if !slices.Equal(log.diagnostics, want) {
		t.Errorf("got %+v", log.diagnostics)
	}
}
