package agent_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/system/canvas"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

// exporter has no tracer of ours, and exports a span for each request as OpenTelemetry's variables tell it to.
const exporter = `const endpoint = process.env.OTEL_EXPORTER_OTLP_ENDPOINT;
require("http").createServer(async (request, response) => {
  const [, traceId, parentSpanId] = request.headers.traceparent.split("-");
  const span = { traceId, parentSpanId, spanId: parentSpanId.replace(/./, (c) => (c == "a" ? "b" : "a")), kind: 2, name: "GET" };
  await fetch(endpoint + "/v1/traces", { method: "POST", body: JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] }),
    headers: [["content-type", "application/json"]] });
  response.end("exported");
}).listen(process.env.PORT, "127.0.0.1");`

// compiled is all on one line, as a bundler leaves it, with a map that puts ask on line 3 of app.ts and the handler on line 7.
const compiled = `const ask=(u)=>fetch(u).then((r)=>r.text());require("http").createServer(async(q,r)=>r.end(await ask(q.url.slice(2)))).listen(process.env.PORT,"127.0.0.1");
//# sourceMappingURL=app.js.map`

func startOn(t *testing.T, agent *agenttest.Client, name string) (host string) {
	host = fmt.Sprint("http://127.0.0.1:", rig.FreePort(t))
	agent.Call("configure_service", agenttest.Args{"name": name, "host": host, "debug": false})
	agent.Call("start_service", agenttest.Args{"name": name, "wait_seconds": 200})
	return host
}

func hopsOf(agent *agenttest.Client, service, path string) agenttest.Result {
	return agent.Call("get_hops", agenttest.Args{
		"trace_id": agent.Call("send_request", agenttest.Args{"service": service, "path": path}).Text("data.trace_id"),
	})
}

func TestHopToolsOnAServiceWithSourceMapsAndOneWithOpenTelemetry(t *testing.T) {
	dir := rig.Dir(t, map[string]string{
		"exporter.js": exporter, "dist/app.js": compiled,
		"dist/app.js.map": `{"version": 3, "sources": ["../app.ts"], "names": [], "mappings": "AAEA,4CAIA"}`,
		".vscode/launch.json": launchFile(fields{"name": "app", "type": "node", "program": "dist/app.js"},
			script("otel", "exec node exporter.js", fields{"env": fields{"FLIGHTDECK_COLLECT_OTEL": "true"}}),
			script("idle", "", nil)),
	})
	agent, c := agenttest.Open(t, dir)
	showLogs(t, c)
	agent.Call("get_hops", nil).Expect(t, "data.hops", "[]")
	startOn(t, agent, "app")
	otel := startOn(t, agent, "otel")
	agent.Call("configure_service", agenttest.Args{"name": "otel", "host": ""}) // so that only its span can name it
	hops := hopsOf(agent, "app", "/?"+otel)
	hops.Expect(t, "data.hops.0.from", "runner", "data.hops.0.parent", "", "data.hops.1.to", "otel",
		"data.hops.1.parent", hops.Text("data.hops.0.id"), "data.hops.2", "null")
	first := agenttest.Args{"hop_id": hops.Text("data.hops.0.id")}
	agent.Call("get_execution", first).Expect(t, "data.calls.0.file", "app.ts", "data.calls.0.line", "7",
		"data.calls.1.function", "ask", "data.calls.1.line", "3", "data.calls.1.depth", "1", "data.calls.2.depth", "2")
	if none := agent.Call("get_execution",
		agenttest.Args{"hop_id": hops.Text("data.hops.1.id")}); !strings.Contains(none.Text("message"),
		`no tracer for the type "script"`) {
		t.Error(none)
	}
	agent.Call("get_hops", nil).Expect(t, "data.trace_id", hops.Text("data.trace_id"))

	agent.Refused("trace_not_found", "get_hops", agenttest.Args{"trace_id": "abc"})
	agent.Refused("hop_not_found", "get_execution", agenttest.Args{"hop_id": "abc"})
	agent.Refused("redirect_not_found", "remove_redirect", agenttest.Args{"from_service": "app", "match": otel})
	for code, redirect := range map[string][3]string{
		"service_not_found": {"nobody", otel, "app"}, "no_host": {"app", otel, "idle"}, "invalid_argument": {
			"otel", "/path", "app",
		},
	} {
		agent.Refused(code, "add_redirect",
			agenttest.Args{"from_service": redirect[0], "match": redirect[1], "to_service": redirect[2]})
	}

	// Settings and redirects are kept for the next cockpit.
	agent.Call("configure_service", agenttest.Args{"name": "otel", "host": otel})
	gone := fmt.Sprint("http://127.0.0.1:", rig.FreePort(t))
	agent.Call("add_redirect", agenttest.Args{"match": gone, "to_service": "otel"})
	agent.Call("configure_tracing", agenttest.Args{"execution": false}).Expect(t, "data.services.app.execution", "true")
	c.Close()
	agent, _ = agenttest.Open(t, dir)
	startOn(t, agent, "app")
	startOn(t, agent, "otel")
	hops = hopsOf(agent, "app", "/?"+gone)
	hops.Expect(t, "data.hops.0.response.body", "exported", "data.hops.1.redirected_from", gone+"/")
	agent.Call("get_execution", agenttest.Args{"hop_id": hops.Text("data.hops.0.id")}).
		Expect(t, "data.calls", "[]", "message", "app records no execution: execution recording is switched off.")
}

func TestHopsOfAServiceInAnotherWindowShowOnTheCanvasThatHasIt(t *testing.T) {
	window := func(name string) (*agenttest.Client, *cockpit.Cockpit) {
		dir := rig.Dir(t, map[string]string{
			"server.js": `require("http").createServer(function answer(q, r) { r.end() }).listen(process.env.PORT, "127.0.0.1")`,
		})
		rig.Write(t, filepath.Join(dir, ".vscode", "launch.json"),
			launchFile(fields{"name": name, "type": "node", "program": "server.js"}))
		c, err := cockpit.Open(cockpit.Options{Path: dir, Trusted: true, GUI: true})
		rig.Must(t, err)
		t.Cleanup(c.Close)
		return agenttest.Join(t, agenttest.NewServer(c)), c
	}
	here, c := window("near")
	there, _ := window("far")
	startOn(t, there, "far")
	awaitService(t, c, "far", "running")
	rig.Must(t, c.Services.EditCanvas(c.Services.Get().Canvas, func(drawn canvas.Canvas) (canvas.Canvas, error) {
		return drawn.Add("far"), nil
	}))
	hop := agenttest.Args{"hop_id": hopsOf(here, "far", "/").Text("data.hops.0.id")}
	here.Await("get_execution", hop, "data.calls.0.function", "answer")
}
