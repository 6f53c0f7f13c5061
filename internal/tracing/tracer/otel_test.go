package tracer_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/tracing"
	"flightdeck/internal/tracing/tracer"
)

// withOpenTelemetry gives the Node service with the official SDK in it: twice under a type that has no tracer, and
// loaded before and after our tracer. All four ask for their exports to be collected.
func withOpenTelemetry(dir string) map[string]object {
	sdk, server := filepath.Join(rig.Repo(), "e2e/tsclient/otel.cjs"), filepath.Join(dir, "server.mjs")
	alone := func(env object) object {
		return object{
			"type": "other", "cwd": dir, "program": "/usr/bin/env", "args": []any{"node", "--require", sdk, server}, "env": env,
		}
	}
	services := map[string]object{
		"otel-json": alone(object{"OTEL_EXPORTER_OTLP_PROTOCOL": "http/json", "OTEL_EXPORTER_OTLP_TRACES_HEADERS": "tenant=acme"}),
		"otel-gzip": alone(object{"OTEL_EXPORTER_OTLP_COMPRESSION": "gzip"}),
		"otel-first": {
			"type": "node", "cwd": dir, "program": server, "env": object{"NODE_OPTIONS": fmt.Sprintf("--require %q", sdk)},
		},
		"otel-last": {"type": "node", "cwd": dir, "program": server, "runtimeArgs": []any{"--require", sdk}},
	}
	for _, c := range services {
		launchjson.Config(c).SetEnv(tracer.CollectVariable, "true")
	}
	return services
}

func (d deck) openTelemetry(t *testing.T) {
	sent := d.relay(2, "otel-first", "fetch", "otel-json", "http", "otel-last", "fetch", "otel-gzip", "fetch",
		"otel-first", "http", "otel-last", "http", "go", "http")
	want := ""
	for depth, call := range []string{
		"runner>otel-first", "otel-first>otel-json", "otel-json>otel-last", "otel-last>otel-gzip",
		"otel-gzip>otel-first", "otel-first>otel-last", "otel-last>go", "go>outside",
	} {
		want += fmt.Sprintf("%d %s POST /relay?id=2 200\n", depth, call)
	}
	rig.Await(t, "each call, once", func() (string, bool) {
		got, _ := d.tree(t, sent, false)
		return got, got == want
	})
}

func telemetryVariables(c launchjson.Config) (set []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Env())) {
		if strings.HasPrefix(name, "OTEL_") {
			set = append(set, name+"="+c.Env()[name])
		}
	}
	return set
}

func TestNoServiceGetsOpenTelemetryVariablesUnasked(t *testing.T) {
	_, configurations := testSystem(t)
	configurations["other"] = object{"type": "other"}
	for _, name := range []string{"dotnet", "node", "python", "go", "java", "php", "other"} {
		c, _ := onPort(t, configurations[name])
		run := tracer.Run{Address: "127.0.0.1:2", Token: "token", Project: systemDir(), Progress: func(string) {}}
		if got := tracer.Inject(t.Context(), c, run); got.Hops != (name != "other") || telemetryVariables(c) != nil {
			t.Errorf("%s is traced as %+v, with %v", name, got, telemetryVariables(c))
		}
	}
}

func TestAskedForTheVariablesKeepTheTokenInOurEndpoint(t *testing.T) {
	const otlp = "OTEL_EXPORTER_OTLP_"
	for own, want := range map[string]string{
		"HEADERS=key=own": "OTEL_BSP_SCHEDULE_DELAY=200 " + otlp + "ENDPOINT=http://127.0.0.1:2/run/token " +
			otlp + "HEADERS=key=own " + otlp + "PROTOCOL=http/protobuf",
		"ENDPOINT=http://127.0.0.1:1": "", "TRACES_ENDPOINT=http://127.0.0.1:1": "", "PROTOCOL=grpc": "",
		"TRACES_PROTOCOL=grpc": "",
	} {
		name, value, _ := strings.Cut(own, "=")
		c := launchjson.Config{"type": "other", "env": object{otlp + name: value, tracer.CollectVariable: "1"}}
		tracer.Inject(t.Context(), c, tracer.Run{Address: "127.0.0.1:2", Token: "token"})
		if want == "" {
			want = otlp + own
		}
		same(t, own, want, strings.Join(telemetryVariables(c), " "))
	}
}

