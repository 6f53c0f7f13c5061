package tracing

import (
	"testing"
	"time"
)

func sideAt(kind Kind, service, method, url string) *Span {
	span := Begin(service)
	span.Kind, span.Method, span.URL, span.Status, span.Duration = kind, method, url, 200, time.Millisecond
	return span
}

func TestRoutineRequestsNeverPushARealOneOut(t *testing.T) {
	var store Store
	wanted := sideAt(Server, "api", "GET", "http://localhost:1/health/records")
	asked := sideAt(Client, Runner, "GET", "http://localhost:1/health")
	answered := sideAt(Server, "api", "GET", asked.URL)
	answered.Trace, answered.Parent = asked.Trace, asked.ID
	store.Add(wanted, answered, asked)
	const rounds = 3000
	for range rounds {
		call, served := sideAt(Client, "web", "GET", "http://localhost:1/alive"), sideAt(Server, "api", "GET", "http://localhost:1/alive")
		served.Start = call.Start
		export := sideAt(Client, "web", "POST", "http://localhost:2/v1/metrics")
		export.Request.Body = string(make([]byte, MaxBody))
		store.Add(served, call, export, sideAt(Server, "api", "POST", "http://localhost:1/grpc.health.v1.Health/Check"))
	}
	latest := store.Latest(10, Hosts{})
	if len(latest) != 2 || latest[0].ID != asked.Trace || latest[1].ID != wanted.Trace {
		t.Errorf("the list has %d requests: %+v", len(latest), latest)
	}
	if got, want := store.Routine(), (Routine{HealthChecks: 2 * rounds, Exports: rounds}); got != want || len(store.order) > 3*maxRoutine {
		t.Errorf("counted %+v, want %+v, and %d traces are kept", got, want, len(store.order))
	}
}

func TestAGRPCStatusIsFoundWhereverItCame(t *testing.T) {
	const trailers = "grpc-status: 5\r\ngrpc-message: no%20pen\r\n"
	foreign := otlpSpan{kind: otlpClient, name: "shop.Stock/Get", failed: true, failure: "no pen", trace: randomID(16), id: randomID(8)}
	foreign.set("rpc.system.name", "grpc")
	foreign.set("rpc.response.status_code", "NOT_FOUND")
	web := sideAt(Client, "web", "POST", "http://localhost:1/shop.Stock/Get")
	web.Response = NewMessage(map[string]string{"Content-Type": "application/grpc-web"},
		"\x00\x00\x00\x00\x01x\x80\x00\x00\x00"+string(rune(len(trailers)))+trailers)
	for _, span := range []*Span{foreign.span(), web} {
		var store Store
		store.Add(span)
		hop := store.Latest(1, Hosts{})[0].Hops[0]
		if want := (GRPC{"shop.Stock/Get", true, 5, "no pen"}); hop.GRPC != want || !hop.Failed() {
			t.Errorf("got %+v, want %+v", hop.GRPC, want)
		}
	}
}
