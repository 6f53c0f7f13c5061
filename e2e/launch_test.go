package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

// echoSource prints how it was started. Given URLs to serve, it serves them.
const echoSource = `
if (args is ["serve"]) { var app = WebApplication.Create(); app.MapGet("/page", () => "served"); app.Run(); return 0; }
if (args is ["cat"]) { Console.Write(Console.In.ReadToEnd()); return 7; }
var seen = new { Args = args, Dir = Environment.CurrentDirectory, Env = Environment.GetEnvironmentVariables(), Program = Environment.ProcessPath };
Console.WriteLine("SEEN " + System.Text.Json.JsonSerializer.Serialize(seen));
return 0;`

// awkward holds launchSettings profiles that a careless launcher gets wrong.
var awkward = map[string]string{
	"quotes": `"commandLineArgs": "\"b c\" f\\ g \"h\\\"i\" j\\\\k \"l\\\\\" \"q\"\"r\" \"\" 's t' /x:\"a b\"c \"open  end"`,
	"shell": `"commandLineArgs": "* ~ $HOME $(pwd) %HOME% a;b | > out & ` + "`id`" +
		` #c", "environmentVariables": {"S": "$(pwd) $HOME ; 'a' \"b\" \\"}`,
	"é 日本 (x)":  `"commandLineArgs": "é\t日本 🚀 a\r\nb", "environmentVariables": {"É": "🚀\nline", "a.b:c-d": " ", "Case": "1", "CASE": "2", "EMPTY": ""}`,
	"variables": `"environmentVariables": {"A": "%OUTER%/%UNSET%/%%OUTER%%", "B": "%A%", "OUTER": "replaced", "C": "100%"}, "applicationUrl": " http://localhost:1; http://localhost:2;"`,
	"overrides": `"applicationUrl": "http://localhost:1", "environmentVariables": {"ASPNETCORE_URLS": "http://localhost:2", "DOTNET_LAUNCH_PROFILE": "mine"}`,
}

type sighting struct {
	Args         []string
	Dir, Program string
	Env          map[string]string
}

// launcherVariable matches what the SDK leaks of its own workings, and what a shell or terminal sets.
var launcherVariable = regexp.MustCompile(`(?i)^(_|(OLD)?PWD|SHLVL|TERM|_?MSBuild\w+|DOTNET_HOST_PATH)$`)

func sightingIn(t *testing.T, output string) (seen sighting) {
	t.Helper()
	_, rest, _ := strings.Cut(output, "SEEN ")
	if err := json.NewDecoder(strings.NewReader(rest)).Decode(&seen); err != nil {
		t.Fatalf("%v in:\n%s", err, output)
	}
	maps.DeleteFunc(seen.Env, func(name, _ string) bool { return launcherVariable.MatchString(name) })
	return seen
}

// shell runs commands in a workspace, with one environment.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func (s shell) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

