package dotnet

import (
	"path/filepath"
	"testing"
)

func TestParseDiagnostic(t *testing.T) {
	const project = "/w/A/A.csproj"
	for line, want := range map[string]Diagnostic{
		"/w/B (x)/b.cs(3,9): warning CS0219: x: error y [/w/B (x)/B.csproj::TargetFramework=net8.0]": {
			"CS0219", "warning", "x: error y", "/w/B (x)/b.cs", 3, 9, 0, 0,
		},
		"P.fs(1,2,3,4): typecheck error FS0039: No [<A>] here [/w/F/F.fsproj]": {
			"FS0039", "error", "No [<A>] here", "/w/F/P.fs", 1, 2, 3, 4,
		},
		"CSC : error CS5001: No Main [/w/B/B.csproj]": {
			"CS5001", "error", "No Main", "/w/B/B.csproj", 0, 0, 0, 0,
		},
		"/w/A/A.csproj : error NU1101: No package [/w/S.sln]": {
			"NU1101", "error", "No package", project, 0, 0, 0, 0,
		},
		"/w/A/A.csproj(4,5): error : Stop": {
			"", "error", "Stop", project, 4, 5, 0, 0,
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
