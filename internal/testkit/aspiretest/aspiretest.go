// Package aspiretest makes a solution with an app host that needs no package. The host behaves as Aspire's does: its
// orchestrator is a detached process, asks for the projects side by side, passes them the host's whole environment, holds
// their profiles' ports as proxies, checks their health, and cleans up only after the host has exited.
package aspiretest

import (
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
)

//go:embed system
var source embed.FS

// Secret is in the environment that the host gives the API, under a name that does not give it away.
const Secret = "plain-looking-value-7f3a"

// Resource is a project that the host asks for.
type Resource struct {
	Name, Replica, Project string
	// Profile is nil to disable the launch profile.
	Profile *string
	// Port is where the project listens, and Proxy is where the host takes its calls.
	Port, Proxy int
	Args        []string
	Env         map[string]string
	// NoHealthCheck spares the project the host's two requests a second.
	NoHealthCheck bool
}

// System is the solution. It has a web project that calls an API, and a job that fails at once.
type System struct {
	Dir       string
	Resources []Resource
	// Dashboard answers /state, /environment, and /start/, /stop/ and /restart/ with a resource's name and replica.
	Dashboard string
	// Web is the address of the web project's proxy.
	Web string
}

// New makes the solution for a test, with a browser that only notes its pages. opened gives those, one on each line.
func New(t *testing.T) (system *System, opened func() string) {
	t.Helper()
	system, err := Write(rig.Dir(t, nil), func() int { return rig.FreePort(t) })
	rig.Must(t, err)
	pages := filepath.Join(t.TempDir(), "opened")
	rig.Write(t, pages, "")
	rig.Write(t, pages+".sh", "#!/bin/sh\necho \"$1\" >>"+pages+"\n")
	rig.Must(t, os.Chmod(pages+".sh", 0o700))
	t.Setenv("BROWSER", pages+".sh")
	return system, func() string { return rig.Read(t, pages) }
}

// Write makes the solution in a folder. port gives a free port each time that it is called.
func Write(dir string, port func() int) (*System, error) {
	tree, _ := fs.Sub(source, "system") // fails only for a malformed name
	if err := os.CopyFS(dir, tree); err != nil {
		return nil, err
	}
	api, web := port(), port()
	apiEnv := map[string]string{"SHARED": "from-host", "HARMLESS": Secret}
	s := &System{Dir: dir, Dashboard: Address(port()), Web: Address(web), Resources: []Resource{
		{Name: "api", Project: "../Api/Hosted.Api.csproj", Profile: new("http"), Port: port(), Proxy: api, Env: apiEnv},
		{
			Name: "web", Project: "../Web/Hosted.Web.csproj", Profile: new(""), Port: port(), Proxy: web,
			Args: []string{"--from-host", "two words"}, Env: map[string]string{"services__api__http__0": Address(api)},
		},
		{Name: "job", Project: "../Job/Hosted.Job.csproj"},
	}}
	files := map[string]string{
		"nuget.config": rig.NoFeeds,
		"Shop.slnx": `<Solution><Project Path="Api/Hosted.Api.csproj"/><Project Path="Web/Hosted.Web.csproj"/>` +
			`<Project Path="Job/Hosted.Job.csproj"/><Project Path="AppHost/Hosted.AppHost.csproj"/></Solution>`,
	}
	for project, address := range map[string]string{"AppHost": s.Dashboard, "Api": Address(api), "Web": s.Web, "Job": ""} {
		files[project+"/Properties/launchSettings.json"] = LaunchSettings(address)
	}
	for name, text := range files {
		if err := store.Write(filepath.Join(dir, name), []byte(text)); err != nil {
			return nil, err
		}
	}
	return s, s.Save()
}

// LaunchSettings has one profile, which asks for a browser.
func LaunchSettings(address string) string {
	return fmt.Sprintf(`{"profiles": {"http": {"commandName": "Project", "launchBrowser": true, "applicationUrl": %q,
		"commandLineArgs": "--from-profile 1", "environmentVariables": {"PROFILE": "http", "SHARED": "from-profile"}}}}`, address)
}

// Address is that of a port on this machine.
func Address(port int) string { return "http://localhost:" + strconv.Itoa(port) }

// Save stores the Resources for the host's next start.
func (s *System) Save() error {
	text, _ := json.Marshal(s.Resources)
	return store.Write(filepath.Join(s.Dir, "AppHost", "resources.txt"), text)
}

// Shown is a resource as the dashboard shows it.
type Shown struct {
	State, Logs string
	Pid         int
	Exit        *int
}

// State asks the dashboard about a resource. It gives nothing while there is no dashboard.
func (s *System) State(name string) Shown {
	var all map[string]Shown
	_ = json.Unmarshal([]byte(Get(s.Dashboard+"/state")), &all)
	return all[name]
}

// Processes lists the processes that run one of the solution's programs.
func (s *System) Processes() (found []int) {
	links, _ := filepath.Glob("/proc/[0-9]*/exe")
	for _, link := range links {
		var pid int
		if program, _ := os.Readlink(link); strings.HasPrefix(program, s.Dir) {
			_, _ = fmt.Sscanf(link, "/proc/%d/", &pid)
			found = append(found, pid)
		}
	}
	return found
}

// CleanedUp reports whether the orchestrator has had the time to finish, and forgets that it has.
func (s *System) CleanedUp() bool {
	return os.Remove(filepath.Join(s.Dir, "AppHost", "obj", "containers-removed")) == nil
}

// Get gives the body of a page, or the error's text.
func Get(url string) string {
	response, err := (&http.Client{Timeout: rig.Patience}).Get(url)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}