func (s shell) try(input, name string, args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	cmd := s.command(name, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &out, &errs
	process, err := proc.Start(cmd)
	rig.Must(s.t, err)
	status = process.ExitCode()
	return out.String(), errs.String(), status
}

func (s shell) run(name string, args ...string) string {
	s.t.Helper()
	stdout, stderr, status := s.try("", name, args...)
	if status != 0 {
		s.t.Fatalf("%s %q: status %d\n%s%s", name, args, status, stdout, stderr)
	}
	return stdout
}

func echoWorkspace(t *testing.T) shell {
	var members []string
	for name, keys := range awkward {
		members = append(members, fmt.Sprintf(`%q: {"commandName": "Project", %s}`, name, keys))
	}
	dir := rig.Dir(t, map[string]string{
		"nuget.config": "<configuration><packageSources><clear/></packageSources></configuration>",
		"my écho/Echo.csproj": `<Project Sdk="Microsoft.NET.Sdk.Web"><PropertyGroup><ImplicitUsings>enable</ImplicitUsings>
			<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework></PropertyGroup></Project>`,
		"my écho/Program.cs":                     echoSource,
		"my écho/Properties/launchSettings.json": "\ufeff// awkward\n{\"profiles\": {" + strings.Join(members, ",\n") + ",}}",
		"browser": "#!/bin/sh\necho \"$1\" > \"$0.opened\"\n",
	})
	rig.Must(t, os.Chmod(filepath.Join(dir, "browser"), 0o700))
	return shell{
		t, dir, append(os.Environ(), "OUTER=outer", "BROWSER="+filepath.Join(dir, "browser"), "DOTNET_NOLOGO=1",
			"DOTNET_CLI_TELEMETRY_OPTOUT=1"),
	}
}

// The parts share one build of the program.
func TestLaunch(t *testing.T) {
	s := echoWorkspace(t)
	s.run(program, "run")
	agent := agenttest.Connect(t, &mcp.CommandTransport{Command: s.command(program, "mcp", "--project", s.dir)})
	t.Run("as dotnet run does", func(t *testing.T) { agreeWithDotnetRun(shell{t, s.dir, s.env}, agent) })
	t.Run("streams and status", func(t *testing.T) { passStreamsAndStatus(shell{t, s.dir, s.env}) })
	t.Run("server", func(t *testing.T) { serveAndBrowse(shell{t, s.dir, s.env}, agent) })
}

func agreeWithDotnetRun(s shell, agent *agenttest.Client) {
	t, sdk := s.t, rig.SDK(s.t)
	dotnetRun := func(words ...string) sighting {
		return sightingIn(t, s.run(sdk.Exe(),
			append([]string{"run", "--no-build", "--project", "my écho", "--launch-profile"}, words...)...))
	}
	same := func(what string, want, got sighting) {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s differs from dotnet run: %s", what, diff)
		}
	}
	debugged := func(arguments args) sighting {
		agent.Call("debug_launch", arguments)
		agent.Call("wait_for_stop", args{"timeout_seconds": rig.Patience.Seconds()}).Expect(t, "state", "terminated")
		return sightingIn(t, agent.Call("get_output", nil).Text("data.output"))
	}
	wanted := map[string]sighting{}
	for name := range awkward {
		wanted[name] = dotnetRun(name)
		same("flightdeck run "+name, wanted[name], sightingIn(t, s.run(program, "run", name)))
		same("F5 on "+name, wanted[name], debugged(args{"profile_name": name}))
	}
	replaced := dotnetRun("quotes", "--", "a b", "", `"`)
	same("flightdeck run with arguments", replaced, sightingIn(t, s.run(program, "run", "quotes", "--", "a b", "", `"`)))
	same("F5 with arguments", replaced, debugged(args{"profile_name": "quotes", "program_args": replaced.Args}))
	if direct := debugged(args{"profile_name": "variables", "target_path": "my écho/Echo.csproj"}); direct.Env["OUTER"] != "outer" {
		t.Errorf("target_path did not win over the profile: %v", direct.Env)
	}
	s.run(program, "profiles", "import")
	rig.Write(t, filepath.Join(s.dir, "my écho", "Properties", "launchSettings.json"), s.run(program, "profiles", "export"))
	for name := range awkward {
		same("the export of "+name, wanted[name], dotnetRun(name))
	}
}

func passStreamsAndStatus(s shell) {
	for _, c := range []struct {
		words  string
		stdout string
		status int
	}{
		{"run quotes -- cat", "typed", 7}, {"run nothing", "", 1}, {"run a b", "", 2}, {"profiles", "", 2}, {
			"profiles use", "", 2,
		}, {"profiles bogus", "", 2},
		{"profiles show nothing --json", `{"error":{"code":"profile_not_found"`, 1}, {
			"profiles use SHELL --json", `{"active":"shell","profiles":[{`, 0,
		},
		{"profiles show --json", `{"id":"shell","project":"myécho/Echo.csproj","configuration":"Debug"`, 0},
	} {
		stdout, stderr, status := s.try("typed", program, strings.Fields(c.words)...)
		stdout = strings.Join(strings.Fields(stdout), "")
		if status != c.status || !strings.HasPrefix(stdout, c.stdout) || (stdout == "") != (c.stdout == "") {
			s.t.Errorf("%s: status %d, output %q\n%s", c.words, status, stdout, stderr)
		}
	}
}

