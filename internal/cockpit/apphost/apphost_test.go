package apphost_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/dap"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/aspiretest"
	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type args = agenttest.Args

type desk struct {
	*cockpit.Cockpit
	*aspiretest.System
	t     *testing.T
	agent *agenttest.Client
}

// step runs one part of the scenario, and ends the test if the part fails, since each builds on those before it.
func (d *desk) step(name string, part func(t *testing.T)) {
	whole := d.t
	if !whole.Run(name, func(t *testing.T) { d.t = t; part(t) }) {
		whole.Fatalf("the alerts are %+v, and the output is:\n%s", d.Alerts.Get(), d.Output.Text())
	}
	d.t = whole
}

func (d *desk) await(name, state, logged string) aspiretest.Shown {
	d.t.Helper()
	return rig.Await(d.t, fmt.Sprintf("%s to be %s with %q", name, state, logged), func() (aspiretest.Shown, bool) {
		shown := d.State(name)
		return shown, shown.State == state && strings.Contains(shown.Logs, logged)
	})
}

func (d *desk) awaitReady(names ...string) {
	d.t.Helper()
	for _, name := range names {
		rig.Await(d.t, name+" to be ready", func() (any, bool) {
			service, _ := d.Services.Get().Find(name)
			shown := d.State(strings.Replace(name, " ", "", 1))
			return service, service.Ready && service.State.Active() && (shown.Pid != 0 || strings.Contains(name, " "))
		})
	}
}

func (d *desk) awaitAlert(words string) {
	d.t.Helper()
	rig.Await(d.t, "an alert with "+words, func() ([]host.Alert, bool) {
		return d.Alerts.Get(), slices.ContainsFunc(d.Alerts.Get(), func(a host.Alert) bool { return strings.Contains(a.Text, words) })
	})
}

// get sends a request in the background, since it may stop at a breakpoint.
func (d *desk) get() <-chan string {
	answer := make(chan string, 1)
	go func() { answer <- aspiretest.Get(d.Web) }()
	return answer
}

func (d *desk) passStop(service, file, marker string) {
	d.t.Helper()
	d.agent.Call("wait_for_stop", args{"service": service, "timeout_seconds": 200}).
		Expect(d.t, "location.file", file, "location.line", fmt.Sprint(rig.LineOf(d.t, d.Abs(file), marker)))
	session, err := d.Debug.Session(service)
	rig.Must(d.t, err)
	rig.Must(d.t, session.Move(d.t.Context(), 0, (*dap.Session).Continue))
}

func (d *desk) trace(service, path string) agenttest.Result {
	d.t.Helper()
	sent := d.agent.Call("send_request", args{"service": service, "path": path})
	return d.agent.Call("get_hops", args{"trace_id": sent.Text("data.trace_id")})
}

func (d *desk) expectNothingLeft() {
	d.t.Helper()
	rig.Eventually(d.t, "the projects to leave the list", func() bool { _, listed := d.Services.Get().Find("web"); return !listed })
	if left, cleaned := d.Processes(), d.CleanedUp(); len(left) > 0 || !cleaned {
		d.t.Fatalf("the processes %v are left, and the orchestrator has cleaned up: %v", left, cleaned)
	}
}

