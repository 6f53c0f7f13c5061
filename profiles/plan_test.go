package profiles_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/testkit/rig"
	"flightdeck/profiles"
)

// plan plans a profile with these TOML keys, as if Api had been built.
func (s scene) plan(keys string, adjust ...func(*dotnet.Target)) *profiles.Plan {
	s.Helper()
	s.write(tomlFile, "[profiles.p]\nproject = 'Api/Api.csproj'\n"+keys)
	s.write("out/Api", "")
	s.write("out/Api.runtimeconfig.json", `{"frameworks": [{"name": "Microsoft.AspNetCore.App"}]}`)
	target := dotnet.Target{
		Project: filepath.Join(s.dir, "Api", "Api.csproj"), Assembly: filepath.Join(s.dir, "out", "Api.dll"),
		RunCommand: filepath.Join(s.dir, "out", "Api"),
		Properties: map[string]string{
			"targetdir": filepath.Join(s.dir, "out") + "/", "configuration": "A B", "home": os.Getenv("HOME"), "unset": "",
		},
	}
	for _, change := range adjust {
		change(&target)
	}
	plan, err := s.load().Plan(rig.SDK(s), s.profile("p"), target, nil)
	rig.Must(s, err)
	return plan
}

func TestPlanExpands(t *testing.T) {
	t.Setenv("WHO", "me")
	s := newScene(t, files{"Api/data/x": ""})
	plan := s.plan(`program_args = '$(Configuration) %WHO% $(home) $(Unset)'
		working_directory = '$(TargetDir)..\api\DATA'
		application_urls = "http://localhost:1"
		env = { A = "%WHO%%NO%WHO%$(configuration)", ASPNETCORE_URLS = "http://localhost:2", S = "$(SolutionDir)" }`)
	got := fmt.Sprintf("%q %s %q %s %s %v", plan.Args, plan.Dir, plan.URLs, plan.Env["A"], plan.Env["S"], plan.Managed)
	if want := `["A B" "%WHO%" "$(home)" "$(Unset)"] /Api/data ["http://localhost:2"] me%NOmeA B / true`; strings.ReplaceAll(got, s.dir, "") != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestPlanFindsTheProgram(t *testing.T) {
	s, exe := newScene(t, nil), rig.SDK(t).Exe()
	run := func(command, arguments string) func(*dotnet.Target) {
		return func(target *dotnet.Target) { target.RunCommand, target.RunArguments = command, arguments }
	}
	for want, plan := range map[string]*profiles.Plan{
		"true [" + exe + " exec /a b.dll x]": s.plan("program_args = 'x'", run("dotnet", `exec "/a b.dll"`)),
		"true [/out/Api own]":                s.plan("program_args = 'x'", run(filepath.Join(s.dir, "out", "Api"), "own")),
		"false [" + exe + " watch]":          s.plan("executable = 'dotnet'\nprogram_args = 'watch'"),
		"true [/out/Api]":                    s.plan(`executable = '$(TargetDir)\Api.exe'`, run("", "")),
	} {
		if got := strings.ReplaceAll(fmt.Sprint(plan.Managed, plan.CommandLine()), s.dir, ""); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	_, err := s.load().Plan(rig.SDK(t), profiles.Profile{ID: "l"}, dotnet.Target{Project: "Lib.csproj"}, nil)
	expectError(t, err, profiles.CodeUnresolved, "Lib.csproj builds a library")
	expectError(t, s.plan("executable = 'no-such-tool'").Check(t.Context()), profiles.CodeUnresolved, "no-such-tool was not found")
	expectError(t, s.plan("working_directory = 'gone'").Check(t.Context()), profiles.CodeUnresolved, "gone does not exist")
}

func TestPlanTellsAHostFromTheProjectsProgram(t *testing.T) {
	s := newScene(t, nil)
	for line, want := range map[string]bool{
		"out/Api": false, "dotnet exec out/Api.dll": false, "dotnet Api.dll": false,
		"func start": true, "dotnet Host.dll Api.dll": true, "dotnet watch": true,
	} {
		plan := s.plan("", func(target *dotnet.Target) { target.RunCommand, target.RunArguments, _ = strings.Cut(line, " ") })
		if plan.Hosted() != want {
			t.Errorf("%s is a host: %v", line, !want)
		}
	}
}

func listen(t *testing.T) (port int) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	rig.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().(*net.TCPAddr).Port
}

func TestPortAndCertificateAreNamedBeforeTheLaunch(t *testing.T) {
	s, port := newScene(t, nil), listen(t)
	taken := fmt.Sprintf("application_urls = 'http://*:%d'", port)
	expectError(t, s.plan(taken).Check(t.Context()), profiles.CodePortInUse, fmt.Sprintf("(process %d); stop it", os.Getpid()))
	s.write("Api/appsettings.json", `{"Kestrel": {"Endpoints": {}}}`)
	secure := s.plan(fmt.Sprintf("application_urls = 'https://localhost:%d'", rig.FreePort(t)))
	overridden := s.plan(taken)
	t.Setenv("HOME", t.TempDir())
	for want, plan := range map[string]*profiles.Plan{
		fmt.Sprint("port ", port): overridden, "run `dotnet dev-certs https": secure,
	} {
		if err := plan.Check(t.Context()); err != nil || len(plan.Warnings) != 1 || !strings.Contains(plan.Warnings[0], want) {
			t.Errorf("got %v and %q, want %s", err, plan.Warnings, want)
		}
	}
}

func TestThePageToOpen(t *testing.T) {
	s, port := newScene(t, nil), listen(t)
	base := fmt.Sprint("http://localhost:", port)
	page := func(ctx context.Context, urls, launchURL, output string) string {
		plan := s.plan(fmt.Sprintf("launch_browser = true\napplication_urls = %q\nlaunch_url = %q", urls, launchURL))
		return plan.AwaitPage(ctx, func() string { return output })
	}
	for launchURL, want := range map[string]string{
		"": base, "/api?x=a://b": base + "/api?x=a://b", "HTTPS://localhost:1/x": "https://localhost:1/x",
		"file:///etc/hosts": "", "javascript:alert(1)": "", "{Scheme}://{ServiceHost}": "", "--help": base + "/--help",
	} {
		if got := page(t.Context(), fmt.Sprintf("http://0.0.0.0:%d/", port), launchURL, ""); got != want {
			t.Errorf("%q: got %q, want %q", launchURL, got, want)
		}
	}
	if got := page(t.Context(), "http://127.0.0.1:0", "x",
		"  Now listening on: http://127.0.0.1:77\r\n"); got != "http://127.0.0.1:77/x" {
		t.Errorf("a port that the server chose gave %q", got)
	}
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	silent, looks := s.plan(fmt.Sprintf("launch_browser = true\napplication_urls = 'http://localhost:%d'", rig.FreePort(t))), 0
	if got := silent.AwaitPage(ctx, func() string {
		looks++
		if looks == 2 {
			giveUp()
		}
		return ""
	}); got != "" {
		t.Errorf("%s was opened though nothing listens", got)
	}
	refused := s.plan("launch_browser = true\nlaunch_url = 'file:///x'")
	if refused.Check(t.Context()) != nil || !slices.ContainsFunc(refused.Warnings, func(w string) bool {
		return strings.Contains(w, "only http")
	}) {
		t.Errorf("the refusal is not explained: %q", refused.Warnings)
	}
}
