package dotnet

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"flightdeck/internal/dotnet/msbuild"
	"flightdeck/internal/store"
)

// What counts as a change, for more kinds than there is time to build.
func TestWhatCountsAsAChange(t *testing.T) {
	sdk, err := Find()
	if err != nil {
		t.Fatal(err)
	}
	for change, want := range map[string]string{
		"App/New.cs": "New.cs", "App/Pages/A.razor": "A.razor", "App/appsettings.json": "appsettings.json", "App/wwwroot/robots.txt": "robots.txt",
		"App/App.csproj.user": "App.csproj.user", "Directory.Build.targets": "Directory.Build.targets", ".editorconfig": ".editorconfig",
		"global.json": "global.json", "assets/logo.txt": "logo.txt", "linked/L.cs": "L.cs", ".git/refs/heads/main": "main", "App/bin/App.dll": "App.dll",
		"$Flavour": "Flavour", "$DefineConstants": "DefineConstants", "$NUGET_PACKAGES": "NUGET_PACKAGES",
		"App/run.log": "", "App/shop.db-wal": "", "App/obj/x.cs": "", "App/node_modules/x.js": "", "App/.vs/x": "", "Other/O.cs": "", "$SHOP_TOKEN": "", "$OLDPWD": "",
	} {
		t.Run(change, func(t *testing.T) {
			b := Builder{SDK: sdk, Root: store.Resolve(t.TempDir())}
			write := func(name, content string) {
				if err := store.Write(filepath.Join(b.Root, name), []byte(content)); err != nil {
					t.Fatal(err)
				}
			}
			write("App/App.csproj", `<Project Sdk="Microsoft.NET.Sdk.Web"><PropertyGroup><A>$(Flavour)</A></PropertyGroup></Project>`)
			write("App/R.resx", `<value>..\assets\logo.txt;System.String</value>`)
			write("App/bin/App.dll", "built")
			write(".git/HEAD", "ref: refs/heads/main\n")
			if err := os.Symlink("../linked", filepath.Join(b.Root, "App", "link")); err != nil {
				t.Fatal(err)
			}
			write("linked/keep", "")
			look := func() (receipt, msbuild.Inputs) {
				inputs := new(msbuild.Reader).Inputs(filepath.Join(b.Root, "App", "App.csproj"))
				return b.stampInputs(inputs), inputs
			}
			last, inputs := look()
			last.Target, last.Ended = Target{Project: "App", Assembly: filepath.Join(b.Root, "App", "bin", "App.dll")}, time.Now()
			last.stampOutputs(inputs)
			if name, isVariable := strings.CutPrefix(change, "$"); isVariable {
				t.Setenv(name, "changed")
			} else {
				write(change, "<Project/>")
			}
			now, inputs := look()
			if got := last.compare(now, inputs, sdk).reason; !strings.Contains(got, want) || (got == "") != (want == "") {
				t.Errorf("the reason is %q, want %q", got, want)
			}
		})
	}
}

func TestParseDiagnostic(t *testing.T) {
	const project = "/w/A/A.csproj"
	for line, want := range map[string]Diagnostic{
		"/w/B (x)/b.cs(3,9): warning CS0219: x: error y [/w/B (x)/B.csproj::TargetFramework=net8.0]": {"CS0219", "warning", "x: error y", "/w/B (x)/b.cs", 3, 9, 0, 0},
		"P.fs(1,2,3,4): typecheck error FS0039: No [<A>] here [/w/F/F.fsproj]":                       {"FS0039", "error", "No [<A>] here", "/w/F/P.fs", 1, 2, 3, 4},
		"CSC : error CS5001: No Main [/w/B/B.csproj]":                                                {"CS5001", "error", "No Main", "/w/B/B.csproj", 0, 0, 0, 0},
		"/w/A/A.csproj : error NU1101: No package [/w/S.sln]":                                        {"NU1101", "error", "No package", project, 0, 0, 0, 0},
		"/w/A/A.csproj(4,5): error : Stop":                                                           {"", "error", "Stop", project, 4, 5, 0, 0},
		"0 Error(s)":                                                                                 {},
		"A -> /w/error: x/A.dll":                                                                     {},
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
