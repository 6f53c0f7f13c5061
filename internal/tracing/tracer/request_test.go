package tracer_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flightdeck/dap"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/hops"
	"flightdeck/internal/system"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/tracing"
)

type args = agenttest.Args

var update = flag.Bool("update", false, "rewrite the golden files")

// deck is the test system in a cockpit, operated as an agent would operate it.
type deck struct {
	*agenttest.Client
	c       *cockpit.Cockpit
	dir     string
	hosts   map[string]string
	outside string
}

func openSystem(t *testing.T, debug bool, names ...string) deck {
	dir, configurations := testSystem(t)
	d := deck{dir: dir, hosts: map[string]string{}, outside: outsideHost(t)}
	var listed []object
	for _, name := range names {
		var c object
		c, d.hosts[name] = onPort(t, configurations[name])
		listed = append(listed, c)
	}
	text, _ := json.Marshal(object{"configurations": listed})
	rig.Write(t, filepath.Join(dir, ".vscode", "launch.json"), string(text))
	d.Client, d.c = agenttest.Open(t, dir)
	t.Cleanup(func() {
		if lines, _ := d.c.Services.Logs.Find(system.Query{Limit: 60}); t.Failed() {
			for _, line := range lines {
				t.Log(line.Service, "|", line.Text)
			}
		}
	})
	for _, name := range names {
		d.Call("configure_service", args{"name": name, "host": d.hosts[name], "debug": debug})
	}
	return d
}

func (d deck) start(t *testing.T, names ...string) {
	var starting sync.WaitGroup
	for _, name := range names {
		starting.Go(func() {
			if result := d.Try("start_service", args{"name": name, "wait_seconds": 200}); result.Failed {
				t.Error(result)
			}
		})
	}
	starting.Wait()
	if t.Failed() {
		t.FailNow()
	}
}

// relay sends a request along a route of services, each with the client that it is to call the next with.
func (d deck) relay(id int, route ...string) agenttest.Result {
	var body strings.Builder
	for i := 1; i < len(route); i += 2 {
		next := d.outside
		if i+1 < len(route) {
			next = d.hosts[route[i+1]]
		}
		fmt.Fprintf(&body, "%s %s/relay?id=%d\n", route[i], next, id)
	}
	return d.Try("send_request", args{
		"service": route[0], "method": "POST", "path": fmt.Sprint("/relay?id=", id), "body": body.String(), "timeout_seconds": 200,
		"headers": object{"Authorization": "Bearer hunter2", "Content-Type": "text/plain"},
	})
}

// tree writes a request's hops and executions as text.
func (d deck) tree(t *testing.T, sent agenttest.Result, executions bool) (text string, hops []agenttest.Result) {
	if sent.Failed {
		t.Fatal(sent)
	}
	hops = d.Call("get_hops", args{"trace_id": sent.Text("data.trace_id")}).List("data.hops")
	depths := map[string]int{"": -1}
	for _, hop := range hops {
		depths[hop.Text("id")] = depths[hop.Text("parent")] + 1
		text += fmt.Sprintf("%d %s>%s %s %s %s\n", depths[hop.Text("id")], hop.Text("from"), hop.Text("to"),
			hop.Text("method"), hop.Text("path"), hop.Text("status"))
		if executions {
			for _, call := range d.Call("get_execution", args{"hop_id": hop.Text("id")}).List("data.calls") {
				text += fmt.Sprintf("  %s%s %s:%d\n", strings.Repeat(". ", call.Int("depth")), call.Text("function"),
					call.Text("file"), call.Int("line"))
			}
		}
	}
	return strings.ReplaceAll(text, strings.TrimPrefix(d.outside, "http://"), "outside"), hops
}

func same(t *testing.T, what, want, got string) {
	t.Helper()
	if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")); diff != "" {
		t.Errorf("%s: %s", what, diff)
	}
}

// The parts share one start of the services.
func TestRequestsThroughEveryLanguage(t *testing.T) {
	rig.Slow(t)
	names := []string{
		"dotnet", "node", "python", "asgi", "wsgi", "go", "java", "tomcat", "php", "router", "otel-json", "otel-gzip",
		"otel-first", "otel-last",
	}
	d := openSystem(t, false, names...)
	for _, command := range []string{
		"git init -q", "git add -f .", "git -c user.name=test -c user.email=test@localhost commit -qm system",
	} {
		_, err := run(d.dir, strings.Fields(command)...)
		rig.Must(t, err)
	}
	d.start(t, names...)
	t.Run("one tree, and fifty at once", d.oneTreeAndFifty)
	t.Run("each server and client, with and without a redirect", d.eachClient)
	secure := d
	secure.outside = serveOutside(t, httptest.NewTLSServer)
	t.Run("each client over HTTPS", secure.eachClient)
	t.Run("a coroutine and a future", d.coroutine)
	t.Run("the official OpenTelemetry SDK", d.openTelemetry)
	t.Run("the service's own hooks and files", func(t *testing.T) {
		for service, want := range map[string]string{
			"node": "yes", "python": "yes",
			"php": fmt.Sprintf("%[1]s 18 %[1]s", filepath.Join(d.dir, "php/public/index.php")),
			"dotnet": fmt.Sprintf(`{"baseDirectory":"%s/dotnet/bin/","fault":%d,"preloaded":"yes"}`, d.dir,
				rig.LineOf(t, filepath.Join(d.dir, "dotnet/Core/Signer.cs"), "its own line")),
		} {
			if got := d.Call("send_request",
				args{"service": service, "path": "/about"}).Text("data.body"); !strings.HasPrefix(got, want) {
				t.Errorf("%s says %s, want %s", service, got, want)
			}
		}
	})
	if changed, err := run(d.dir, "git", "status", "--porcelain", "--ignored"); err != nil || changed != "" {
		t.Errorf("the repository has changed: %s %v", changed, err)
	}
}

