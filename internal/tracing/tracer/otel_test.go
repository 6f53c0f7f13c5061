package tracer_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/tracing/tracer"
)

// withOpenTelemetry gives the Node service with the official SDK in it: twice under a type that has no tracer, and before and after ours.
func withOpenTelemetry(dir string) map[string]object {
	sdk, server := filepath.Join(rig.Repo(), "e2e/tsclient/otel.cjs"), filepath.Join(dir, "server.mjs")
	alone := func(env object) object {
		return object{"type": "other", "cwd": dir, "program": "/usr/bin/env", "args": []any{"node", "--require", sdk, server}, "env": env}
	}
	return map[string]object{
		"otel-json":  alone(object{"OTEL_EXPORTER_OTLP_PROTOCOL": "http/json", "OTEL_EXPORTER_OTLP_TRACES_HEADERS": "tenant=acme"}),
		"otel-gzip":  alone(object{"OTEL_EXPORTER_OTLP_COMPRESSION": "gzip"}),
		"otel-first": {"type": "node", "cwd": dir, "program": server, "env": object{"NODE_OPTIONS": fmt.Sprintf("--require %q", sdk)}},
		"otel-last":  {"type": "node", "cwd": dir, "program": server, "runtimeArgs": []any{"--require", sdk}},
	}
}

func (d deck) openTelemetry(t *testing.T) {
	sent := d.relay(2, "otel-first", "fetch", "otel-json", "http", "otel-last", "fetch", "otel-gzip", "fetch", "otel-first", "http", "otel-last", "http", "go", "http")
	want := ""
	for depth, call := range []string{
		"runner>otel-first", "otel-first>otel-json", "otel-json>otel-last", "otel-last>otel-gzip", "otel-gzip>otel-first", "otel-first>otel-last", "otel-last>go", "go>outside",
	} {
		want += fmt.Sprintf("%d %s POST /relay?id=2 200\n", depth, call)
	}
	rig.Await(t, "each call, once", func() (string, bool) {
		got, _ := d.tree(t, sent, false)
		return got, got == want
	})
}

func TestOpenTelemetryThatGoesElsewhereIsLeftAlone(t *testing.T) {
	for name, value := range map[string]string{"ENDPOINT": "http://127.0.0.1:1", "TRACES_ENDPOINT": "http://127.0.0.1:1", "PROTOCOL": "grpc", "TRACES_PROTOCOL": "grpc"} {
		c := launchjson.Config{"type": "other", "env": object{"OTEL_EXPORTER_OTLP_" + name: value}}
		if tracer.Inject(t.Context(), c, tracer.Run{Address: "127.0.0.1:2", Token: "token"}); len(c.Env()) != 1 {
			t.Errorf("with %s, the variables became %v", name, c.Env())
		}
	}
}