func serveAndBrowse(s shell, agent *agenttest.Client) {
	t, base, opened := s.t, fmt.Sprint("http://localhost:", rig.FreePort(s.t)), filepath.Join(s.dir, "browser.opened")
	rig.Write(t, filepath.Join(s.dir, ".cascade-ide", "launch-profiles.toml"), fmt.Sprintf(
		"active_profile = 'web'\n[profiles.web]\nproject = 'my écho/Echo.csproj'\nprogram_args = "+
			"'serve'\napplication_urls = %q\nlaunch_browser = true\nlaunch_url = 'page'\n", base))
	browse := func() {
		rig.Eventually(t, "the browser", func() bool { page, _ := os.ReadFile(opened); return string(page) == base+"/page\n" })
		response, err := http.Get(base + "/page")
		rig.Must(t, err)
		_ = response.Body.Close()
		if response.StatusCode != http.StatusOK {
			t.Errorf("the page gave %s", response.Status)
		}
		rig.Must(t, os.Remove(opened))
	}
	cmd := s.command(program, "run")
	server, err := proc.Start(cmd)
	rig.Must(t, err)
	defer server.Kill()
	browse()
	if refusal := agent.Refused("port_in_use", "debug_launch", nil).Text("error"); !strings.Contains(refusal, "in use by Echo") {
		t.Errorf("the refusal is %q", refusal)
	}
	rig.Must(t, cmd.Process.Signal(syscall.SIGTERM))
	if status := server.ExitCode(); status != 0 {
		t.Errorf("the server did not shut down by itself: status %d", status)
	}
	agent.Call("debug_launch", nil)
	browse()
	agent.Call("stop_debug", nil)
}

func TestProfilesAndExplorerFromTheKeyboard(t *testing.T) {
	a := newDesk(t, 1).open(rig.Demo(t))
	a.key("ctrl+alt+p")
	a.typeText("sold")
	a.key("Return")
	a.awaitState("launch_profile", "Shop.Api/sold out")

	a.Call("open_file", args{"file": "src/Shop.Core/Money.cs"})
	a.awaitState("file", "src/Shop.Core/Money.cs")
	a.key("ctrl+n")
	a.typeText("Rules/Tax.cs")
	a.key("Return")
	a.awaitState("file", "src/Shop.Core/Rules/Tax.cs")
	a.palette("File: Rename")
	a.typeText("Vat.cs")
	a.key("Return")
	a.awaitState("file", "src/Shop.Core/Rules/Vat.cs")
	a.palette("File: Delete")
	a.key("Down", "Return")
	a.awaitState("file", "src/Shop.Core/Money.cs")
	if left, _ := os.ReadDir(filepath.Join(a.dir, "src/Shop.Core/Rules")); len(left) > 0 {
		t.Errorf("%s was not deleted", left[0].Name())
	}

	a.palette("View: Profiles Page")
	a.key("Home", "Return", "End")
	a.typeText(" renamed")
	a.key("Return")
	a.Await("list_launch_profiles", nil, "data.profiles.0.id", "Shop.Cli/complaint renamed")
	a.palette("Profiles: New")
	a.typeText("api")
	a.key("Return")
	a.Await("list_launch_profiles", nil, "data.profiles.4.id", "Shop.Api")
	a.palette("Profiles: Duplicate")
	a.Await("list_launch_profiles", nil, "data.profiles.5.id", "Shop.Api copy")
	a.palette("Profiles: Delete")
	a.key("Return")
	a.Await("list_launch_profiles", nil, "data.profiles.5", "null")
	a.quit()
}