func (d deck) oneTreeAndFifty(t *testing.T) {
	route := []string{"dotnet", "HttpClient", "node", "fetch", "python", "urllib", "go", "http", "java", "send", "php", "curl"}
	wanted := func(id int) string {
		tree := rig.Read(t, fmt.Sprintf("testdata/tree-%s.txt", []string{"even", "odd"}[id%2]))
		if oldPython() {
			tree = regexp.MustCompile(`(?m)^  .* python/.*\n`).ReplaceAllString(tree, "")
		}
		return strings.ReplaceAll(tree, "id=N", fmt.Sprint("id=", id))
	}
	for id, parity := range []string{"even", "odd"} {
		got, _ := d.tree(t, d.relay(id, route...), true)
		if *update {
			rig.Must(t, os.WriteFile("testdata/tree-"+parity+".txt",
				[]byte(strings.ReplaceAll(got, fmt.Sprint("id=", id), "id=N")), 0o600))
		}
		same(t, parity, wanted(id), got)
	}

	sent := make([]agenttest.Result, 50)
	var sending sync.WaitGroup
	for id := range sent {
		sending.Go(func() { sent[id] = d.relay(id, route...) })
	}
	sending.Wait()
	var hops []agenttest.Result
	for id := range sent {
		var got string
		got, hops = d.tree(t, sent[id], true)
		same(t, fmt.Sprint("request ", id), wanted(id), got)
	}

	hops[0].Expect(t, "request.headers.Authorization", "••••••", "response.body", "DOTNET NODE PYTHON GO JAVA PHP outside")
	hops[4].Expect(t, "request.body",
		fmt.Sprintf("send %s/relay?id=49\ncurl %s/relay?id=49\n", d.hosts["php"], d.outside), "response.body", "JAVA PHP outside")
	hops[6].Expect(t, "outside", "true", "response.body", "outside")
	again := d.Call("resend_hop", args{"hop_id": hops[4].Text("id")})
	got, _ := d.tree(t, again, false)
	same(t, "sent again", "0 runner>java POST /relay?id=49 200\n1 java>php POST /relay?id=49 200\n2 php>outside POST "+
		"/relay?id=49 200\n", got)
	rig.Await(t, "the canvas's edges", func() ([]string, bool) {
		var edges []string
		for _, edge := range d.c.Hops.Get().Edges {
			edges = append(edges, fmt.Sprint(edge.From, ">", edge.Outside, " "))
		}
		return edges, slices.Equal(edges,
			[]string{"dotnet>false ", "go>false ", "java>false ", "node>false ", "php>true ", "python>false "})
	})
}

// awaitCall waits for the one call that a service has made for the last request that was sent.
func (d deck) awaitCall(t *testing.T, service, client string, id int, complete func(tracing.Hop) bool) tracing.Hop {
	trace := d.c.Services.Requests.Get()[0].TraceID
	return rig.Await(t, fmt.Sprint(service, "'s call by ", client, " for ", id), func() ([]tracing.Hop, bool) {
		request, _ := d.c.Hops.Peek(trace)
		all := request.Hops
		return all, len(all) == 2 && all[0].Served() && all[1].From == service && all[1].Parent == all[0].ID &&
			all[1].Method == http.MethodPost && complete(all[1])
	})[1]
}