// ownExporter has the official SDK, with an endpoint that is set in code. It makes a span for a query in each request.
const ownExporter = `const { SimpleSpanProcessor, NodeTracerProvider } = require("@opentelemetry/sdk-trace-node");
const { OTLPTraceExporter } = require("@opentelemetry/exporter-trace-otlp-http");
const { trace, propagation, context, SpanKind } = require("@opentelemetry/api");
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(new OTLPTraceExporter({ url: process.argv[2] }))] }).register();
require("http").createServer((request, response) => {
  const options = { kind: SpanKind.CLIENT, attributes: { "db.system": "postgresql", "db.operation": "SELECT" } };
  trace.getTracer("shop").startSpan("orders", options, propagation.extract(context.active(), request.headers)).end();
  response.end();
}).listen(process.env.PORT, "127.0.0.1");`

// pythonSDK has what the tracer uses of opentelemetry-sdk's Span, and pythonQuery makes a span as ownExporter does.
const (
	pythonSDK = `import time
from types import SimpleNamespace as Object
class Span:
    end_time, kind, status = None, Object(value=2), Object(is_ok=True, description=None)
    def __init__(self, name, traceparent, attributes):
        self.name, self.attributes, self.start_time = name, attributes, time.time_ns()
        self.parent = Object(trace_id=int(traceparent[3:35], 16), span_id=int(traceparent[36:52], 16))
    def get_span_context(self): return Object(trace_id=self.parent.trace_id, span_id=7)
    def end(self, end_time=None): self.end_time = end_time or time.time_ns()
`
	pythonQuery = `import os, http.server
from opentelemetry.sdk.trace import Span
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        Span("orders", self.headers["traceparent"], {"db.system": "postgresql", "db.operation": "SELECT"}).end()
        self.send_response(200)
        self.end_headers()
http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
`
)

func TestAServicesOwnSpansComeThroughTheTracerAndStillGoToItsBackend(t *testing.T) {
	exports := make(chan http.Header, 10)
	backend := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		exports <- r.Header
	}))
	t.Cleanup(backend.Close)
	_, configurations := testSystem(t)
	dir := rig.Dir(t, map[string]string{
		"own.cjs": ownExporter, "own.py": pythonQuery, "opentelemetry/sdk/trace/__init__.py": pythonSDK,
	})
	python := maps.Clone(configurations["python"])
	python["cwd"], python["program"] = dir, filepath.Join(dir, "own.py")
	node := object{
		"type": "node", "cwd": dir, "program": filepath.Join(dir, "own.cjs"), "args": []any{backend.URL},
		"env": object{"NODE_PATH": rig.Repo("e2e/tsclient/node_modules")},
	}
	store, admit := collect(t)
	for name, c := range map[string]object{"node": node, "python": python} {
		run, asking := admit(name), tracing.Begin(tracing.Runner)
		request, _ := http.NewRequest(http.MethodGet, start(t, c, run), nil)
		request.Header.Set("Traceparent", asking.Traceparent())
		response, err := http.DefaultClient.Do(request)
		rig.Must(t, err)
		rig.Must(t, response.Body.Close())
		rig.Await(t, name+"'s query", func() (tracing.Request, bool) {
			got, _ := store.Request(asking.Trace, nil)
			return got, slices.ContainsFunc(got.Hops, func(h tracing.Hop) bool {
				return h.From == name && h.To == "postgresql" && h.Method == "SELECT"
			})
		})
		if name == "node" {
			if headers := fmt.Sprint(<-exports); strings.Contains(headers, run.Token) ||
				!strings.Contains(headers, "application/json") {
				t.Errorf("the backend got %s", headers)
			}
		}
	}
}
