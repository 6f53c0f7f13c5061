package tracing

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// chain gives the spans of one request that goes from service to service. Each call sends a header of one of the
// kinds: "none", "fixed" (the same in every request), "passed" (what its service received) or "named" (its own ids).
func chain(request int, headers []string) (spans []*Span) {
	const fixed = "00-" + traceID + "-b7ad6b7169203331-00"
	ids := request * 100
	newID := func() string { ids++; return id(ids) }
	trace, parent, received := strings.Repeat(newID(), 2), "", ""
	for depth, kind := range headers {
		// Requests follow each other closely and look alike, so only their times tell them apart.
		start := time.UnixMilli(int64(request * 100)).Add(time.Duration(depth) * time.Millisecond)
		exchange := Exchange{Method: "GET", Status: 200, Start: start, Duration: time.Duration(90-2*depth) * time.Millisecond}
		call := &Span{
			Kind: Client, Service: fmt.Sprint("s", depth), Trace: trace, ID: newID(), Parent: parent,
			URL: fmt.Sprintf("http://localhost:%d/orders", depth+1), Exchange: exchange,
		}
		received = map[string]string{"fixed": fixed, "passed": received, "named": call.Traceparent()}[kind]
		served := &Span{
			Kind: Server, Service: fmt.Sprint("s", depth+1), Trace: strings.Repeat(newID(), 2), ID: newID(), Exchange: exchange,
		}
		served.URL, served.Calls = fmt.Sprintf("http://127.0.0.1:%d/orders", depth+1), fmt.Sprint(request)
		if received != "" {
			call.Request.Head, served.Request.Head = "traceparent: "+received+"\n", "Traceparent: "+received+"\n"
			served.Trace, served.Parent = received[3:35], received[36:52]
		}
		ending := &Span{
			Kind: Ending, Service: call.Service, Trace: trace, ID: call.ID, Exchange: Exchange{Response: Message{Body: "answer"}},
		}
		spans, trace, parent = append(spans, call, served, ending), served.Trace, served.ID
	}
	return spans
}

func TestCallsAreJoinedWhateverHeaderTheySent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kinds := rapid.SliceOfN(rapid.SampledFrom([]string{"none", "fixed", "passed", "named"}), 1, 5)
		chains := rapid.SliceOfN(kinds, 1, 4).Draw(t, "chains")
		var spans []*Span
		for request, headers := range chains {
			spans = append(spans, chain(request+1, headers)...)
		}
		var store Store
		for _, span := range rapid.Permutation(spans).Draw(t, "order") {
			store.Add(span)
			store.Latest(10, nil) // looking must not change what is seen later
		}
		if got := store.Latest(len(chains)+1, nil); len(got) != len(chains) {
			t.Fatalf("there are %d requests, want %d", len(got), len(chains))
		}
		for n, headers := range chains {
			request, _ := store.Request(chain(n+1, headers)[0].Trace, nil)
			var want []string
			for depth := range headers {
				want = append(want, fmt.Sprintf("%d s%d>s%d GET /orders 200", depth, depth, depth+1))
			}
			if got := outline(request); !slices.Equal(got, want) {
				t.Fatalf("request %d is %q", n, got)
			}
			for _, hop := range request.Hops {
				home, _ := store.TraceOf(hop.served.ID)
				if hop.served.Calls != fmt.Sprint(n+1) || hop.Response.Body != "answer" || home != request.ID {
					t.Fatalf("request %d has the hop %+v, served by %+v in %s", n, hop, hop.served, home)
				}
			}
		}
	})
}

func TestACallIsNotJoinedWithAnotherRequest(t *testing.T) {
	for name, change := range map[string]func(served *Span){
		"method": func(s *Span) { s.Method = "PUT" },
		"path":   func(s *Span) { s.URL += "/7" },
		"port":   func(s *Span) { s.URL = "http://localhost:2/orders" },
		"status": func(s *Span) { s.Status = 404 },
		"body":   func(s *Span) { s.Request.Body = "other" },
		"header": func(s *Span) { s.Request.Head = "traceparent: 00-" + traceID + "-b7ad6b7169203331-01\n" },
		"before": func(s *Span) { s.Start = s.Start.Add(-3 * time.Millisecond) },
		"after":  func(s *Span) { s.Start = s.Start.Add(93 * time.Millisecond) },
	} {
		spans := chain(1, []string{"none"})
		spans[0].Request.Body, spans[1].Request.Body = "mine", "mine"
		change(spans[1])
		var store Store
		store.Add(spans...)
		if got := store.Latest(2, nil); len(got) != 2 {
			t.Errorf("with another %s, the requests are %+v", name, got)
		}
	}
}

func TestAProgramsOwnTelemetryExportsAreNoHops(t *testing.T) {
	store, collector := listen(t)
	export := strings.Replace(reported(Client, traceID, 1, 0), "Host: localhost:1\nAccept: */*", "User-Agent: OTel-OTLP-Exp/1.0", 1)
	other := strings.Repeat(id(7), 2)
	post(t, collector, "/v1/hops", strings.NewReader(reported(Client, other, 2, 0)+export), TokenHeader, collector.Admit("it"))
	if got := store.Latest(2, nil); len(got) != 1 || got[0].ID != other {
		t.Errorf("the requests are %+v", got)
	}
}