func (d deck) eachClient(t *testing.T) {
	for service, clients := range map[string][]string{
		"dotnet": {"HttpClient"}, "node": {"fetch", "http"}, "python": {
			"urllib", "http.client", "requests", "httpx", "pool",
		}, "asgi": {"async"}, "wsgi": {"urllib"},
		"go": {"http"}, "java": {"send", "async", "connection", "coroutine"}, "tomcat": {"send"}, "php": {
			"curl", "stream",
		}, "router": {"stream"},
	} {
		standIn := "go"
		if service == standIn {
			standIn = "node"
		}
		for _, answerer := range []string{"outside", standIn} {
			if answerer == standIn {
				d.Call("add_redirect", args{"from_service": service, "match": d.outside + "/rel", "to_service": standIn})
			}
			for _, client := range clients {
				sent := d.relay(2, service, client)
				if body := sent.Text("data.body"); !strings.HasSuffix(strings.TrimSpace(body), " "+answerer) {
					t.Errorf("%s by %s: %s should have answered, not %s", service, client, answerer, sent)
					continue
				}
				// The complete body may be reported after the call itself.
				call := d.awaitCall(t, service, client, 2, func(call tracing.Hop) bool {
					return call.Served() == (answerer == standIn) && strings.TrimSpace(call.Response.Body) == answerer
				})
				if call.Status != 200 || answerer == standIn && (call.To != standIn || call.Asked != d.outside+"/relay?id=2") {
					t.Errorf("%s by %s: %+v", service, client, call)
				}
			}
		}
		d.Call("remove_redirect", args{"from_service": service, "match": d.outside + "/rel"}).Expect(t, "data.redirects", "[]")
		for _, client := range clients {
			for id, status := range map[int]int{404: 404, 499: 0} {
				d.relay(id, service, client)
				if call := d.awaitCall(t, service, client, id, func(tracing.Hop) bool { return true }); !call.Outside ||
					call.Status != status || call.Failed() != (status == 0) {
					t.Errorf("%s by %s, for %d: %+v", service, client, id, call)
				}
			}
		}
	}
	for _, service := range []string{"asgi", "wsgi", "tomcat"} {
		got, _ := d.tree(t, d.relay(3, service), true)
		if recorded := strings.Contains(got, ". . . odd ") ||
			strings.Contains(got, ". . . Relay.odd "); recorded != (service == "tomcat" || !oldPython()) {
			t.Errorf("%s's execution is\n%s", service, got)
		}
	}
}

// A transcript of stepping through each service is the same with the tracer as without.
func TestDebuggingIsTheSameWhenTraced(t *testing.T) {
	rig.Slow(t)
	walks := map[string]struct {
		file, client string
		over         int // steps over, before it steps into until it is back from even
	}{
		"dotnet": {"dotnet/Api/Handlers.cs", "", 0},
		"node":   {"node/server.mjs", "", 0},
		"python": {"python/server.py", "", 0},
		"go":     {"go/main.go", "http", 3},
	}
	d := openSystem(t, true, "dotnet", "node", "python", "go")
	t.Cleanup(func() { _ = d.c.Hops.Configure(func(s *hops.Settings) { *s = hops.Settings{} }) })
	for _, walk := range walks {
		d.Call("add_breakpoint", args{"file": walk.file, "line": rig.LineOf(t, filepath.Join(d.dir, walk.file), "step from here")})
	}
	transcripts := map[string][]string{}
	for _, traced := range []bool{false, true} {
		d.Call("configure_tracing", args{"hops": traced})
		d.start(t, "dotnet", "node", "python", "go")
		for service, walk := range walks {
			var sent agenttest.Result
			var sending sync.WaitGroup
			sending.Go(func() { sent = d.relay(2, strings.Fields(service+" "+walk.client)...) })
			at := args{"service": service}
			stop := d.Call("wait_for_stop", args{"service": service, "timeout_seconds": 200})
			transcript, home := d.describeStop(service, stop), stop.Text("location.function")
			for steps := 0; stop.Text("location.function") != home ||
				!strings.Contains(strings.ToLower(transcript), "even"); steps++ {
				if steps > 60 {
					t.Fatalf("%s has lost its way:\n%s", service, transcript)
				} else if steps < walk.over {
					stop = d.Call("step_over", at)
				} else {
					stop = d.Call("step_into", at)
				}
				transcript += d.describeStop(service, stop)
			}
			transcripts[service] = append(transcripts[service], transcript)
			session, _ := d.c.Debug.Session(service)
			rig.Must(t, session.Move(t.Context(), 0, (*dap.Session).Continue))
			sending.Wait()
			if traced {
				if got, _ := d.tree(t, sent,
					true); strings.Contains(strings.ToLower(got), "even ") != (service != "python" || !oldPython()) {
					t.Errorf("under its debugger, %s gave\n%s", service, got)
				}
			}
			d.Call("stop_service", args{"name": service})
		}
	}
	for service, both := range transcripts {
		same(t, service, both[0], both[1])
	}
}

// describeStop gives the place, the variables of the innermost scope, and the callers. Values are left out where they hold addresses.
func (d deck) describeStop(service string, stop agenttest.Result) string {
	text := fmt.Sprintf("%s:%s %s:", stop.Text("location.file"), stop.Text("location.line"), stop.Text("location.function"))
	frames := d.Call("get_call_stack", args{"service": service, "levels": 100}).List("data.frames")
	scope := d.Call("get_scopes", args{"service": service, "frame_id": frames[0].Int("id")}).At("data.0")
	text += " " + scope.Text("name")
	for _, variable := range d.Call("get_variables",
		args{"service": service, "variables_reference": scope.Int("variablesReference")}).List("data") {
		text += " " + variable.Text("name")
		if variable.Int("variablesReference") == 0 && !strings.HasPrefix(variable.Text("name"), "~") {
			text += "=" + variable.Text("value")
		}
	}
	for _, frame := range frames[1:] {
		if frame.Text("source") != "null" { // Node's own frames vary from run to run
			text += " < " + frame.Text("name")
		}
	}
	return text + "\n"
}
