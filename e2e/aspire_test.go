package e2e

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/aspiretest"
	"flightdeck/internal/testkit/rig"
)

func TestLongOneF5DebugsAnAppHostsProjects(t *testing.T) {
	rig.OnlyLong(t)
	system, opened := aspiretest.New(t)
	awaitAnswer := func() {
		rig.Eventually(t, "the projects to listen", func() bool {
			return strings.Contains(system.State("api").Logs, "Now listening") && strings.Contains(system.State("web").Logs, "Now listening")
		})
	}
	const api, web = "Api/Program.cs", "Web/Program.cs"
	a := newDesk(t, 2).open(system.Dir, "--trust")
	a.goTo(api, "// in api")
	a.key("F9")
	a.goTo(web, "// in web")
	a.key("F9", "F5")
	awaitAnswer()

	for range 2 {
		answer := make(chan string, 1)
		go func() { answer <- aspiretest.Get(system.Web) }()
		for _, stop := range [][2]string{{web, "// in web"}, {api, "// in api"}} {
			a.Await("get_debug_state", nil, "location.file", stop[0]).Expect(t, "location.line", strconv.Itoa(a.lineOf(stop[0], stop[1])))
			a.awaitState("file", stop[0])
			a.awaitTone("the execution point", editorArea, "magenta")
			a.keep("aspire-stop")
			a.key("F5")
		}
		if got := <-answer; got != "web: price 42" {
			t.Fatalf("the answer is %q", got)
		}
		before := strings.Count(system.State("api").Logs, "Now listening")
		aspiretest.Get(system.Dashboard + "/restart/api")
		rig.Eventually(t, "the API's restart", func() bool { return strings.Count(system.State("api").Logs, "Now listening") > before })
	}
	a.Await("get_hops", nil, "data.hops.1.to", "api")
	a.focus(a.awaitOn("MFD", 1))
	a.palette("Hops: Show the Waterfall")
	rig.Eventually(t, "the hop on the canvas", func() bool { return a.count(monitor(1), "cyan") > 1000 })
	a.keep("aspire-canvas")
	a.endBy(func() { rig.Must(t, syscall.Kill(a.process.Pid(), syscall.SIGKILL)) })
	rig.Eventually(t, "the orchestrator to end", func() bool { return len(system.Processes()) == 0 })

	pages := opened()
	system.CleanedUp()
	cmd := a.command(a.program, "run", "-w", system.Dir)
	run, err := proc.Start(cmd)
	rig.Must(t, err)
	defer run.Kill()
	awaitAnswer()
	rig.Eventually(t, "the login page", func() bool { return strings.Contains(opened()[len(pages):], "/login?t=") })
	answer := aspiretest.Get(system.Web)
	rig.Must(t, cmd.Process.Signal(syscall.SIGTERM))
	if err := run.Wait(); err != nil || answer != "web: price 42" || len(system.Processes()) > 0 || !system.CleanedUp() {
		t.Errorf("flightdeck run answered %q, ended with %v, and left %v", answer, err, system.Processes())
	}
}