func TestOneF5DebugsTheWholeSystem(t *testing.T) {
	rig.Slow(t)
	system, opened := aspiretest.New(t)
	agent, c := agenttest.Open(t, system.Dir)
	d := &desk{c, system, t, agent}
	const api, web = "Api/Program.cs", "Web/Program.cs"

	d.step("the host is the default, and is built once", func(t *testing.T) {
		agent.Call("debug_launch", nil).Expect(t, "data.profile", "Hosted.AppHost/http")
		shown := d.await("api", "Running", "api args=[--from-profile|1] PROFILE=http SHARED=from-host TOKEN=\n")
		d.await("web", "Running", "web args=[--from-host|two words]")
		agent.Call("get_debug_state", args{"service": "api"}).Expect(t, "data.processId", fmt.Sprint(shown.Pid))
		if job := d.await("job", "Finished", "error: job failed"); *job.Exit != 3 || job.Pid == 0 || !strings.Contains(job.Logs, "folder=Job") {
			t.Errorf("the job is shown as %+v", job)
		}
		if builds := rig.Read(t, d.Abs("Job/obj/builds.txt")); strings.Count(builds, "built") != 1 {
			t.Errorf("the job's builds are %q", builds)
		}
		d.awaitReady("api", "web")
		rig.Await(t, "only the login page", func() (string, bool) {
			return opened(), opened() == d.Dashboard+"/login?t=0123456789abcdef\n"
		})
		if inherited := aspiretest.Get(d.Dashboard + "/environment"); strings.Contains(inherited, "FLIGHTDECK_HOPS") || strings.Contains(inherited, "STARTUP_HOOKS") {
			t.Errorf("the dashboard has inherited a tracer: %s", inherited)
		}
		if listed := agent.Call("list_services", nil).String(); strings.Contains(listed, aspiretest.Secret) {
			t.Errorf("a request's value is listed: %s", listed)
		}
	})

	d.step("one request stops in two projects, also after a restart by the host", func(t *testing.T) {
		for file, marker := range map[string]string{api: "// in api", web: "// in web"} {
			agent.Call("add_breakpoint", args{"file": file, "line": rig.LineOf(t, d.Abs(file), marker)})
		}
		for range 2 {
			answer := d.get()
			d.passStop("web", web, "// in web")
			d.passStop("api", api, "// in api")
			if got := <-answer; got != "web: price 42" {
				t.Fatalf("the answer is %q", got)
			}
			aspiretest.Get(d.Dashboard + "/restart/api")
			d.awaitReady("api")
		}
		agent.Call("clear_breakpoints", nil)
	})

	d.step("a call through a proxy is a hop, and health checks are counted apart", func(t *testing.T) {
		hops := d.trace("web", "/")
		hops.At("data.hops.1").Expect(t, "from", "web", "to", "api", "path", "/price", "response.body", "price 42")
		ran := agent.Call("get_execution", args{"hop_id": hops.Text("data.hops.1.id")})
		ran.Expect(t, "data.calls.1.function", "Prices.Get", "data.calls.1.file", api)
		latest := rig.Await(t, "a health check", func() (agenttest.Result, bool) {
			latest := agent.Call("get_hops", nil)
			return latest, latest.Int("data.not_listed.health_checks") > 0
		})
		if len(hops.List("data.hops")) != 2 || strings.Contains(latest.String(), "how-are-you") {
			t.Errorf("the hops are %s, and the latest are %s", hops, latest)
		}
	})

	d.step("SQL is in the execution", func(t *testing.T) {
		hop := d.trace("api", "/orders").At("data.hops")
		hop.Expect(t, "0.response.body", "same activity: True", "1", "null")
		var got []string
		calls := agent.Call("get_execution", args{"hop_id": hop.Text("0.id")}).List("data.calls")
		for _, call := range slices.DeleteFunc(calls, func(call agenttest.Result) bool { return call.At("sql").Value == nil }) {
			got = append(got, fmt.Sprint(call.Text("count"), " ", call.Text("function"), " ", call.Text("parameters"), " ", call.Text("error")))
			if strings.Contains(call.Text("sql"), "Lines") {
				call.Expect(t, "duration_ms", "12")
			}
		}
		want := []string{
			`1 SELECT o."Id" FROM "Orders" AS o WHERE o."Owner" = @p0 {"@p0":"••••••"} null`,
			`3 SELECT * FROM Lines WHERE OrderId = @id {"@id":"••••••"} null`,
			`3 SELECT name FROM t1 WHERE id = 50 {} null`,
			`1 UPDATE users SET password = '••••••' WHERE id = 7 {} null`,
			`1 SELECT * FROM Missing {} InvalidOperationException: Invalid object name.`,
		}
		if !slices.Equal(got, want) {
			t.Errorf("the SQL is\n%s", strings.Join(got, "\n"))
		}
	})

	d.step("a gRPC hop has its true status", func(t *testing.T) {
		for item, want := range map[string][]string{
			"pen":   {"failed", "false", "grpc.status_name", "OK", "grpc.method", "shop.v1.Stock/Get"},
			"ink":   {"failed", "true", "grpc.status", "5", "error", "gRPC status 5 (NotFound): no café"},
			"early": {"failed", "true", "grpc.status_name", "PermissionDenied"},
		} {
			d.trace("api", "/stock/"+item).At("data.hops.1").Expect(t, want...)
		}
	})

	d.step("an edit reaches a project by hot reload, and by a restart from our side", func(t *testing.T) {
		rig.Write(t, d.Abs(api), strings.Replace(rig.Read(t, d.Abs(api)), "= 42", "= 43", 1))
		agent.Call("hot_reload", nil).Expect(t, "data.applied", "true")
		before, reloaded := d.State("api"), <-d.get()
		agent.Call("restart_debug", args{"service": "api"})
		rig.Eventually(t, "the dashboard to show the new process", func() bool { return d.State("api").Pid != before.Pid })
		d.awaitReady("api")
		if restarted := <-d.get(); reloaded != "web: price 43" || restarted != reloaded || d.State("api").State != "Running" {
			t.Errorf("the answers are %q and %q, and the API is %+v", reloaded, restarted, d.State("api"))
		}
		agent.Call("get_solution_map", args{"level": "project"})
		edges := agent.Call("get_solution_map", args{"level": "project"}).List("data.edges")
		if len(edges) != 3 || !strings.Contains(edges[0].Text("from"), "AppHost") {
			t.Errorf("the EFB's edges are %s", edges)
		}
	})

	d.step("a stop from either side asks the project to end", func(t *testing.T) {
		agent.Call("stop_service", args{"name": "web"})
		aspiretest.Get(d.Dashboard + "/stop/api")
		for _, name := range []string{"web", "api"} {
			if shown := d.await(name, "Finished", "Application is shutting down"); shown.Exit == nil || *shown.Exit != 0 {
				t.Errorf("%s is shown as %+v", name, shown)
			}
		}
		agent.Refused("invalid_argument", "start_service", args{"name": "web"})
		aspiretest.Get(d.Dashboard + "/start/api")
		d.awaitReady("api")
	})

	d.step("Stop ends everything, whichever project has the focus", func(*testing.T) {
		d.Debug.Focus(d.Debug.SessionFor("api"))
		agent.Call("stop_debug", nil)
		d.expectNothingLeft()
	})

	d.step("without debugging, replicas are told apart, and failures are named", func(t *testing.T) {
		replica := d.Resources[0]
		replica.Replica, replica.Port = "2", rig.FreePort(t)
		outside := rig.ConsoleProject(t)
		rig.Write(t, d.Abs("Broken/Broken.csproj"), outside)
		rig.Write(t, d.Abs("Broken/Program.cs"), "int n = ;")
		d.Resources = append(d.Resources[:2], replica, aspiretest.Resource{Name: "broken", Project: "../Broken/Broken.csproj"},
			aspiretest.Resource{Name: "foreign", Project: filepath.Join(rig.Dir(t, map[string]string{"A.csproj": outside}), "A.csproj")})
		rig.Must(t, d.Save())
		_, err := d.Run.Launch(t.Context(), run.Request{NoDebug: true})
		rig.Must(t, err)
		d.awaitReady("api", "api 2", "web")
		answered := map[string]bool{}
		rig.Eventually(t, "both replicas to answer", func() bool {
			answered[d.trace("web", "/").Text("data.hops.1.to")] = true
			return len(answered) >= 2
		})
		if service, _ := d.Services.Get().Find("api"); service.Debugged || !answered["api"] || !answered["api 2"] {
			t.Errorf("the calls went to %v, and the API is %+v", answered, service)
		}
		d.await("broken", "FailedToStart", "")
		d.await("foreign", "FailedToStart", "")
		d.awaitAlert("broken failed: ")
		d.awaitAlert("A.csproj: it is no project of this workspace")
	})

	d.step("attaching adds a session", func(t *testing.T) {
		pid := d.State("web").Pid
		attached := agent.Call("attach_debug", args{"process_id": pid})
		agent.Refused("wrong_state", "attach_debug", args{"process_id": pid})
		agent.Call("get_threads", args{"service": attached.Text("data.service")})
		agent.Call("stop_debug", nil)
		if got := <-d.get(); !d.Debug.Main().Get().Active() || got != "web: price 43" {
			t.Errorf("after the attach, the host is %+v, and the answer is %q", d.Debug.Main().Get(), got)
		}
	})

	d.step("a crash of the host leaves no process", func(*testing.T) {
		appHost, _ := proc.Identify(d.Debug.Main().Get().Pid)
		appHost.Kill()
		d.expectNothingLeft()
	})
}
