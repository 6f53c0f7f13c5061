// Aspire measures F5 on an app host with ten projects in the flightdeck program named by its argument, beside the start of
// the same ten as services and the host's own start.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"flightdeck/internal/store"
	"flightdeck/internal/testkit/aspiretest"
	"flightdeck/internal/testkit/benchkit"
	"flightdeck/internal/testkit/figure"
	"flightdeck/internal/testkit/rig"
)

// A shared machine's speed drifts by a fifth between rounds, so the figures are means of many.
const projects, rounds = 10, 12

func main() {
	program := benchkit.Must(filepath.Abs(os.Args[1]))
	defer benchkit.Must(rig.Isolate())()
	benchkit.Check(os.Setenv("BROWSER", "true"))
	// The host without projects has a workspace of its own, where no adapters are started for projects and slow it down.
	whole, empty := open(program, projects), open(program, 0)
	defer whole.close()
	defer empty.close()
	var hosted, alone, services float64
	for round := range rounds + 1 {
		h, a, s := whole.launchHost(), empty.launchHost(), whole.launchServices()
		fmt.Printf("round %d: %.0f ms with the projects, %.0f ms without, %.0f ms as services\n", round, h, a, s)
		if round > 0 { // the first round builds
			hosted, alone, services = hosted+h/rounds, alone+a/rounds, services+s/rounds
		}
	}
	figure.Print("F5 on an app host until its ten projects answer", "ms", hosted,
		fmt.Sprintf("the ten as services, and %.0f ms for the host", alone), services+alone, figure.AtMost(1))
}

type workspace struct {
	dir    string
	system *aspiretest.System
	agent  benchkit.Agent
}

// open makes a workspace with all the projects, of which the host starts some.
func open(program string, started int) workspace {
	dir := store.Resolve(benchkit.Must(os.MkdirTemp("", "aspire")))
	system := write(dir)
	system.Resources = system.Resources[:started]
	benchkit.Check(system.Save())
	return workspace{dir, system, benchkit.Open(program, dir)}
}

func (w workspace) close() {
	w.agent.Close()
	_, _ = os.RemoveAll(w.dir), os.RemoveAll(store.WorkspaceCacheDir(w.dir))
}

func (w workspace) launchHost() float64 {
	defer w.agent.Call("stop_debug", nil)
	return untilAnswered(func() { w.agent.Call("debug_launch", nil) }, w.system.Dashboard+"/state", w.system.Resources)
}

func (w workspace) launchServices() float64 {
	defer w.agent.Call("cleanup_processes", map[string]any{"force": true})
	return untilAnswered(func() { w.agent.Call("run_canvas", map[string]any{"canvas": "All"}) }, "", w.system.Resources)
}

func freePort() int {
	listener := benchkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { _ = listener.Close() }()
	return listener.Addr().(*net.TCPAddr).Port
}

// write gives the test host ten copies of its API, and a solution entry that starts those together.
func write(dir string) *aspiretest.System {
	system := benchkit.Must(aspiretest.Write(dir, freePort))
	put := func(file, text string) { benchkit.Check(store.Write(filepath.Join(dir, file), []byte(text))) }
	read := func(file string) string { return string(benchkit.Must(os.ReadFile(filepath.Join(dir, file)))) }
	system.Resources = nil
	listed, references, starts := "", "", []map[string]string{}
	for i := range projects {
		name, proxy := fmt.Sprint("P", i), freePort()
		project := name + "/" + name + ".csproj"
		benchkit.Check(os.CopyFS(filepath.Join(dir, name), os.DirFS(filepath.Join(dir, "Api"))))
		benchkit.Check(os.Rename(filepath.Join(dir, name, "Hosted.Api.csproj"), filepath.Join(dir, project)))
		put(name+"/Properties/launchSettings.json", aspiretest.LaunchSettings(aspiretest.Address(proxy)))
		listed += fmt.Sprintf(`<Project Path=%q/>`, project)
		references += fmt.Sprintf(`<ProjectReference Include="../%s" ReferenceOutputAssembly="false" Private="false"/>`, project)
		starts = append(starts, map[string]string{"Path": project, "Action": "Start"})
		system.Resources = append(system.Resources, aspiretest.Resource{
			Name: name, Project: "../" + project, Profile: new("http"), Port: freePort(), Proxy: proxy,
			NoHealthCheck: true, // the services get none either
		})
	}
	const host = "AppHost/Hosted.AppHost.csproj"
	put(host, strings.Replace(read(host), "</ItemGroup>", references+"</ItemGroup>", 1))
	put("Shop.slnx", strings.Replace(read("Shop.slnx"), "</Solution>", listed+"</Solution>", 1))
	put("Shop.slnLaunch", string(benchkit.Must(json.Marshal([]any{map[string]any{"Name": "All", "Projects": starts}}))))
	return system
}

// untilAnswered gives the milliseconds from a start until the dashboard, if there is one, and each project answer.
func untilAnswered(start func(), dashboard string, resources []aspiretest.Resource) float64 {
	started := time.Now()
	start()
	await := func(url, want string) {
		for !strings.HasPrefix(aspiretest.Get(url), want) {
			if time.Since(started) > rig.Patience {
				log.Panicf("%s never answered", url)
			}
			time.Sleep(20 * time.Millisecond)
		}
	}
	if dashboard != "" {
		await(dashboard, "{")
	}
	for _, resource := range resources {
		// Asking the test host's proxy for a project that is not up yet would keep a core busy with its exceptions.
		if dashboard != "" {
			await(aspiretest.Address(resource.Port)+"/price", "price")
		}
		await(aspiretest.Address(resource.Proxy)+"/price", "price")
	}
	return time.Since(started).Seconds() * 1000
}
